// Which rows there are, top to bottom.
//
// A row has `y`, `height` and a `label`, and is one of: a heading (`group`), a stretch of spans
// (`first` up to `end`, with `top` and `bottom` margins) or a `counter`. The rows of one track
// share a label object, and `band` names the category that begins at a row.
import { captionOf, commands, data, isCommand, spans, strings, trackName } from "./model.mjs";

const HEIGHTS = { heading: 26, spans: 20, counter: 40, gap: 3 };
const DEEPEST_INDENT = 6;
const RANKS = { commands: 0, gpu: 1, devices: 2, host: 3, counters: 4 };

function groupTitle(track) {
  const process = strings[track.process];
  if (track.device !== undefined && !/^GPU\b/.test(process))
    return [`GPU ${track.device}`, process];
  if (process || track.pid === undefined) return [process, ""];
  return [`process ${track.pid}`, ""];
}

function newGroup(rank, title, notes, file) {
  const source = data.files.length > 1 ? strings[data.files[file]] : "";
  const note = [...notes, source].filter((text) => text && !title.includes(text)).join("  ·  ");
  return { rank, title, note, tracks: [], counters: [], isFolded: false };
}

function findOrAdd(groups, key, make) {
  if (!groups.has(key)) groups.set(key, make());
  return groups.get(key);
}

function groupOfTrack(groups, track) {
  const key = [track.file, track.pid, track.process, track.host, track.device].join();
  return findOrAdd(groups, key, () => {
    const [title, owner] = groupTitle(track);
    const rank = track.device === undefined ? RANKS.host : RANKS.gpu;
    const group = newGroup(rank, title, [owner, strings[track.host]], track.file);
    return Object.assign(group, { file: track.file, device: track.device });
  });
}

function addTracks(groups) {
  for (const track of data.tracks) {
    const parent = data.tracks[track.parent];
    const group = parent ? parent.group : groupOfTrack(groups, track);
    Object.assign(track, { group, children: [], counters: [] });
    track.indent = parent ? Math.min(parent.indent + 1, DEEPEST_INDENT) : 0;
    (parent ? parent.children : group.tracks).push(track);
    if (track.end > track.first && isCommand(track.first)) group.rank = RANKS.commands;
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
    const rank = hasDevice && isUnmapped ? RANKS.devices : RANKS.counters;
    const make = () => newGroup(rank, title, [], file);
    const owner =
      data.tracks[counter.track] ||
      (hasDevice && !isUnmapped && gpus.get([file, device].join())) ||
      findOrAdd(groups, [file, title].join(), make);
    owner.counters.push(counter);
  }
}

function findGroups() {
  const groups = new Map();
  addTracks(groups);
  addCounters(groups);
  const deviceOf = (group) => Number(group.device || 0);
  return [...groups.values()].sort((a, b) => a.rank - b.rank || deviceOf(a) - deviceOf(b));
}

const allGroups = findGroups();

function addRow(rows, height, row) {
  const last = rows[rows.length - 1];
  rows.push({ y: last ? last.y + last.height : 0, height, top: 0, bottom: 0, ...row });
}

function addCounterRows(rows, counters, indent) {
  for (const counter of counters) {
    const needsDevice = counter.isUnmapped && counter.device !== undefined;
    const text = `${strings[counter.name]}${needsDevice ? `, device ${counter.device}` : ""}`;
    const label = { text, indent };
    addRow(rows, HEIGHTS.counter, { label, counter, endsTrack: true });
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
  const sizes = track.isFolded ? all.slice(0, 1) : all;
  if (track.isFolded) label.text += ` (+${all.length - 1})`;
  let first = track.first;
  sizes.forEach((size, index) => {
    const top = index === 0 ? HEIGHTS.gap : 0;
    const bottom = index === sizes.length - 1 ? HEIGHTS.gap : 0;
    const row = { label, first, end: first + size, endsTrack: bottom > 0 };
    if (track.isByCategory && index > 0 && spans.category[first] !== spans.category[first - 1])
      row.band = strings[spans.category[first]];
    addRow(rows, HEIGHTS.spans + top + bottom, { ...row, top, bottom });
    first += size;
  });
  addCounterRows(rows, track.counters, track.indent + 1);
}

export function laneRows() {
  const rows = [];
  for (const group of allGroups) {
    if (group.title || group.note || allGroups.length > 1)
      addRow(rows, HEIGHTS.heading, { group, endsTrack: true });
    if (group.isFolded) continue;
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
    addRow(rows, HEIGHTS.spans + 2, row);
  }
  return rows;
}
