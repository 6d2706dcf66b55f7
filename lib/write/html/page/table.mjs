// The sortable table of the names that took the most time.
import { byId, element } from "./dom.mjs";
import { briefTime, exactTime, grouped } from "./format.mjs";
import { KINDS, data, strings } from "./model.mjs";
import { searchBox, searchFor, stepThroughMatches } from "./search.mjs";
import { swatch } from "./theme.mjs";
import { view } from "./view.mjs";

const textColumn = (title, text) => ({ title, text, key: text, hint: text, isText: true });

const timeColumn = (title, time) => ({
  title,
  key: (entry) => time(entry),
  text: (entry) => briefTime(Number(time(entry))),
  hint: (entry) => exactTime(time(entry)),
});

const COLUMNS = [
  textColumn("Name", (entry) => strings[entry.name]),
  textColumn("Category", (entry) => strings[entry.category] || KINDS[entry.kind]),
  { title: "Count", key: (entry) => entry.count, text: (entry) => grouped(entry.count) },
  timeColumn("Total", (entry) => BigInt(entry.total)),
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

function makeRow(entry) {
  const row = element("tr");
  for (const column of COLUMNS) {
    const cell = element("td", column.text(entry), column.title.toLowerCase());
    if (column.hint) cell.title = column.hint(entry);
    row.append(cell);
  }
  row.firstChild.prepend(swatch(entry.name));
  const share = Number(entry.total) / (Number(data.totals[0].total) || 1);
  row.style.setProperty("--share", `${100 * share}%`);
  row.addEventListener("click", () => toggleSearch(entry));
  return row;
}

function sortTable(column, direction) {
  for (const { heading } of COLUMNS) heading.removeAttribute("aria-sort");
  column.heading.setAttribute("aria-sort", direction);
  const sign = direction === "ascending" ? 1 : -1;
  const keyed = data.totals.map((entry) => ({ key: column.key(entry), row: entry.row }));
  keyed.sort((a, b) => sign * ((a.key > b.key) - (a.key < b.key)));
  byId("entries").replaceChildren(...keyed.map(({ row }) => row));
}

function addHeading(column) {
  column.heading = element("th", "", column.title.toLowerCase());
  column.heading.append(element("button", column.title));
  column.heading.addEventListener("click", () => {
    const [first, second] = column.isText ? ["ascending", "descending"] : ["descending", "ascending"];
    sortTable(column, column.heading.getAttribute("aria-sort") === first ? second : first);
  });
  byId("columns").append(column.heading);
}

function markSearchedRows() {
  for (const entry of data.totals) {
    if (queryOf(entry) === searchBox.value) entry.row.setAttribute("aria-current", "true");
    else entry.row.removeAttribute("aria-current");
  }
}

export function buildTable() {
  COLUMNS.forEach(addHeading);
  for (const entry of data.totals) entry.row = makeRow(entry);
  sortTable(COLUMNS.find(({ title }) => title === "Total"), "descending");
  searchBox.addEventListener("input", markSearchedRows);
  byId("more").hidden = data.nameCount === data.totals.length;
  byId("more").textContent =
    `These are the ${grouped(data.totals.length)} of ${grouped(data.nameCount)} entries ` +
    "with the largest totals.";
}
