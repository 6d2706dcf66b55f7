// Drawing spans. Only what is in view is touched, and at most once per pixel of a row.
import { briefTime } from "../shared/format.mjs";
import { theme } from "../shared/theme.mjs";
import { fitted } from "./canvas.mjs";
import { colourOf } from "./colours.mjs";
import { FLAGS, bisect, ends, spans, starts } from "./model.mjs";
import { captionOf } from "./names.mjs";
import { rowOfSpan, timeAt, view, xOf } from "./view.mjs";

const NARROWEST_CAPTION = 18;
const INSTANT = 1 << FLAGS.indexOf("instant");

/** Where a span is drawn, in the coordinates of the rows, clipped to just outside the plot. */
function boxOf(span, row) {
  const x = Math.max(xOf(starts[span]), view.left - 4);
  const width = Math.max(Math.min(xOf(ends[span]), view.width + 4) - x, 1);
  return { x, width, y: row.y + row.top, height: row.height - row.top - row.bottom - 1 };
}

export function outlineSpan(context, span, colour, lineWidth = 2) {
  const row = rowOfSpan(span);
  if (!row || ends[span] < view.from || starts[span] > timeAt(view.width)) return;
  const { x, y, width, height } = boxOf(span, row);
  Object.assign(context, { strokeStyle: colour, lineWidth });
  context.strokeRect(Math.floor(x), y, Math.max(Math.round(width) - 1, 1), height);
}

function paintInstant(context, colour, { x, y, height }) {
  context.fillStyle = colour;
  const middle = y + height / 2;
  context.beginPath();
  context.moveTo(x, middle - 6);
  context.lineTo(x + 4, middle);
  context.lineTo(x, middle + 6);
  context.lineTo(x - 4, middle);
  context.fill();
}

function paintCaption(context, span, row, box, isMuted) {
  const middle = box.y + box.height / 2 + 0.5;
  const x = Math.max(box.x, view.left);
  const visible = box.x + box.width - x;
  const inset = visible < 60 ? 2 : 5;
  const room = visible - 2 * inset;
  context.fillStyle = isMuted ? theme.faint : theme.spanInk;
  if (!row.isFile) {
    context.fillText(fitted(context, captionOf(span), room), x + inset, middle);
    return;
  }
  const text = briefTime(ends[span] - starts[span]);
  const width = context.measureText(text).width;
  const after = box.x + box.width + 5;
  if (width > room) context.fillStyle = theme.faint;
  const outside = after + width < view.width ? after : box.x - width - 5;
  context.fillText(text, width > room ? outside : x + inset, middle);
}

/** Adds a bar to those of its colour: on whole pixels, and with a hairline after it if wide. */
function addBar(bars, colour, { x, y, width, height }) {
  if (!bars.has(colour)) bars.set(colour, []);
  const list = bars.get(colour);
  const last = list[list.length - 1];
  const left = Math.floor(x);
  const pixels = Math.floor(x + width) - left;
  const right = left + (pixels > 3 ? pixels - 1 : pixels);
  if (last && last.y === y && last.right >= left) last.right = right;
  else list.push({ left, right, y, height });
}

/** Calls `visit` on each span to draw from spanAt(first) up to spanAt(end), all of one row. */
function forEachVisible(row, spanAt, first, end, visit) {
  const lastTime = timeAt(view.width);
  let reached = view.from;
  const isReached = (index) => ends[spanAt(index)] >= reached;
  let at = bisect(first, end, isReached);
  while (at < end && starts[spanAt(at)] <= lastTime) {
    const span = spanAt(at++);
    const box = boxOf(span, row);
    visit(span, box);
    reached = timeAt(Math.floor(box.x) + 1);
    if (at < end && !isReached(at)) at = bisect(at, end, isReached);
  }
}

/** Paints the rows' spans, or those among `only`, a colour at a time since changing it is slow. */
function paintLayer(context, rows, only, isMuted) {
  const bars = new Map();
  const afterBars = [];
  const spanAt = only ? (at) => only[at] : (span) => span;
  const placeOf = (span) => (only ? bisect(0, only.length, (at) => only[at] >= span) : span);
  for (const row of rows) {
    forEachVisible(row, spanAt, placeOf(row.first), placeOf(row.end), (span, box) => {
      const colour = isMuted ? theme.mutedSpan : colourOf(spans.name[span]);
      if (spans.flags[span] & INSTANT) afterBars.push(() => paintInstant(context, colour, box));
      else addBar(bars, colour, box);
      if (row.isFile || box.width >= NARROWEST_CAPTION)
        afterBars.push(() => paintCaption(context, span, row, box, isMuted));
    });
  }
  for (const [colour, list] of bars) {
    context.fillStyle = colour;
    for (const { left, right, y, height } of list) context.fillRect(left, y, right - left, height);
  }
  for (const paint of afterBars) paint();
}

export function paintSpans(context, rows) {
  paintLayer(context, rows, null, view.matches !== null);
  if (view.matches) paintLayer(context, rows, view.matches, false);
}
