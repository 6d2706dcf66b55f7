// The sortable table of the names that took the most time.
import { byId, element } from "../shared/dom.mjs";
import { briefTime, exactTime, grouped } from "../shared/format.mjs";
import { swatch } from "./colours.mjs";
import { KINDS, data, strings } from "./model.mjs";
import { searchBox, searchFor, stepThroughMatches } from "./search.mjs";
import { view } from "./view.mjs";

const textColumn = (title, text) => ({ title, text, key: text, hint: text, isText: true });

const timeColumn = (title, time) => ({
  title,
  key: time,
  text: (entry) => briefTime(Number(time(entry))),
  hint: (entry) => exactTime(time(entry)),
});

const totalColumn = timeColumn("Total", (entry) => BigInt(entry.total));
const outerColumn = timeColumn("Outer", (entry) => BigInt(entry.outer));
outerColumn.meaning = "The total, counting once a span that lies within another of the same name";

const hasRecursion = data.byName.entries.some((entry) => entry.outer !== entry.total);
const rankingColumn = hasRecursion ? outerColumn : totalColumn;

const COLUMNS = [
  textColumn("Name", (entry) => strings[entry.name]),
  textColumn("Category", (entry) => strings[entry.category] || KINDS[entry.kind]),
  { title: "Count", key: (entry) => entry.count, text: (entry) => grouped(entry.count) },
  ...(hasRecursion ? [outerColumn, totalColumn] : [totalColumn]),
  {
    title: "Mean",
    key: (entry) => Number(entry.total) / entry.count,
    text: (entry) => briefTime(Number(entry.total) / entry.count),
  },
  timeColumn("Longest", (entry) => BigInt(entry.longest)),
];

const queryOf = (entry) => `"${strings[entry.name]}"`;

function toggleSearch(entry) {
  searchFor(searchBox.value === queryOf(entry) ? "" : queryOf(entry));
  if (view.matches && view.matches.length === 1) stepThroughMatches(1);
}

function classOf(column) {
  return column === rankingColumn ? "ranking" : column.title.toLowerCase();
}

function makeRow(entry) {
  const row = element("tr");
  for (const column of COLUMNS) {
    const cell = element("td", column.text(entry), classOf(column));
    if (column.hint) cell.title = column.hint(entry);
    row.append(cell);
  }
  row.firstChild.prepend(swatch(entry.name));
  const share = Number(entry.outer) / (Number(data.byName.entries[0].outer) || 1);
  row.style.setProperty("--share", `${100 * share}%`);
  row.addEventListener("click", () => toggleSearch(entry));
  return row;
}

function sortTable(column, direction) {
  for (const { heading } of COLUMNS) heading.removeAttribute("aria-sort");
  column.heading.setAttribute("aria-sort", direction);
  const sign = direction === "ascending" ? 1 : -1;
  const keyed = data.byName.entries.map((entry) => ({ key: column.key(entry), row: entry.row }));
  keyed.sort((a, b) => sign * ((a.key > b.key) - (a.key < b.key)));
  byId("entries").replaceChildren(...keyed.map(({ row }) => row));
}

function addHeading(column) {
  column.heading = element("th", "", classOf(column));
  column.heading.title = column.meaning || "";
  column.heading.append(element("button", column.title));
  column.heading.addEventListener("click", () => {
    const current = column.heading.getAttribute("aria-sort");
    const ascends = current ? current === "descending" : column.isText;
    sortTable(column, ascends ? "ascending" : "descending");
  });
  byId("columns").append(column.heading);
}

function markSearchedRows() {
  for (const entry of data.byName.entries) {
    if (queryOf(entry) === searchBox.value) entry.row.setAttribute("aria-current", "true");
    else entry.row.removeAttribute("aria-current");
  }
}

export function buildTable() {
  COLUMNS.forEach(addHeading);
  for (const entry of data.byName.entries) entry.row = makeRow(entry);
  sortTable(rankingColumn, "descending");
  searchBox.addEventListener("input", markSearchedRows);
  byId("more").hidden = data.byName.count === data.byName.entries.length;
  byId("more").textContent =
    `These are the ${grouped(data.byName.entries.length)} of ${grouped(data.byName.count)} entries ` +
    "that took the most time.";
}
