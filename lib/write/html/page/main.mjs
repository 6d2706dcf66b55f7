// Connects the parts.
import { byId } from "../shared/dom.mjs";
import { followTheme } from "../shared/theme.mjs";
import { select } from "./details.mjs";
import { chooseView, foldedTogether, isAllFolded, toggleAllFolds } from "./folding.mjs";
import { fillHeader } from "./header.mjs";
import { ZOOM_STEP, listenToKeys } from "./keyboard.mjs";
import { paintMarks } from "./marks.mjs";
import { commands, data } from "./model.mjs";
import { labelWidth, paintPlot } from "./plot.mjs";
import { listenToPointer } from "./pointer.mjs";
import { findTicks, paintRuler } from "./ruler.mjs";
import { listenToSearch, recountMatches } from "./search.mjs";
import { buildTable } from "./table.mjs";
import { repaint, scroller, showAll, view, zoomBy } from "./view.mjs";

function measure() {
  view.width = scroller.clientWidth;
  view.left = labelWidth();
}

function paintAll(withRows) {
  const ticks = findTicks();
  paintRuler(ticks);
  if (withRows) paintPlot(ticks);
  paintMarks();
  byId("crowded").hidden = !view.hasTooManyArrows;
}

function followRows() {
  const hasSwitched = byId("view-files").getAttribute("aria-pressed") !== String(view.showsFiles);
  byId("view-files").setAttribute("aria-pressed", view.showsFiles);
  byId("view-lanes").setAttribute("aria-pressed", !view.showsFiles);
  byId("fold-all").hidden = view.showsFiles || !foldedTogether.length;
  byId("fold-all").textContent = isAllFolded() ? "Unfold all" : "Fold all";
  if (hasSwitched) measure();
  recountMatches();
}

function toggleTable() {
  const totals = byId("totals");
  totals.hidden = !totals.hidden;
  byId("show-table").setAttribute("aria-pressed", !totals.hidden);
}

function closeDetails() {
  select(null);
  scroller.focus();
}

function listenToButtons() {
  const actions = {
    "view-files": () => chooseView(true),
    "view-lanes": () => chooseView(false),
    "zoom-in": () => zoomBy(1 / ZOOM_STEP),
    "zoom-out": () => zoomBy(ZOOM_STEP),
    "zoom-all": showAll,
    "fold-all": toggleAllFolds,
    "show-table": toggleTable,
    "show-help": () => byId("help").showModal(),
    "close-details": closeDetails,
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
}

function start() {
  followTheme(repaint);
  Object.assign(view, { paint: paintAll, onArrange: followRows });
  fillHeader();
  listenToSearch();
  buildTable();
  byId("views").hidden = !commands.length;
  chooseView(Boolean(data.opensOnFiles));
  listenToButtons();
  listenToPointer();
  listenToKeys();
  new ResizeObserver(() => {
    measure();
    repaint();
  }).observe(scroller);
  scroller.focus();
}

start();
