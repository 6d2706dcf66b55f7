// Fills in the header, and connects the parts.
import { byId, definitions, element } from "../shared/dom.mjs";
import { briefTime, counted, exactTime, grouped } from "../shared/format.mjs";
import { followTheme } from "../shared/theme.mjs";
import { ZOOM_STEP, listenToKeys } from "./keyboard.mjs";
import { paintMarks } from "./marks.mjs";
import { commands, data, starts, strings } from "./model.mjs";
import { labelWidth, paintPlot } from "./plot.mjs";
import { listenToPointer } from "./pointer.mjs";
import { findTicks, paintRuler } from "./ruler.mjs";
import { runSearch, searchBox } from "./search.mjs";
import { buildTable } from "./table.mjs";
import { arrangeRows, repaint, scroller, showAll, view, zoomBy } from "./view.mjs";

function fillHeader() {
  const title = strings[data.title] || "Timeline";
  document.title = byId("title").textContent = byId("title").title = title;
  const total = BigInt(data.last) - BigInt(data.first);
  const others = starts.length - commands.length;
  const left = data.spanCount > starts.length ? ` of ${grouped(data.spanCount)}` : "";
  const facts = definitions([
    ["Total time", briefTime(Number(total))],
    ["Commands", commands.length ? grouped(commands.length) : ""],
    ["Spans", others || left ? grouped(starts.length) + left : ""],
  ]);
  facts[1].title = exactTime(total);
  byId("facts").append(...facts);
}

function fillNotes() {
  const add = (text, warns) => byId("notes").append(element("p", text, warns ? "warning" : ""));
  for (const note of data.notes) {
    // A note that starts with a file's name must keep its case.
    const text = strings[note.text].replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
    add(text, note.isWarning);
  }
  if (data.furtherWarnings) add(`And ${counted(data.furtherWarnings, "more warning")}`, true);
}

function measure() {
  view.width = scroller.clientWidth;
  view.left = labelWidth();
}

function chooseView(showsFiles) {
  view.showsFiles = showsFiles;
  byId("view-files").setAttribute("aria-pressed", showsFiles);
  byId("view-lanes").setAttribute("aria-pressed", !showsFiles);
  arrangeRows();
  measure();
  runSearch();
}

function togglePanel() {
  const panel = byId("panel");
  panel.hidden = !panel.hidden;
  byId("show-table").setAttribute("aria-pressed", !panel.hidden);
}

function listenToHeader() {
  const actions = {
    "view-files": () => chooseView(true),
    "view-lanes": () => chooseView(false),
    "zoom-in": () => zoomBy(1 / ZOOM_STEP),
    "zoom-out": () => zoomBy(ZOOM_STEP),
    "zoom-all": showAll,
    "show-table": togglePanel,
    "show-help": () => byId("help").showModal(),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  searchBox.addEventListener("input", runSearch);
}

function start() {
  followTheme(repaint);
  view.paint = (withRows) => {
    const ticks = findTicks();
    paintRuler(ticks);
    if (withRows) paintPlot(ticks);
    paintMarks();
  };
  fillHeader();
  fillNotes();
  buildTable();
  byId("views").hidden = !commands.length;
  chooseView(Boolean(data.opensOnFiles));
  listenToHeader();
  listenToPointer();
  listenToKeys();
  new ResizeObserver(() => {
    measure();
    repaint();
  }).observe(scroller);
  scroller.focus();
}

start();
