// Lays out the report: its verdict, pictures and sections, and then all its tables.
import { byId, element } from "../shared/dom.mjs";
import { counted } from "../shared/format.mjs";
import { followTheme } from "../shared/theme.mjs";
import { cutNotice } from "./cells.mjs";
import { drawFlame } from "./flame.mjs";
import { drawLine } from "./line.mjs";
import { drawMatrix } from "./matrix.mjs";
import { drawColumns, drawProfile } from "./stacks.mjs";
import { tableBlock } from "./tables.mjs";

const SECTION_ROWS = 15;
const TABLE_ROWS = 50;
const PICTURES = {
  columns: { draw: drawColumns },
  line: { draw: drawLine },
  matrix: { draw: drawMatrix },
  profile: { draw: drawProfile, caption: "Time profile" },
  flame: { draw: drawFlame, caption: "Call tree" },
};

const report = JSON.parse(byId("data").textContent);

/** The runs are plain text and names by turns. */
function sentence(tag, runs) {
  const made = element(tag);
  const keepingUnits = (text) => text.replace(/(\d) (?=[nmu]?s\b|[KMGT]iB|min\b)/g, "$1\u00a0");
  runs.forEach((text, at) => made.append(at % 2 ? element("code", text) : keepingUnits(text)));
  return made;
}

function showHeader() {
  document.title = [report.title, report.source].filter(Boolean).join(": ") || "Table";
  byId("title").textContent = report.source || document.title;
  byId("kind").textContent = report.source ? report.title : "";
  const more = report.furtherWarnings && `And ${counted(report.furtherWarnings, "more warning")}`;
  for (const text of [...report.warnings, more].filter(Boolean))
    byId("notes").append(element("p", text, "warning"));
}

function showSections() {
  let place = byId("verdict");
  for (const { runs, table } of report.sections) {
    if (table) place = byId("sections");
    place.append(table ? tableBlock(table, sentence("h2", runs), runs.join(""), SECTION_ROWS)
      : sentence("p", runs));
  }
}

function showPicture({ name, caption, table }) {
  const picture = PICTURES[table.chart.kind];
  const parts = picture && table.rowCount > 1 && picture.draw(table);
  if (!parts) return;
  const figure = element("figure", "", `of-${table.chart.kind}`);
  figure.append(element("figcaption", caption || picture.caption || name), ...parts);
  if (table.omitted)
    figure.append(element("p", `This is not the whole picture. ${cutNotice(table)}`, "notice"));
  byId("pictures").append(figure);
}

/** It is made when it is first opened. */
function foldedTable({ name, table }) {
  const summary = element("summary", name);
  summary.append(element("span", counted(table.rowCount + table.omitted, "row")));
  const fold = element("details");
  fold.append(summary);
  fold.addEventListener("toggle", () => fold.append(tableBlock(table, null, name, TABLE_ROWS)),
    { once: true });
  return fold;
}

function showTables() {
  if (report.sections.length) {
    const filled = report.tables.filter(({ table }) => table.rowCount);
    byId("appendix").hidden = !filled.length;
    byId("appendix").append(...filled.map(foldedTable));
    return;
  }
  for (const { name, table } of report.tables)
    byId("sections").append(
      tableBlock(table, name && element("h2", name), name || document.title, TABLE_ROWS));
}

followTheme();
showHeader();
showSections();
report.tables.forEach(showPicture);
showTables();
