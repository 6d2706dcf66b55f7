// Shading the times outside the window, so that they do not look idle.
import { theme } from "../shared/theme.mjs";
import { fillBox } from "./canvas.mjs";
import { plotWidth, timeAt, view, xOf } from "./view.mjs";
import { stretchAt, windowOf, windows } from "./windows.mjs";

const HATCH_SPACING = 8;
const OUTSIDE_TEXT = "outside the window";

function hatch(context, left, right, top, bottom) {
  const height = bottom - top;
  context.save();
  context.beginPath();
  context.rect(left, top, right - left, height);
  context.clip();
  context.globalAlpha = 0.75;
  fillBox(context, theme.band, left, top, right - left, height);
  Object.assign(context, { globalAlpha: 0.3, strokeStyle: theme.faint, lineWidth: 1 });
  context.beginPath();
  for (let x = left - height; x < right; x += HATCH_SPACING) {
    context.moveTo(x, bottom);
    context.lineTo(x + height, top);
  }
  context.stroke();
  context.restore();
}

function nameOutside(context, left, right, top, bottom) {
  const width = context.measureText(OUTSIDE_TEXT).width + 8;
  if (right - left < width) return;
  const [x, y] = [(left + right - width) / 2, (top + bottom) / 2];
  fillBox(context, theme.paper, x, y - 9, width, 18);
  context.fillStyle = theme.faint;
  context.fillText(OUTSIDE_TEXT, x + 4, y);
}

/** Shades from `top` to `bottom` on a canvas that shows `range`. */
export function shadeOutside(context, bounds, top, bottom, range = view) {
  const end = view.left + plotWidth();
  for (let x = view.left; x < end; ) {
    const stretch = stretchAt(bounds, timeAt(x + 0.5, range));
    const right = Math.min(Math.max(xOf(stretch.to, range), x + 1), end);
    if (stretch.isOutside) {
      hatch(context, x, right, top, bottom);
      nameOutside(context, x, right, top, bottom);
    }
    x = right;
  }
}

/** Shades the rows, together where neighbours have the same window. */
export function shadeRows(context, rows) {
  if (!windows.length) return;
  const boundsAt = (at) => windowOf(rows[at].file);
  for (let first = 0, last = 0; first < rows.length; first = ++last) {
    while (last + 1 < rows.length && boundsAt(last + 1) === boundsAt(first)) last++;
    shadeOutside(context, boundsAt(first), rows[first].y, rows[last].y + rows[last].height);
  }
}
