// The mouse, pens and fingers.
import { byId } from "../shared/dom.mjs";
import { hideTooltip, select, showTooltip } from "./details.mjs";
import { foldableOf, toggleFold } from "./folding.mjs";
import { bisect, ends, starts } from "./model.mjs";
import { emptinessAt, sampleSubject, spanSubject } from "./subjects.mjs";
import {
  intervalAt, panBy, repaint, repaintMarks, rowIndexAt, scrollToRow, scroller, showRange, timeAt,
  view, xOf, zoomBy, zoomTo,
} from "./view.mjs";
import { wholeRange } from "./windows.mjs";

const DRAG_THRESHOLD = 3;
const WIDE_SPAN = 8;

/** Where the pointer is across the plot, for the keys to zoom around; undefined if elsewhere. */
export const pointer = { x: undefined };

function rowUnder(event) {
  const y = event.clientY - scroller.getBoundingClientRect().top + scroller.scrollTop;
  return view.rows[rowIndexAt(y)] || {};
}

/** The span at `x` among some, in ascending order, or -1. */
function spanAmong(some, row, x) {
  const [first, end] = [row.first, row.end].map((span) =>
    bisect(0, some.length, (at) => some[at] >= span));
  const inRow = some.slice(first, end);
  const times = { starts: inRow.map((one) => starts[one]), ends: inRow.map((one) => ends[one]) };
  const at = intervalAt(times, 0, inRow.length, x);
  return at < 0 ? -1 : inRow[at];
}

/** Many spans may share a pixel. The one that is outlined or lit there is the one that is meant. */
function spanAtPixel(row, x) {
  const outlined = view.edges.map(({ other }) => other);
  if (view.selected && view.selected.span !== undefined) outlined.push(view.selected.span);
  const plain = intervalAt({ starts, ends }, row.first, row.end, x);
  const isNarrow = (span) => xOf(ends[span]) - xOf(starts[span]) < WIDE_SPAN;
  const picked = [outlined.sort((a, b) => a - b), view.matches || []]
    .map((some) => spanAmong(some, row, x))
    .find((span) => span >= 0 && isNarrow(span));
  return picked === undefined ? plain : picked;
}

/** What is under the pointer, or null: see subjects.mjs. */
function subjectUnder(event) {
  const row = rowUnder(event);
  const { counter } = row;
  const x = event.clientX;
  if (row.isFile) return spanSubject(row.first);
  if (!row.label || x < view.left) return null;
  const at = counter ? intervalAt(counter, 0, counter.starts.length, x) : spanAtPixel(row, x);
  const empty = at < 0 || counter ? emptinessAt(row.owner, timeAt(x)) : null;
  // A sample is drawn until the next, but says nothing of a time outside the window.
  if (at < 0 || empty) return empty;
  return counter ? sampleSubject(counter, at) : spanSubject(at);
}

/** The group whose heading, or the deep track whose label, is under the pointer. */
function foldableUnder(event) {
  const row = rowUnder(event);
  return row.group || event.clientX < view.left ? foldableOf(row) : undefined;
}

export function endHover() {
  hideTooltip();
  view.hovered = null;
  repaintMarks();
}

function hover(event) {
  const { label } = rowUnder(event);
  const isOverTime = event.clientX >= view.left;
  const subject = (view.hovered = subjectUnder(event));
  if (subject) showTooltip(subject, event);
  else hideTooltip();
  pointer.x = isOverTime ? event.clientX : undefined;
  event.target.title = label && !isOverTime && !subject ? label.text : "";
  const isOnSpan = subject && subject.span !== undefined;
  event.target.style.cursor = foldableUnder(event) || isOnSpan ? "pointer" : "";
  repaintMarks();
}

function click(event) {
  const foldable = foldableUnder(event);
  if (foldable) {
    toggleFold(foldable);
    return;
  }
  const row = rowUnder(event);
  select(subjectUnder(event));
  // In a narrow window, the details take their room from the rows.
  if (row.y >= scroller.scrollTop + scroller.clientHeight) scrollToRow(row, true);
}

/** Follows a press: `move` for each step once it is a drag, then `finish` with whether it was. */
function follow(press, move, finish) {
  const canvas = press.target;
  const listening = new AbortController();
  const { signal } = listening;
  const listen = (type, listener) => canvas.addEventListener(type, listener, { signal });
  let last = press;
  canvas.setPointerCapture(press.pointerId);
  listen("pointermove", (event) => {
    const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (last === press && distance < DRAG_THRESHOLD) return;
    endHover();
    move(event, last);
    last = event;
  });
  listen("pointerup", () => {
    listening.abort();
    finish(last !== press);
  });
  listen("pointercancel", () => {
    listening.abort();
    view.marked = null;
    repaintMarks();
  });
}

function dragToPan(press) {
  const move = (event, last) => {
    press.target.style.cursor = "grabbing";
    panBy(last.clientX - event.clientX);
    scroller.scrollTop += last.clientY - event.clientY;
  };
  follow(press, move, (wasDrag) => wasDrag || click(press));
}

/** Drags out times on a canvas that shows `range`, and zooms to them. A click centres the view. */
function dragToZoom(press, range) {
  const clamped = (event) => Math.min(Math.max(timeAt(event.clientX, range), range.from), range.to);
  const move = (event) => (view.marked = [clamped(press), clamped(event)]);
  follow(press, move, (wasDrag) => {
    const half = (view.to - view.from) / 2;
    const [one, other] = wasDrag ? view.marked : [clamped(press) - half, clamped(press) + half];
    view.marked = null;
    showRange(Math.min(one, other), Math.max(one, other));
  });
}

/** The wheel scrolls the rows, and zooms with Ctrl (as a pinch sends it) or if they all fit. */
function turnWheel(event) {
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
  const overflows = scroller.scrollHeight > scroller.clientHeight;
  const canScroll = overflows && scroller.contains(event.target);
  endHover();
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    panBy((event.deltaX || event.deltaY) * pixels);
  } else if (event.ctrlKey || event.metaKey || !canScroll) {
    const turn = Math.min(Math.max(event.deltaY * pixels, -50), 50);
    zoomBy(Math.exp(turn / 140), Math.max(event.clientX, view.left));
  } else {
    return;
  }
  event.preventDefault();
}

export function listenToPointer() {
  const plot = byId("plot");
  const onPress = (canvas, listener) =>
    canvas.addEventListener("pointerdown", (press) => press.button === 0 && listener(press));
  onPress(plot, (press) => (press.shiftKey ? dragToZoom(press, view) : dragToPan(press)));
  onPress(byId("axis"), (press) => dragToZoom(press, view));
  onPress(byId("overview"), (press) => dragToZoom(press, wholeRange));
  plot.addEventListener("pointermove", (event) => event.buttons || hover(event));
  plot.addEventListener("pointerleave", () => {
    pointer.x = undefined;
    endHover();
  });
  plot.addEventListener("dblclick", (event) => {
    if (subjectUnder(event)) zoomTo(subjectUnder(event));
  });
  for (const target of [plot, byId("ruler")])
    target.addEventListener("wheel", turnWheel, { passive: false });
  scroller.addEventListener("scroll", () => {
    endHover();
    repaint();
  });
}
