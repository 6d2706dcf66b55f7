// What is picked out, on a canvas of its own so that moving the pointer redraws no spans.
import { boxOf } from "./bars.mjs";
import { clipToTime, fillBox, freshContext } from "./canvas.mjs";
import { byId } from "./dom.mjs";
import { KINDS, ends, spans, starts } from "./model.mjs";
import { theme } from "./theme.mjs";
import { rowOfSpan, scroller, timeAt, view, xOf } from "./view.mjs";

const MOST_LINKS = 100;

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
  const bend = Math.max((to.x - from.x) / 2, 40);
  context.bezierCurveTo(from.x + bend, from.y, to.x - bend, to.y, to.x, to.y);
  context.stroke();
  outline(context, other, theme.accent);
}

export function paintMarks() {
  const [top, height] = [Math.round(scroller.scrollTop), scroller.clientHeight];
  const context = freshContext(byId("marks"), view.width, height);
  context.translate(0, -top);
  for (const row of view.showsFiles ? [view.hovered, view.selected].map(rowOfSpan) : [])
    if (row) fillBox(context, theme.wash, 0, row.y, view.width, row.height);
  context.save();
  clipToTime(context, top, height);
  for (const span of view.linked.slice(0, MOST_LINKS)) paintLink(context, view.selected, span);
  outline(context, view.hovered, theme.faint);
  outline(context, view.selected, theme.ink);
  if (view.marked) {
    const [from, to] = view.marked.map((time) => Math.min(Math.max(xOf(time), 0), view.width));
    fillBox(context, theme.wash, from, top, to - from, height);
    for (const x of [from, to]) fillBox(context, theme.accent, x, top, 1, height);
  }
  context.restore();
}
