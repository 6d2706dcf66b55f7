// The keys, as the help in page.html lists them.
import { byId } from "../shared/dom.mjs";
import { foldAtCursor, moveAlongRow, moveCursor } from "./cursor.mjs";
import { select } from "./details.mjs";
import { toggleAllFolds } from "./folding.mjs";
import { endHover, pointer } from "./pointer.mjs";
import { isSearching, searchBox, searchFor, stepThroughMatches } from "./search.mjs";
import { panBy, plotWidth, scroller, showAll, view, zoomBy, zoomTo } from "./view.mjs";

export const ZOOM_STEP = 1.5;

function clearAll() {
  searchFor("");
  select(null);
  scroller.focus();
}

/** It leaves the search box, so that the other keys act on the match. */
function pressEnter(event) {
  if (isSearching()) stepThroughMatches(event.shiftKey ? -1 : 1);
  else if (event.target === scroller) foldAtCursor();
  scroller.focus();
}

const KEY_ACTIONS = [
  [["w", "+", "="], () => zoomBy(1 / ZOOM_STEP, pointer.x)],
  [["s", "-"], () => zoomBy(ZOOM_STEP, pointer.x)],
  [["a", "arrowleft"], () => panBy(-plotWidth() / 8)],
  [["d", "arrowright"], () => panBy(plotWidth() / 8)],
  [["arrowup"], () => moveCursor(-1)],
  [["arrowdown"], () => moveCursor(1)],
  [[","], () => moveAlongRow(-1)],
  [["."], () => moveAlongRow(1)],
  [[" "], foldAtCursor],
  [["c"], toggleAllFolds],
  [["0"], showAll],
  [["f"], () => view.selected && zoomTo(view.selected)],
  [["t"], () => byId("show-table").click()],
  [["?"], () => byId("show-help").click()],
  [["/"], () => searchBox.select()],
  [["enter"], pressEnter],
  [["escape"], clearAll],
];

/** Whether the key means something else where the focus is. */
function isTaken({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || byId("help").open) return true;
  if (target === searchBox) return !["Enter", "Escape"].includes(key);
  if (target.tagName === "INPUT") return true;
  if (["ArrowUp", "ArrowDown", " "].includes(key) && target.closest("#panel, #notes")) return true;
  return ["Enter", " "].includes(key) && target.tagName === "BUTTON";
}

export function listenToKeys() {
  document.addEventListener("keydown", (event) => {
    const entry = KEY_ACTIONS.find(([keys]) => keys.includes(event.key.toLowerCase()));
    if (!entry || isTaken(event)) return;
    event.preventDefault();
    endHover();
    entry[1](event);
  });
}
