// What is picked out, on a canvas of its own so that moving the pointer redraws no spans.
import { byId } from "../shared/dom.mjs";
import { theme } from "../shared/theme.mjs";
import { boxOf } from "./bars.mjs";
import { clipToTime, fillBox, freshContext } from "./canvas.mjs";
import { ends, starts } from "./model.mjs";
import { rowOfSpan, scroller, timeAt, view, xOf } from "./view.mjs";

const MOST_EDGES = 100;

function outline(context, span, colour) {
  const row = span < 0 ? undefined : rowOfSpan(span);
  if (!row || ends[span] < view.from || starts[span] > timeAt(view.width)) return;
  const { x, y, width, height } = boxOf(span, row);
  Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
  context.strokeRect(Math.floor(x), y, Math.max(Math.round(width) - 1, 1), height);
}

function paintEdge(context, edge) {
  if (!rowOfSpan(edge.from) || !rowOfSpan(edge.to)) return;
  const [from, to] = [edge.from, edge.to].map((span) => ({
    x: Math.min(Math.max(xOf(starts[span]), -view.width), 2 * view.width),
    y: rowOfSpan(span).y + rowOfSpan(span).height / 2,
  }));
  Object.assign(context, { strokeStyle: theme.accent, lineWidth: 1.5 });
  context.beginPath();
  context.moveTo(from.x, from.y);
  const bend = Math.max((to.x - from.x) / 2, 40);
  context.bezierCurveTo(from.x + bend, from.y, to.x - bend, to.y, to.x, to.y);
  context.stroke();
  outline(context, edge.from === view.selected ? edge.to : edge.from, theme.accent);
}

export function paintMarks() {
  const [top, height] = [Math.round(scroller.scrollTop), scroller.clientHeight];
  const context = freshContext(byId("marks"), view.width, height);
  context.translate(0, -top);
  for (const row of view.showsFiles ? [view.hovered, view.selected].map(rowOfSpan) : [])
    if (row) fillBox(context, theme.wash, 0, row.y, view.width, row.height);
  context.save();
  clipToTime(context, top, height);
  for (const edge of view.edges.slice(0, MOST_EDGES)) paintEdge(context, edge);
  outline(context, view.hovered, theme.faint);
  outline(context, view.selected, theme.ink);
  if (view.marked) {
    const [from, to] = view.marked.map((time) => Math.min(Math.max(xOf(time), 0), view.width));
    fillBox(context, theme.wash, from, top, to - from, height);
    for (const x of [from, to]) fillBox(context, theme.accent, x, top, 1, height);
  }
  context.restore();
}
