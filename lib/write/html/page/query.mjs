// What a search finds. Text is found anywhere and in any case; in quotes it is a whole name.
import { allGroups, counterName, hasHeadings } from "./layout.mjs";
import { data, spans, strings } from "./model.mjs";
import { shortText, trackName } from "./names.mjs";

const EXACT_QUERY = /^"(.*?)"(?: category:"(.*?)")?(?: detail:"(.*)")?$/s;

let searchedStrings = null;

/** The query for the spans of a table's entry, naming no more than tells them from the others. */
export function queryOfEntry(entry) {
  const named = [...spans.name.keys()].filter((span) => spans.name[span] === entry.name);
  const isNeeded = (field) =>
    entry[field] !== undefined && named.some((span) => spans[field][span] !== entry[field]);
  const partOf = (field) => (isNeeded(field) ? ` ${field}:"${strings[entry[field]]}"` : "");
  return `"${strings[entry.name]}"${partOf("category")}${partOf("detail")}`;
}

function exactTests([, name, category, detail]) {
  const is = (id, text) => text === undefined || strings[id] === text;
  return {
    testText: (text) => category === undefined && detail === undefined && text === name,
    testSpan: (span) =>
      is(spans.name[span], name) &&
      is(spans.category[span], category) &&
      is(spans.detail[span], detail),
  };
}

/** Per list of arguments: whether a value holds the text, or that is a whole name or name=value. */
function testArgumentLists(wanted, holds) {
  const [, name, value] = /^([^=]*?)\s*(?:=\s*(.*))?$/s.exec(wanted);
  const is = (id, text) => text === undefined || strings[id].toLowerCase() === text;
  const isFound = (id, at, list) => (at % 2 ? holds[id] : is(id, name) && is(list[at + 1], value));
  return data.argumentLists.map((list) => list.some(isFound));
}

function looseTests(query) {
  const withShort = (text, id) => (shortText(id) === text ? text : `${text}\n${shortText(id)}`);
  searchedStrings = searchedStrings || strings.map((text, id) => withShort(text, id).toLowerCase());
  const wanted = query.toLowerCase();
  const holds = searchedStrings.map((text) => text.includes(wanted));
  const listHolds = testArgumentLists(wanted, holds);
  return {
    testText: (text) => text.toLowerCase().includes(wanted),
    testSpan: (span) =>
      holds[spans.name[span]] ||
      holds[spans.detail[span]] ||
      strings[spans.category[span]].toLowerCase() === wanted ||
      listHolds[spans.arguments[span]],
  };
}

/** The `owners` of rows (headings, tracks and counters) and the `spans` that a query finds. */
export function findMatches(query) {
  const exact = EXACT_QUERY.exec(query);
  const { testText, testSpan } = exact ? exactTests(exact) : looseTests(query);
  const groups = hasHeadings ? allGroups : [];
  const owners = [
    ...groups.filter(({ title, notes }) => [title, ...notes].some(testText)),
    ...data.tracks.filter((track) => testText(trackName(track))),
    ...data.counters.filter((each) => [strings[each.name], counterName(each)].some(testText)),
  ];
  return { owners, spans: [...spans.name.keys()].filter(testSpan) };
}
