// Moving through the rows and along them, and folding them, without a pointer.
import { byId } from "../shared/dom.mjs";
import { goTo } from "./details.mjs";
import { foldableOf, toggleFold } from "./folding.mjs";
import { isShut } from "./layout.mjs";
import { bisect, ends } from "./model.mjs";
import { sampleSubject, spanSubject } from "./subjects.mjs";
import {
  cursorRow, repaintMarks, rowIndexAt, rowsOf, scrollToRow, scroller, view,
} from "./view.mjs";

/** The cursor's row, or else that of the selection; undefined if that is not on the screen. */
function rowAtHand() {
  const row = cursorRow() || (view.selected && rowsOf(view.selected)[0]);
  const y = row ? row.y - scroller.scrollTop : NaN;
  return y < scroller.clientHeight && y + row.height > 0 ? row : undefined;
}

function putCursor(row) {
  view.cursor = { owner: row.owner, depth: row.depth };
  const foldable = foldableOf(row);
  const state = foldable ? `, ${isShut(foldable) ? "folded" : "open"}` : "";
  byId("spoken").textContent = (row.group ? row.group.title : row.label.text) + state;
  scrollToRow(row, true);
  repaintMarks();
}

export function moveCursor(step) {
  const row = rowAtHand();
  const next = view.rows[row ? view.rows.indexOf(row) + step : rowIndexAt(scroller.scrollTop)];
  if (next) putCursor(next);
}

export function foldAtCursor() {
  const row = rowAtHand();
  if (!row || !foldableOf(row)) return;
  toggleFold(foldableOf(row));
  putCursor(rowsOf({ owner: row.owner })[0]);
}

/** Selects the next span or sample of the row, or with -1 the one before. */
export function moveAlongRow(step) {
  const row = rowAtHand();
  if (!row || row.group) return;
  const { counter } = row;
  const [first, end] = counter ? [0, counter.ends.length] : [row.first, row.end];
  const { span, sample } = view.selected && rowsOf(view.selected)[0] === row ? view.selected : {};
  const current = counter ? sample : span;
  const next = current === undefined
    ? bisect(first, end - 1, (at) => (counter ? counter.ends : ends)[at] >= view.from)
    : current + step;
  if (next < first || next >= end) return;
  goTo(counter ? sampleSubject(counter, next) : spanSubject(next));
  putCursor(rowsOf(view.selected)[0]);
  byId("spoken").textContent = byId("details").querySelector("h2").textContent;
}
