// The tables of the names, and the details, that took the most time.
import { byId, element } from "../shared/dom.mjs";
import { briefTime, exactTime, grouped } from "../shared/format.mjs";
import { DataTable } from "../shared/table.mjs";
import { swatch } from "./colours.mjs";
import { goTo, linkButton } from "./details.mjs";
import { KINDS, commandAround, data, spans, strings, trackOf } from "./model.mjs";
import { shortText, trackPath } from "./names.mjs";
import { queryOfEntry } from "./query.mjs";
import { searchBox, searchFor, showMatch } from "./search.mjs";
import { spanSubject } from "./subjects.mjs";
import { zoomTo } from "./view.mjs";
import { countedLength } from "./windows.mjs";

const FIRST_ENTRIES = 200;

/** Gives each entry the span that its `longest` is about, if the page has that. */
function findLongestSpans(entries, byDetail) {
  const keyOf = (name, category, detail) => `${name} ${category} ${byDetail ? detail : ""}`;
  const byKey = new Map(entries.map((one) => [keyOf(one.name, one.category, one.detail), one]));
  spans.name.forEach((name, span) => {
    const entry = byKey.get(keyOf(name, spans.category[span], spans.detail[span]));
    if (entry && entry.span === undefined && countedLength(span) >= Number(entry.longest))
      entry.span = span;
  });
}

/** What tells the longest span from the entry's others: its detail, and its command or track. */
function nameOfLongest({ span, detail }) {
  if (span === undefined) return "not drawn";
  const command = commandAround(span);
  const where = command < 0
    ? `on ${trackPath(data.tracks[trackOf[span]])}`
    : `in ${shortText(spans.name[command])}`;
  return spans.detail[span] && !detail ? `${shortText(spans.detail[span])} ${where}` : where;
}

function decorateLongest(cell, { span }) {
  if (span === undefined) return;
  const link = linkButton(cell.textContent, () => {
    goTo(spanSubject(span), false);
    zoomTo(spanSubject(span), 1);
  });
  // By keyboard, the row itself leads there.
  Object.assign(link, { tabIndex: -1, title: cell.title });
  cell.replaceChildren(link);
}

/** A file's short name comes first, and its whole path follows if there is room. */
function decorateName(cell, { name, detail, kind }) {
  const isByDetail = detail && KINDS[kind] !== "command";
  const main = isByDetail ? detail : name;
  const faint = (text, className = "") => element("span", text, `faint ${className}`);
  cell.replaceChildren(swatch(name), isByDetail ? faint(`${strings[name]} `) : "", shortText(main));
  if (shortText(main) !== strings[main]) cell.append(faint(strings[main], "path"));
  if (detail && !isByDetail) cell.append(faint(strings[detail], "path"));
}

const wholeName = ({ name, detail }) => strings[name] + (detail ? ` ${strings[detail]}` : "");

function textColumn(title, className, text, more) {
  return { title, className, text, hint: text, isText: true, ...more };
}

function timeColumn(title, field, more) {
  const [key, hint] = [(entry) => BigInt(entry[field]), (entry) => exactTime(entry[field])];
  const text = (entry) => briefTime(Number(entry[field]));
  return { title, className: field, key, text, hint, ...more };
}

function makeColumns(entries) {
  const mean = (entry) => Number(entry.total) / entry.count;
  const share = (entry) => Number(entry.outer) / (Number(entries[0].outer) || 1);
  const ranks = {
    className: "ranking",
    decorate: (cell, entry) => cell.style.setProperty("--share", `${100 * share(entry)}%`),
  };
  const meaning = "The total, counting once a span that lies within another of the same entry";
  const totals = entries.some((entry) => entry.outer !== entry.total)
    ? [timeColumn("Outer", "outer", { ...ranks, meaning }), timeColumn("Total", "total")]
    : [timeColumn("Total", "total", ranks)];
  const count = (entry) => entry.count;
  return [
    textColumn("Name", "name", wholeName, { decorate: decorateName }),
    textColumn("Category", "category", (entry) => strings[entry.category] || KINDS[entry.kind]),
    { title: "Count", className: "count", key: count, text: (entry) => grouped(entry.count) },
    ...totals,
    { title: "Mean", className: "mean", key: mean, text: (entry) => briefTime(mean(entry)) },
    timeColumn("Longest", "longest", {
      hint: (entry) => `${exactTime(entry.longest)}, ${nameOfLongest(entry)}`,
      decorate: decorateLongest,
    }),
    textColumn("Longest span", "which", nameOfLongest, {
      searched: () => "",
      decorate: decorateLongest,
    }),
  ];
}

/** The entry whose spans the search box was last asked to find. */
let searchedEntry = { entry: null, query: "" };

function isSearched(entry) {
  return entry === searchedEntry.entry && searchBox.value === searchedEntry.query;
}

function toggleSearch(entry) {
  searchedEntry = isSearched(entry) ? { query: "" } : { entry, query: queryOfEntry(entry) };
  searchFor(searchedEntry.query);
  showMatch(entry.span);
}

function makeTable(totals) {
  const rows = totals.entries;
  findLongestSpans(rows, totals === data.byDetail);
  const columns = makeColumns(rows);
  const sortedBy = columns.find(({ className }) => className === "ranking");
  const settings = { label: "Top entries", onActivate: toggleSearch, limit: FIRST_ENTRIES };
  const table = new DataTable({ ...settings, columns, rows, sortedBy });
  searchBox.addEventListener("input", () => table.markRows(isSearched));
  return table;
}

function showTable(totals) {
  const table = (totals.table = totals.table || makeTable(totals));
  const earlierFilter = byId("filter").firstChild;
  table.filterBox.value = earlierFilter ? earlierFilter.value : "";
  table.showRows();
  byId("filter").replaceChildren(table.filterBox);
  byId("entries").replaceChildren(table.element, table.status);
  byId("by-name").setAttribute("aria-pressed", totals === data.byName);
  byId("by-detail").setAttribute("aria-pressed", totals === data.byDetail);
  byId("more").hidden = totals.count === totals.entries.length;
  byId("more").textContent = byId("more").title =
    `The ${grouped(totals.entries.length)} of ${grouped(totals.count)} entries ` +
    "that took the most time";
}

export function buildTable() {
  const hasDetails = data.byDetail.count > 0;
  byId("groupings").hidden = !hasDetails;
  byId("by-name").addEventListener("click", () => showTable(data.byName));
  byId("by-detail").addEventListener("click", () => showTable(data.byDetail));
  // A compiler's names are few, such as "Source" for every header.
  showTable(hasDetails && data.isBuild ? data.byDetail : data.byName);
}
