// The trace, as the C code beside this folder wrote it.
//
// Text is an index in `strings`. Times count nanoseconds from `origin`, and any that a double would
// round is a string of digits: draw with Number(time), and show BigInt(time).
import { byId } from "../shared/dom.mjs";
import { showTimesAsCycles } from "../shared/format.mjs";

export const data = JSON.parse(byId("data").textContent);
export const strings = data.strings;
if (data.clockPeriod === 1) showTimesAsCycles();

/** One array per field. Spans are in order of track, row and time, and a row's never overlap. */
export const spans = data.spans;
export const starts = Float64Array.from(spans.start, Number);
export const ends = starts.map((start, span) => start + Number(spans.length[span]));

export const KINDS = ["region", "marker", "kernel", "copy", "command", "summary"];
const EDGE_KINDS = ["launch", "flow", "message", "fork", "depends", "contains"];
export const FLAGS = ["instant", "overlaps", "unclosed", "mismatched", "ambiguous"];

/** The time that can be shown, which is never empty. */
export const wholeRange = { from: 0, to: Math.max(Number(data.last), 1) };

export const trackOf = new Uint32Array(starts.length);

data.tracks.reduce((first, track, index) => {
  track.first = first;
  track.end = track.rows.reduce((end, size) => end + size, first);
  trackOf.fill(index, first, track.end);
  return track.end;
}, 0);

for (const counter of data.counters) {
  const times = Float64Array.from(counter.start, Number);
  counter.starts = times;
  // A point holds until the next sample, and so does a sample that stands for several.
  counter.ends = times.map((start, at) => {
    const own = start + Number(counter.length[at]);
    if (at + 1 === times.length) return own;
    return own > start && !counter.isThinned ? Math.min(own, times[at + 1]) : times[at + 1];
  });
  counter.low = counter.value.reduce((low, value) => Math.min(low, value));
  counter.high = counter.value.reduce((high, value) => Math.max(high, value));
}

// A metric has one scale on every device, so that an idle one looks idle. Each scale includes zero.
const deviceScales = new Map();
for (const counter of data.counters) {
  const key = counter.device === undefined ? counter : [counter.name, counter.unit].join();
  const scale = deviceScales.get(key) || { low: 0, high: 0 };
  scale.low = Math.min(scale.low, counter.low);
  scale.high = Math.max(scale.high, counter.high);
  deviceScales.set(key, (counter.scale = scale));
}

export function isCommand(span) {
  return KINDS[spans.kind[span]] === "command";
}

export const commands = Array.from(starts.keys())
  .filter(isCommand)
  .sort((a, b) => starts[a] - starts[b] || ends[a] - ends[b]);

/** What is written on a span: a command's file without its folders, or its name and detail. */
export function captionOf(span) {
  const name = strings[spans.name[span]];
  if (isCommand(span)) return name.slice(name.search(/[^/\\]*$/)) || name;
  return spans.detail[span] ? `${name}  ${strings[spans.detail[span]]}` : name;
}

export function trackName(track) {
  return strings[track.name] || (track.tid === undefined ? "track" : `thread ${track.tid}`);
}

/** The edges that lead to or from a span. */
export function edgesOf(span) {
  const found = [];
  for (let at = 0; at < data.edges.length; at += 6) {
    const [from, to] = [data.edges[at + 2], data.edges[at + 4]];
    if (from === span || to === span) found.push({ kind: EDGE_KINDS[data.edges[at]], from, to });
  }
  return found;
}

/** The first index from `low` up to `high` at which `isPast` holds; it must hold from there on. */
export function bisect(low, high, isPast) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
