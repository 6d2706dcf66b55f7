// What is picked out, on a canvas of its own so that moving the pointer redraws no spans.
import { byId } from "../shared/dom.mjs";
import { theme } from "../shared/theme.mjs";
import { paintSelectedEdges } from "./arrows.mjs";
import { outlineSpan } from "./bars.mjs";
import { clipToTime, fillBox, freshContext } from "./canvas.mjs";
import { cursorRow, rowsOf, scroller, view, xOf } from "./view.mjs";

function markTimes(context, times, top, height, colour) {
  const [from, to] = times.map((time) => Math.min(Math.max(xOf(time), 0), view.width));
  fillBox(context, theme.wash, from, top, to - from, height);
  for (const x of [from, to]) fillBox(context, colour, x, top, 1, height);
}

function markSubject(context, subject, colour) {
  if (subject.span !== undefined) {
    outlineSpan(context, subject.span, colour);
    return;
  }
  const rows = rowsOf(subject);
  const [first, last] = [rows[0], rows[rows.length - 1]];
  if (first)
    markTimes(context, [subject.from, subject.to], first.y, last.y + last.height - first.y, colour);
}

function markCursor(context) {
  const row = cursorRow();
  if (!row) return;
  Object.assign(context, { strokeStyle: theme.accent, lineWidth: 2 });
  context.strokeRect(1, row.y + 1, view.width - 2, row.height - 2);
}

export function paintMarks() {
  const [top, height] = [Math.round(scroller.scrollTop), scroller.clientHeight];
  const context = freshContext(byId("marks"), view.width, height);
  context.translate(0, -top);
  const picked = [view.hovered, view.selected].filter(Boolean);
  for (const row of view.showsFiles ? picked.flatMap(rowsOf) : [])
    fillBox(context, theme.wash, 0, row.y, view.width, row.height);
  markCursor(context);
  context.save();
  clipToTime(context, top, height);
  paintSelectedEdges(context);
  if (view.hovered) markSubject(context, view.hovered, theme.faint);
  if (view.selected) markSubject(context, view.selected, theme.ink);
  if (view.marked) markTimes(context, view.marked, top, height, theme.accent);
  context.restore();
}
