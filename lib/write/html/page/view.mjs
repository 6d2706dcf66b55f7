// What is on the screen: the visible times, the rows, and what is picked out.
import { byId } from "../shared/dom.mjs";
import { fileRows, laneRows } from "./layout.mjs";
import { bisect, starts } from "./model.mjs";
import { wholeRange, withinWhole } from "./windows.mjs";

const RIGHT_MARGIN = 14;
export const HIT_SLOP = 3;

export const scroller = byId("scroller");

export const view = {
  from: wholeRange.from,
  to: wholeRange.to,
  showsFiles: false,
  rows: [],
  width: 0,
  left: 0, // where the labels end and time begins
  hovered: null, // these two are subjects: see subjects.mjs
  selected: null,
  cursor: null, // the `owner` and `depth` of the row that the keys act on
  edges: [], // of the selected span
  matches: null, // while searching: the spans to light up, in ascending order
  matchedOwners: new Set(),
  marked: null, // while dragging out a range: its two times
  showsMessages: true,
  hasTooManyArrows: false,
  paint: () => {},
  onArrange: () => {},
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

/** Shows a subject, with `margin` times its length on each side. */
export function zoomTo(subject, margin = 0.1) {
  const [from, to] = [subject.from, subject.to].map(withinWhole);
  const room = (to - from) * margin || (view.to - view.from) / 20;
  showRange(from - room, to + room);
}

const rowIndexOfSpan = new Int32Array(starts.length);
const rowsByOwner = new Map();

function indexRows() {
  rowIndexOfSpan.fill(-1);
  rowsByOwner.clear();
  view.rows.forEach((row, at) => {
    if (row.first !== undefined) rowIndexOfSpan.fill(at, row.first, row.end);
    if (row.depth === 0) rowsByOwner.set(row.owner, []);
    rowsByOwner.get(row.owner).push(row);
  });
}

export function arrangeRows() {
  view.rows = view.showsFiles ? fileRows() : laneRows();
  indexRows();
  const last = view.rows[view.rows.length - 1];
  const height = Math.max(last ? last.y + last.height + 4 : 0, 60);
  byId("content").style.height = scroller.style.flexBasis = `${height}px`;
  view.onArrange();
  repaint();
}

export function rowIndexAt(y) {
  return bisect(0, view.rows.length, (at) => view.rows[at].y + view.rows[at].height > y);
}

export function rowOfSpan(span) {
  return view.rows[rowIndexOfSpan[span]];
}

/** The rows of a subject, or of an { owner }; none if it is folded away or in the other view. */
export function rowsOf({ span, owner }) {
  return span === undefined ? rowsByOwner.get(owner) || [] : [rowOfSpan(span)].filter(Boolean);
}

export function cursorRow() {
  return view.cursor ? rowsOf(view.cursor)[view.cursor.depth] : undefined;
}

/** Brings a row that is off the screen to its middle, or `justInside` its edge. */
export function scrollToRow(row, justInside = false) {
  if (!row) return;
  const lowest = row.y + row.height - scroller.clientHeight;
  const nearest = Math.min(Math.max(scroller.scrollTop, lowest), row.y);
  if (nearest !== scroller.scrollTop)
    scroller.scrollTop = justInside ? nearest : (lowest + row.y) / 2;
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
