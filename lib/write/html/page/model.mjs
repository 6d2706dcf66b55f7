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
export const FLAGS = ["instant", "overlaps", "unclosed", "mismatched", "ambiguous"];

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

/** The command during which a compiler's span ran, on its track or the one above; or -1. */
export function commandAround(span) {
  if (isCommand(span)) return -1;
  for (let track = data.tracks[trackOf[span]]; track; track = data.tracks[track.parent]) {
    const end = track.first + (track.rows[0] || 0);
    const top = bisect(track.first, end, (at) => starts[at] > starts[span]) - 1;
    if (top >= track.first && isCommand(top) && ends[top] >= starts[span]) return top;
  }
  return -1;
}

/** Pairs of a name and a value. */
export function argumentsOf(span) {
  const list = data.argumentLists[spans.arguments[span]];
  const names = list.filter((_, at) => at % 2 === 0);
  return names.map((name, at) => [strings[name], strings[list[2 * at + 1]]]);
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
