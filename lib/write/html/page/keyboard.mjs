// The keys, as the help in page.html lists them.
import { byId } from "../shared/dom.mjs";
import { select } from "./details.mjs";
import { endHover, pointer } from "./pointer.mjs";
import { searchBox, searchFor, stepThroughMatches } from "./search.mjs";
import { panBy, plotWidth, scroller, showAll, view, zoomBy, zoomToSpan } from "./view.mjs";

export const ZOOM_STEP = 1.5;

function clearAll() {
  searchFor("");
  select(-1);
  scroller.focus();
}

const KEY_ACTIONS = [
  [["w", "+", "="], () => zoomBy(1 / ZOOM_STEP, pointer.x)],
  [["s", "-"], () => zoomBy(ZOOM_STEP, pointer.x)],
  [["a", "arrowleft"], () => panBy(-plotWidth() / 8)],
  [["d", "arrowright"], () => panBy(plotWidth() / 8)],
  [["0"], showAll],
  [["f"], () => view.selected >= 0 && zoomToSpan(view.selected)],
  [["t"], () => byId("show-table").click()],
  [["?"], () => byId("show-help").click()],
  [["/"], () => searchBox.select()],
  [["enter"], (event) => stepThroughMatches(event.shiftKey ? -1 : 1)],
  [["escape"], clearAll],
];

/** Whether the key means something else where the focus is. */
function isTaken(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return true;
  if (event.target === searchBox) return !["Enter", "Escape"].includes(event.key);
  return event.key === "Enter" && event.target.tagName === "BUTTON";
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
