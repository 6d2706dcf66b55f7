// What is on the screen: the visible times, the rows, and what is picked out.
import { byId } from "../shared/dom.mjs";
import { fileRows, laneRows } from "./layout.mjs";
import { bisect, data, ends, starts, trackOf, wholeRange } from "./model.mjs";

const RIGHT_MARGIN = 14;
const HIT_SLOP = 3;

export const scroller = byId("scroller");

export const view = {
  from: wholeRange.from,
  to: wholeRange.to,
  showsFiles: false,
  rows: [],
  width: 0,
  left: 0, // where the labels end and time begins
  hovered: -1,
  selected: -1,
  edges: [], // of the selected span
  matches: null, // while searching: the spans found, in ascending order
  marked: null, // while dragging out a range: its two times
  paint: () => {},
};

let isPaintPending = false;
let areRowsStale = false;

/** Redraws only what is picked out, before the next frame. */
export function repaintMarks() {
  if (isPaintPending) return;
  isPaintPending = true;
  requestAnimationFrame(() => {
    const withRows = areRowsStale;
    isPaintPending = areRowsStale = false;
    view.paint(withRows);
  });
}

export function repaint() {
  areRowsStale = true;
  repaintMarks();
}

export function plotWidth() {
  return Math.max(view.width - view.left - RIGHT_MARGIN, 1);
}

/** Both of these take the visible range unless given another. */
export function xOf(time, range = view) {
  return view.left + ((time - range.from) * plotWidth()) / (range.to - range.from);
}

export function timeAt(x, range = view) {
  return range.from + ((x - view.left) * (range.to - range.from)) / plotWidth();
}

/** No more than all there is, and no less than doubles can still draw. */
function allowedLength(length) {
  const shortest = Math.max(4, wholeRange.to * Number.EPSILON * 1024);
  return Math.min(Math.max(length, shortest), wholeRange.to - wholeRange.from);
}

export function showRange(from, to) {
  const length = allowedLength(to - from);
  const centred = from + (to - from - length) / 2;
  view.from = Math.max(Math.min(centred, wholeRange.to - length), wholeRange.from);
  view.to = view.from + length;
  repaint();
}

export function showAll() {
  showRange(wholeRange.from, wholeRange.to);
}

/** Scales the visible length by `factor`, keeping the time under `x` in place. */
export function zoomBy(factor, x = view.left + plotWidth() / 2) {
  const length = allowedLength((view.to - view.from) * factor);
  const from = timeAt(x) - (length * (x - view.left)) / plotWidth();
  showRange(from, from + length);
}

export function panBy(pixels) {
  const shift = (pixels * (view.to - view.from)) / plotWidth();
  showRange(view.from + shift, view.to + shift);
}

export function zoomToSpan(span, margin = 0.1) {
  const room = (ends[span] - starts[span]) * margin || (view.to - view.from) / 20;
  showRange(starts[span] - room, ends[span] + room);
}

export function arrangeRows() {
  view.rows = view.showsFiles ? fileRows() : laneRows();
  const last = view.rows[view.rows.length - 1];
  const height = Math.max(last ? last.y + last.height + 4 : 0, 60);
  byId("content").style.height = scroller.style.flexBasis = `${height}px`;
  repaint();
}

export function rowIndexAt(y) {
  return bisect(0, view.rows.length, (at) => view.rows[at].y + view.rows[at].height > y);
}

export function rowOfSpan(span) {
  return view.rows.find((row) => row.first <= span && span < row.end);
}

/** The interval under `x`, or the nearest within a few pixels, from `first` up to `end`; or -1. */
export function intervalAt(intervals, first, end, x) {
  const time = timeAt(x);
  const next = bisect(first, end, (at) => intervals.starts[at] > time);
  const behind = next > first ? x - xOf(intervals.ends[next - 1]) : Infinity;
  const ahead = next < end ? xOf(intervals.starts[next]) - x : Infinity;
  if (Math.min(behind, ahead) > HIT_SLOP) return -1;
  return behind <= ahead ? next - 1 : next;
}

/** Scrolls, pans and zooms as little as makes the span plain to see. */
export function reveal(span) {
  if (!rowOfSpan(span)) {
    const track = data.tracks[trackOf[span]];
    track.isFolded = track.group.isFolded = false;
    arrangeRows();
  }
  const row = rowOfSpan(span);
  if (row.y < scroller.scrollTop || row.y + row.height > scroller.scrollTop + scroller.clientHeight)
    scroller.scrollTop = row.y - scroller.clientHeight / 2;
  const [left, right] = [xOf(starts[span]), xOf(ends[span])];
  if (right > left && right - left < HIT_SLOP) zoomToSpan(span, 20);
  else if (right - left > plotWidth()) zoomToSpan(span);
  else if (starts[span] < view.from || ends[span] > view.to)
    panBy((left + right - plotWidth()) / 2 - view.left);
}
