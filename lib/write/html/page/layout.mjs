// Which rows there are, top to bottom.
//
// A row has `y`, `height` and a `label`, and is one of: a heading (`group`), a stretch of spans
// (`first` up to `end`, with `top` and `bottom` margins) or a `counter`. The rows of one track
// share a label object, and `band` names the category that begins at a row. A row's `owner` is
// its group, track or counter, or among the files its span; it is that owner's row number `depth`.
import { commands, data, isCommand, spans, strings, trackOf } from "./model.mjs";
import { captionOf, trackName } from "./names.mjs";

const HEIGHTS = { heading: 26, spans: 20, counter: 40, gap: 3 };
const DEEPEST_INDENT = 6;
const PLACES = { commands: 0, gpu: 1, devices: 2, host: 3, counters: 4 };

const shownFiles = new Set([...data.tracks, ...data.counters].map(({ file }) => file));
const hasSeveralRanks = new Set(data.tracks.flatMap(({ rank }) => rank ?? [])).size > 1;

function groupTitle(track) {
  const process = strings[track.process];
  if (track.device !== undefined && !/^GPU\b/.test(process))
    return [`GPU ${track.device}`, process];
  if (process || track.pid === undefined) return [process, ""];
  return [`process ${track.pid}`, ""];
}

function newGroup(place, title, notes, file) {
  const source = shownFiles.size > 1 ? strings[data.files[file]] : "";
  const shown = [...notes, source].filter((text) => text && !title.includes(text));
  return { place, title, notes: shown, file, tracks: [], counters: [], isFolded: false };
}

function findOrAdd(groups, key, make) {
  if (!groups.has(key)) groups.set(key, make());
  return groups.get(key);
}

function groupOfTrack(groups, track) {
  const key = [track.file, track.pid, track.rank, track.process, track.host, track.device].join();
  return findOrAdd(groups, key, () => {
    const [title, owner] = groupTitle(track);
    const place = track.device === undefined ? PLACES.host : PLACES.gpu;
    const rankName = hasSeveralRanks && track.rank !== undefined ? `rank ${track.rank}` : "";
    const unlessIn = (text) => (new RegExp(`${rankName}\\b`, "i").test(text) ? "" : rankName);
    const notes = [unlessIn(`${title} ${owner}`), owner, strings[track.host]];
    const group = newGroup(place, title, notes, track.file);
    return Object.assign(group, { rankName: unlessIn(title), device: track.device });
  });
}

function addTracks(groups) {
  for (const track of data.tracks) {
    const parent = data.tracks[track.parent];
    const group = parent ? parent.group : groupOfTrack(groups, track);
    Object.assign(track, { group, children: [], counters: [] });
    track.indent = parent ? Math.min(parent.indent + 1, DEEPEST_INDENT) : 0;
    (parent ? parent.children : group.tracks).push(track);
    if (track.end > track.first && isCommand(track.first)) group.place = PLACES.commands;
  }
}

/** A GPU's counters go under its kernels. Those of devices that may be any GPU come next. */
function addCounters(groups) {
  const gpus = new Map([...groups.values()].map((gpu) => [[gpu.file, gpu.device].join(), gpu]));
  const inDeviceOrder = (a, b) => Number(a.device || 0) - Number(b.device || 0);
  for (const counter of [...data.counters].sort(inDeviceOrder)) {
    const { file, device, isUnmapped } = counter;
    const hasDevice = device !== undefined;
    const title = !hasDevice ? "Counters" : isUnmapped ? "Sampled devices" : `GPU ${device}`;
    const place = hasDevice && isUnmapped ? PLACES.devices : PLACES.counters;
    const make = () => newGroup(place, title, [], file);
    const owner =
      data.tracks[counter.track] ||
      (hasDevice && !isUnmapped && gpus.get([file, device].join())) ||
      findOrAdd(groups, [file, title].join(), make);
    owner.counters.push(counter);
    counter.group = owner.group || owner;
  }
}

function findGroups() {
  const groups = new Map();
  addTracks(groups);
  addCounters(groups);
  const deviceOf = (group) => Number(group.device || 0);
  return [...groups.values()].sort((a, b) => a.place - b.place || deviceOf(a) - deviceOf(b));
}

export const allGroups = findGroups();
export const hasHeadings =
  allGroups.length > 1 || allGroups.some(({ title, notes }) => title || notes.length);

/** Whether a group or track is drawn folded: see folding.mjs. */
export function isShut({ isFolded, isOpened }) {
  return Boolean(isFolded && !isOpened);
}

export function counterName(counter) {
  const needsDevice = counter.isUnmapped && counter.device !== undefined;
  return `${strings[counter.name]}${needsDevice ? `, device ${counter.device}` : ""}`;
}

function addRow(rows, height, row) {
  const last = rows[rows.length - 1];
  const y = last ? last.y + last.height : 0;
  rows.push({ y, height, top: 0, bottom: 0, depth: 0, file: row.owner.file, ...row });
}

function addCounterRows(rows, counters, indent) {
  for (const counter of counters) {
    const label = { text: counterName(counter), indent };
    addRow(rows, HEIGHTS.counter, { label, counter, owner: counter, endsTrack: true });
  }
}

/** A track need not repeat the name of the track or heading above it. */
function trackLabel(track) {
  const parent = data.tracks[track.parent];
  const prefix = parent ? `${trackName(parent)}: ` : `${track.group.title} `;
  const name = trackName(track);
  return { text: name.startsWith(prefix) ? name.slice(prefix.length) : name, indent: track.indent };
}

function addTrackRows(rows, track) {
  const label = { ...trackLabel(track), foldable: track.rows.length > 1 ? track : undefined };
  const all = track.rows.length || !track.children.length ? track.rows : [0];
  const sizes = isShut(track) ? all.slice(0, 1) : all;
  if (isShut(track)) label.text += ` (+${all.length - 1})`;
  let first = track.first;
  sizes.forEach((size, index) => {
    const top = index === 0 ? HEIGHTS.gap : 0;
    const bottom = index === sizes.length - 1 ? HEIGHTS.gap : 0;
    const row = { label, first, end: first + size, endsTrack: bottom > 0 };
    if (track.isByCategory && index > 0 && spans.category[first] !== spans.category[first - 1])
      row.band = strings[spans.category[first]];
    addRow(rows, HEIGHTS.spans + top + bottom, { ...row, top, bottom, owner: track, depth: index });
    first += size;
  });
  addCounterRows(rows, track.counters, track.indent + 1);
}

export function laneRows() {
  const rows = [];
  for (const group of allGroups) {
    if (hasHeadings) addRow(rows, HEIGHTS.heading, { group, owner: group, endsTrack: true });
    if (isShut(group)) continue;
    for (const pending = [...group.tracks].reverse(); pending.length; ) {
      const track = pending.pop();
      addTrackRows(rows, track);
      for (let at = track.children.length; at--; ) pending.push(track.children[at]);
    }
    addCounterRows(rows, group.counters, 0);
  }
  return rows;
}

export function fileRows() {
  const rows = [];
  for (const span of commands) {
    const label = { text: captionOf(span), indent: 0 };
    const row = { label, first: span, end: span + 1, isFile: true, top: 1, bottom: 1 };
    addRow(rows, HEIGHTS.spans + 2, { ...row, owner: span, file: data.tracks[trackOf[span]].file });
  }
  return rows;
}
