// The window that the page was written for. Outside it the page lacks spans, so nothing is idle.
import { bisect, data, ends, starts, trackOf } from "./model.mjs";

// A window is its intervals' starts and ends in turn. Files with equal windows share one array.
const windowsByText = new Map();
const windowsByFile = new Map();
for (const { file } of data.windows ? [...data.tracks, ...data.counters] : []) {
  if (windowsByFile.has(file)) continue;
  const text = data.windows[file].join();
  if (!windowsByText.has(text)) windowsByText.set(text, data.windows[file].map(Number));
  windowsByFile.set(file, windowsByText.get(text));
}

/** The different windows of the files that have something to show. */
export const windows = [...windowsByText.values()];

/** Undefined for all of time. */
export function windowOf(file) {
  return windowsByFile.get(file);
}

function findWholeRange() {
  const known = windows.filter((bounds) => bounds.length);
  if (!known.length) return { from: 0, to: Math.max(Number(data.last), 1) };
  const from = known.reduce((least, bounds) => Math.min(least, bounds[0]), Infinity);
  const to = known.reduce((most, bounds) => Math.max(most, bounds[bounds.length - 1]), from + 1);
  return { from, to };
}

/** The time that can be shown, which is never empty. */
export const wholeRange = findWholeRange();

export function withinWhole(time) {
  return Math.min(Math.max(time, wholeRange.from), wholeRange.to);
}

/** The stretch around a time that is all inside the window, or all outside. */
export function stretchAt(bounds, time) {
  const next = bisect(0, bounds.length, (at) => bounds[at] > time);
  const from = next > 0 ? bounds[next - 1] : -Infinity;
  return { from, to: next < bounds.length ? bounds[next] : Infinity, isOutside: next % 2 === 0 };
}

export function timeInside(bounds, from, to) {
  let inside = 0;
  for (let time = from; time < to; ) {
    const stretch = stretchAt(bounds, time);
    if (!stretch.isOutside) inside += Math.min(stretch.to, to) - time;
    time = stretch.to;
  }
  return inside;
}

/** How much of a span the table counts. */
export function countedLength(span) {
  const bounds = windowOf(data.tracks[trackOf[span]].file);
  return bounds ? timeInside(bounds, starts[span], ends[span]) : Number(data.spans.length[span]);
}
