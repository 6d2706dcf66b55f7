// Drawing edges: those of the selected span, and always messages and the critical path.
import { theme } from "../shared/theme.mjs";
import { outlineSpan } from "./bars.mjs";
import { criticalEdges, criticalPath, messages } from "./edges.mjs";
import { data, trackOf } from "./model.mjs";
import { rowOfSpan, rowsOf, scroller, view, xOf } from "./view.mjs";

/** More would hide the spans, and tell nothing. */
const MOST_ARROWS = 2000;
const ARROW_HEAD = 7;

/** The row of a span, or else of what it is folded into. */
function nearestRow(span) {
  const track = data.tracks[trackOf[span]];
  return rowOfSpan(span) || rowsOf({ owner: track })[0] || rowsOf({ owner: track.group })[0];
}

/** The part of an edge that is near the screen, or null. */
function lineOf(edge, rowOf) {
  const [x0, x1] = [xOf(edge.fromTime), xOf(edge.toTime)];
  if (Math.max(x0, x1) < view.left || Math.min(x0, x1) > view.width) return null;
  const rows = [rowOf(edge.from), rowOf(edge.to)];
  if (!rows[0] || !rows[1]) return null;
  // Along one row, it runs beneath the captions.
  const [y0, y1] = rows.map((row) => row.y + row.height * (rows[0] === rows[1] ? 0.95 : 0.5));
  const pointAt = (x, y) => {
    const near = Math.min(Math.max(x, -view.width), 2 * view.width);
    return { x: near, y: near === x ? y : y0 + ((y1 - y0) * (near - x0)) / (x1 - x0) };
  };
  return [pointAt(x0, y0), pointAt(x1, y1)];
}

function paintLines(context, lines, colour, lineWidth) {
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth });
  for (const [from, to] of lines) {
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    context.beginPath();
    context.moveTo(to.x, to.y);
    for (const side of [angle - 0.45, angle + 0.45])
      context.lineTo(to.x - ARROW_HEAD * Math.cos(side), to.y - ARROW_HEAD * Math.sin(side));
    context.fill();
  }
}

/** The edges' lines that cross the screen, less those that repeat one; null if too many. */
function visibleLines(edges, rowOf) {
  const [top, bottom] = [scroller.scrollTop, scroller.scrollTop + scroller.clientHeight];
  const lines = new Map();
  for (const edge of edges) {
    const line = lineOf(edge, rowOf);
    if (!line || line.every(({ y }) => y < top) || line.every(({ y }) => y > bottom)) continue;
    lines.set(line.map(({ x, y }) => [Math.round(x), Math.round(y)]).join(), line);
    if (lines.size > MOST_ARROWS) return null;
  }
  return [...lines.values()];
}

export function paintSelectedEdges(context) {
  const lines = visibleLines(view.edges, nearestRow);
  if (!lines) return;
  paintLines(context, lines, theme.accent, 1.5);
  for (const { other } of view.edges) outlineSpan(context, other, theme.accent);
}

export function paintMessages(context) {
  const lines = visibleLines(view.showsMessages ? messages : [], rowOfSpan);
  view.hasTooManyArrows = !lines;
  if (!lines) return;
  context.globalAlpha = Math.max(0.7 - lines.length / 600, 0.2);
  paintLines(context, lines, theme.ink, 1);
  context.globalAlpha = 1;
}

export function criticalColour() {
  return getComputedStyle(document.body).getPropertyValue("--critical");
}

export function paintCriticalPath(context) {
  if (!criticalPath.length) return;
  const colour = criticalColour();
  for (const span of criticalPath) outlineSpan(context, span, colour, 3);
  paintLines(context, visibleLines(criticalEdges, rowOfSpan) || [], colour, 2);
}
