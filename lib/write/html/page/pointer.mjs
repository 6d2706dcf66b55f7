// The mouse, pens and fingers.
import { byId } from "../shared/dom.mjs";
import { describeSample, describeSpan, hideTooltip, select, showTooltip } from "./details.mjs";
import { ends, starts, wholeRange } from "./model.mjs";
import {
  arrangeRows, intervalAt, panBy, repaint, repaintMarks, rowIndexAt, scroller, showRange, timeAt,
  view, zoomBy, zoomToSpan,
} from "./view.mjs";

const DRAG_THRESHOLD = 3;

/** Where the pointer is across the plot, for the keys to zoom around; undefined if elsewhere. */
export const pointer = { x: undefined };

function rowUnder(event) {
  const y = event.clientY - scroller.getBoundingClientRect().top + scroller.scrollTop;
  return view.rows[rowIndexAt(y)] || {};
}

function spanUnder(event) {
  const row = rowUnder(event);
  if (row.isFile) return row.first;
  if (row.first === undefined || event.clientX < view.left) return -1;
  return intervalAt({ starts, ends }, row.first, row.end, event.clientX);
}

/** The group whose heading, or the deep track whose label, is under the pointer. */
function foldableUnder(event) {
  const { group, label } = rowUnder(event);
  return group || (label && event.clientX < view.left && label.foldable);
}

export function endHover() {
  hideTooltip();
  view.hovered = -1;
  repaintMarks();
}

function hover(event) {
  const { counter, label } = rowUnder(event);
  const isOverTime = event.clientX >= view.left;
  const span = spanUnder(event);
  const sampleCount = counter && isOverTime ? counter.starts.length : 0;
  const sample = intervalAt(counter, 0, sampleCount, event.clientX);
  if (span >= 0) showTooltip(describeSpan(span), event);
  else if (sample >= 0) showTooltip(describeSample(counter, sample), event);
  else hideTooltip();
  pointer.x = isOverTime ? event.clientX : undefined;
  event.target.title = label && !isOverTime && span < 0 ? label.text : "";
  event.target.style.cursor = foldableUnder(event) || span >= 0 ? "pointer" : "";
  if (span !== view.hovered) repaintMarks();
  view.hovered = span;
}

function click(event) {
  const foldable = foldableUnder(event);
  if (foldable) {
    foldable.isFolded = !foldable.isFolded;
    // A track folded from its middle would otherwise leave the screen.
    const top = view.rows.find((row) => row.label && row.label.foldable === foldable);
    if (top) scroller.scrollTop = Math.min(scroller.scrollTop, top.y);
    arrangeRows();
  } else {
    select(spanUnder(event));
  }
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
    if (spanUnder(event) >= 0) zoomToSpan(spanUnder(event));
  });
  for (const target of [plot, byId("ruler")])
    target.addEventListener("wheel", turnWheel, { passive: false });
  scroller.addEventListener("scroll", () => {
    endHover();
    repaint();
  });
}
