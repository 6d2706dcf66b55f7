// Drawing the rows. Only what is in view is touched, and at most once per pixel of a row.
import { fillBox, fitted, freshContext, setFont } from "./canvas.mjs";
import { byId } from "./dom.mjs";
import { briefNumber, briefTime } from "./format.mjs";
import { FLAGS, KINDS, bisect, captionOf, ends, spans, starts, strings } from "./model.mjs";
import { colourOf, theme } from "./theme.mjs";
import { rowIndexAt, rowOfSpan, scroller, timeAt, view, xOf } from "./view.mjs";

const LABEL_MARGIN = 12;
const INDENT = 12;
const NARROWEST_CAPTION = 18;
const MOST_LINKS = 100;
const INSTANT = 1 << FLAGS.indexOf("instant");

/** Wide enough for nearly every label, within reason. */
export function labelWidth() {
  const context = freshContext(document.createElement("canvas"), 1, 1);
  const stride = Math.ceil(view.rows.length / 500);
  const widths = view.rows
    .filter((row, at) => row.label && at % stride === 0)
    .map(({ label }) => context.measureText(label.text.slice(0, 80)).width + label.indent * INDENT);
  const widest = Math.max(...widths, 124) + 2 * LABEL_MARGIN + 4;
  return Math.round(Math.min(widest, 320, view.width * 0.35));
}

/** Where a span is drawn, in the coordinates of the rows, clipped to just outside the plot. */
function boxOf(span, row) {
  const x = Math.max(xOf(starts[span]), view.left - 4);
  const width = Math.max(Math.min(xOf(ends[span]), view.width + 4) - x, 1);
  return { x, width, y: row.y + row.top, height: row.height - row.top - row.bottom - 1 };
}

/** On whole pixels, with a hairline before the next bar where there is room for one. */
function paintBar(context, { x, y, width, height }) {
  const pixels = Math.floor(x + width) - Math.floor(x);
  context.fillRect(Math.floor(x), y, pixels > 3 ? pixels - 1 : pixels, height);
}

function paintInstant(context, { x, y, height }) {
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

/** Paints spanAt(first) up to spanAt(end), which are of one row and in order of time. */
function paintSpans(context, row, spanAt, first, end, isMuted) {
  const lastTime = timeAt(view.width);
  let at = bisect(first, end, (index) => ends[spanAt(index)] >= view.from);
  while (at < end && starts[spanAt(at)] <= lastTime) {
    const span = spanAt(at++);
    const box = boxOf(span, row);
    context.fillStyle = isMuted ? theme.mutedSpan : colourOf(spans.name[span]);
    if (spans.flags[span] & INSTANT) paintInstant(context, box);
    else paintBar(context, box);
    if (row.isFile || box.width >= NARROWEST_CAPTION)
      paintCaption(context, span, row, box, isMuted);
    const covered = timeAt(Math.floor(box.x) + 1);
    if (at < end && ends[spanAt(at)] < covered)
      at = bisect(at, end, (index) => ends[spanAt(index)] >= covered);
  }
}

function paintSpanRow(context, row) {
  const { matches } = view;
  paintSpans(context, row, (span) => span, row.first, row.end, matches !== null);
  if (matches === null) return;
  const from = (span) => bisect(0, matches.length, (at) => matches[at] >= span);
  paintSpans(context, row, (at) => matches[at], from(row.first), from(row.end), false);
}

/** The lowest and highest value in each column of pixels; Infinity and -Infinity for none. */
function counterColumns(counter) {
  const width = view.width - view.left;
  const lows = new Float64Array(width).fill(Infinity);
  const highs = new Float64Array(width).fill(-Infinity);
  let at = bisect(0, counter.starts.length, (index) => counter.ends[index] >= view.from);
  for (; at < counter.starts.length && counter.starts[at] <= view.to; at++) {
    const last = Math.min(xOf(counter.ends[at]) - view.left, width - 1);
    for (let x = Math.max(Math.floor(xOf(counter.starts[at])) - view.left, 0); x <= last; x++) {
      lows[x] = Math.min(lows[x], counter.value[at]);
      highs[x] = Math.max(highs[x], counter.value[at]);
    }
  }
  return { lows, highs };
}

function paintCounter(context, row) {
  const { counter } = row;
  const { scale } = counter;
  // Halves, since the difference of two finite doubles may not be finite.
  const share = (value) => (value / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2 || 1);
  const yOf = (value) => row.y + row.height - 4 - share(value) * (row.height - 9);
  const zero = yOf(0);
  const { lows, highs } = counterColumns(counter);
  context.fillStyle = colourOf(counter.name);
  highs.forEach((high, x) => {
    if (high < lows[x]) return;
    const [top, bottom] = [yOf(high), yOf(lows[x])];
    context.globalAlpha = 0.3;
    context.fillRect(view.left + x, top, 1, zero - top);
    context.globalAlpha = 1;
    context.fillRect(view.left + x, top - 0.75, 1, bottom - top + 1.5);
  });
}

function paintHeading(context, row) {
  const { title, note, isFolded } = row.group;
  const middle = row.y + row.height / 2;
  fillBox(context, theme.band, 0, row.y, view.width, row.height - 1);
  context.fillStyle = theme.faint;
  context.beginPath();
  const corners = isFolded ? [[2, -4], [7, 0], [2, 4]] : [[0, -3], [8, -3], [4, 2]];
  for (const [x, y] of corners) context.lineTo(LABEL_MARGIN + x, middle + y);
  context.fill();
  setFont(context, 12, 600);
  context.fillStyle = theme.ink;
  context.fillText(title, LABEL_MARGIN + 15, middle);
  const after = LABEL_MARGIN + 15 + (title ? context.measureText(title).width + 12 : 0);
  setFont(context, 12);
  context.fillStyle = theme.faint;
  context.fillText(note, after, middle);
}

function paintLabel(context, row) {
  const x = LABEL_MARGIN + row.label.indent * INDENT;
  const room = view.left - x - 8;
  context.fillStyle = row.label.indent ? theme.faint : theme.ink;
  const middle = row.y + (row.counter ? 12 : row.top + 10);
  context.fillText(fitted(context, row.label.text, room), x, middle);
  if (!row.counter) return;
  const { low, high, unit } = row.counter;
  context.fillStyle = theme.faint;
  const values = [...new Set([low, high].map(briefNumber))].join(" to ");
  context.fillText(fitted(context, `${values} ${strings[unit]}`, room), x, middle + 16);
}

function paintBand(context, row) {
  const text = fitted(context, row.band, view.left - 2 * LABEL_MARGIN);
  context.fillStyle = theme.faint;
  context.fillText(text, view.left - 10 - context.measureText(text).width, row.y + 10);
}

function outline(context, span, colour) {
  const row = span < 0 ? undefined : rowOfSpan(span);
  if (!row || ends[span] < view.from || starts[span] > timeAt(view.width)) return;
  const { x, y, width, height } = boxOf(span, row);
  Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
  context.strokeRect(Math.floor(x), y, Math.max(Math.round(width) - 1, 1), height);
}

/** A curve from a launch to the GPU work that it began. */
function paintLink(context, one, other) {
  const isGpuWork = (span) => ["kernel", "copy"].includes(KINDS[spans.kind[span]]);
  if (isGpuWork(one) === isGpuWork(other) || !rowOfSpan(one) || !rowOfSpan(other)) return;
  const [from, to] = (isGpuWork(one) ? [other, one] : [one, other]).map((span) => ({
    x: Math.min(Math.max(xOf(starts[span]), -view.width), 2 * view.width),
    y: rowOfSpan(span).y + rowOfSpan(span).height / 2,
  }));
  Object.assign(context, { strokeStyle: theme.accent, lineWidth: 1.5 });
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.bezierCurveTo(from.x + 40, from.y, to.x - 40, to.y, to.x, to.y);
  context.stroke();
  outline(context, other, theme.accent);
}

function paintHighlights(context, top, height) {
  for (const span of view.linked.slice(0, MOST_LINKS)) paintLink(context, view.selected, span);
  outline(context, view.hovered, theme.faint);
  outline(context, view.selected, theme.ink);
  if (!view.marked) return;
  const [from, to] = view.marked.map((time) => Math.min(Math.max(xOf(time), 0), view.width));
  fillBox(context, theme.wash, from, top, to - from, height);
  for (const x of [from, to]) fillBox(context, theme.accent, x, top, 1, height);
}

export function paintPlot(ticks) {
  const [top, height] = [Math.round(scroller.scrollTop), scroller.clientHeight];
  const context = freshContext(byId("plot"), view.width, height);
  for (const { x } of ticks) fillBox(context, theme.grid, x, 0, 1, height);
  context.translate(0, -top);
  const rows = view.rows.slice(rowIndexAt(top), rowIndexAt(top + height) + 1);
  // A track's label stays in sight while any of its rows is.
  const labelled = (row, at) => at === 0 || rows[at - 1].label !== row.label;
  rows.forEach((row, at) => {
    if (row.isFile && [view.hovered, view.selected].includes(row.first))
      fillBox(context, theme.wash, 0, row.y, view.width, row.height);
    if (row.endsTrack) fillBox(context, theme.grid, 0, row.y + row.height - 1, view.width, 1);
    if (row.group) paintHeading(context, row);
    else if (labelled(row, at)) paintLabel(context, row);
    else if (row.band) paintBand(context, row);
  });
  context.save();
  context.beginPath();
  context.rect(view.left, top, view.width, height);
  context.clip();
  for (const row of rows) {
    if (row.counter) paintCounter(context, row);
    else if (!row.group) paintSpanRow(context, row);
  }
  paintHighlights(context, top, height);
  context.restore();
  context.fillStyle = theme.faint;
  if (!view.rows.length) context.fillText("Nothing to show", LABEL_MARGIN, 30);
}
