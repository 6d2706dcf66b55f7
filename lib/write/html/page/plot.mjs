// Drawing the rows that are in view: their headings, labels and counters.
import { byId } from "../shared/dom.mjs";
import { briefNumber } from "../shared/format.mjs";
import { theme } from "../shared/theme.mjs";
import { paintCriticalPath, paintMessages } from "./arrows.mjs";
import { paintSpans } from "./bars.mjs";
import { clipToTime, fillBox, fitted, freshContext, setFont } from "./canvas.mjs";
import { colourOf } from "./colours.mjs";
import { isShut } from "./layout.mjs";
import { bisect, strings } from "./model.mjs";
import { shadeRows } from "./shading.mjs";
import { rowIndexAt, scroller, timeAt, view, xOf } from "./view.mjs";

const LABEL_MARGIN = 12;
const INDENT = 12;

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

/** The lowest and highest value in each column of pixels; Infinity and -Infinity for none. */
function counterColumns(counter) {
  const width = view.width - view.left;
  const lows = new Float64Array(width).fill(Infinity);
  const highs = new Float64Array(width).fill(-Infinity);
  const lastTime = timeAt(view.width);
  let at = bisect(0, counter.starts.length, (index) => counter.ends[index] >= view.from);
  for (; at < counter.starts.length && counter.starts[at] <= lastTime; at++) {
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
  const paintColumns = (alpha, paint) => {
    context.globalAlpha = alpha;
    highs.forEach((high, x) => high >= lows[x] && paint(view.left + x, yOf(high), yOf(lows[x])));
  };
  context.fillStyle = colourOf(counter.name);
  paintColumns(0.3, (x, top) => context.fillRect(x, top, 1, zero - top));
  paintColumns(1, (x, top, bottom) => context.fillRect(x, top - 0.75, 1, bottom - top + 1.5));
}

function paintHeading(context, row) {
  const { title, notes } = row.group;
  const middle = row.y + row.height / 2;
  fillBox(context, theme.band, 0, row.y, view.width, row.height - 1);
  context.fillStyle = theme.faint;
  context.beginPath();
  const corners = isShut(row.group) ? [[2, -4], [7, 0], [2, 4]] : [[0, -3], [8, -3], [4, 2]];
  for (const [x, y] of corners) context.lineTo(LABEL_MARGIN + x, middle + y);
  context.fill();
  setFont(context, 12, 600);
  context.fillStyle = theme.ink;
  context.fillText(title, LABEL_MARGIN + 15, middle);
  const after = LABEL_MARGIN + 15 + (title ? context.measureText(title).width + 12 : 0);
  setFont(context, 12);
  context.fillStyle = theme.faint;
  context.fillText(notes.join("  ·  "), after, middle);
}

function paintLabel(context, row) {
  const x = LABEL_MARGIN + row.label.indent * INDENT;
  const room = view.left - x - 8;
  context.fillStyle = row.label.indent ? theme.faint : theme.ink;
  const isCut = row.y < scroller.scrollTop && !row.counter && !row.bottom;
  const middle = isCut ? scroller.scrollTop + 10 : row.y + (row.counter ? 12 : row.top + 10);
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

export function paintPlot(ticks) {
  const [top, height] = [Math.round(scroller.scrollTop), scroller.clientHeight];
  const context = freshContext(byId("plot"), view.width, height);
  for (const { x } of ticks) fillBox(context, theme.grid, x, 0, 1, height);
  context.translate(0, -top);
  const rows = view.rows.slice(rowIndexAt(top), rowIndexAt(top + height) + 1);
  // A track's label stays in sight while any of its rows is.
  const labelled = (row, at) => at === 0 || rows[at - 1].label !== row.label;
  rows.forEach((row, at) => {
    if (row.endsTrack) fillBox(context, theme.grid, 0, row.y + row.height - 1, view.width, 1);
    if (row.group) paintHeading(context, row);
    else if (labelled(row, at)) paintLabel(context, row);
    else if (row.band) paintBand(context, row);
    if (view.matchedOwners.has(row.owner))
      fillBox(context, theme.wash, 0, row.y, row.group ? view.width : view.left, row.height);
  });
  context.save();
  clipToTime(context, top, height);
  for (const row of rows) if (row.counter) paintCounter(context, row);
  paintSpans(context, rows.filter((row) => row.end > row.first));
  shadeRows(context, rows);
  paintCriticalPath(context);
  paintMessages(context);
  context.restore();
  context.fillStyle = theme.faint;
  if (!view.rows.length) context.fillText("Nothing to show", LABEL_MARGIN, 30);
}
