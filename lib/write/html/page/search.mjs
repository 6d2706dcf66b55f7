// Finding spans by name or detail.
import { byId } from "../shared/dom.mjs";
import { grouped } from "../shared/format.mjs";
import { select } from "./details.mjs";
import { isCommand, spans, starts, strings } from "./model.mjs";
import { repaint, reveal, view } from "./view.mjs";

export const searchBox = byId("search");

let lowerCaseStrings = null;
let matchesByTime = null;
let currentMatch = -1;

/** A test of spans: for the whole name if the query is in quotes, else for text in any case. */
function matcherOf(query) {
  if (/^".*"$/s.test(query)) {
    const name = strings.indexOf(query.slice(1, -1), 1);
    return (span) => spans.name[span] === name;
  }
  lowerCaseStrings = lowerCaseStrings || strings.map((text) => text.toLowerCase());
  const wanted = query.toLowerCase();
  const holds = lowerCaseStrings.map((text) => text.includes(wanted));
  return (span) => holds[spans.name[span]] || holds[spans.detail[span]];
}

function findMatches(query) {
  const matches = matcherOf(query);
  const found = [];
  for (let span = 0; span < starts.length; span++)
    if (matches(span) && (!view.showsFiles || isCommand(span))) found.push(span);
  return found;
}

function showCount() {
  const total = view.matches ? grouped(view.matches.length) : "";
  const text = currentMatch < 0 ? `${total} found` : `${grouped(currentMatch + 1)} / ${total}`;
  byId("found").textContent = view.matches ? text : "";
}

export function runSearch() {
  view.matches = searchBox.value ? findMatches(searchBox.value) : null;
  matchesByTime = null;
  currentMatch = -1;
  showCount();
  repaint();
}

export function searchFor(query) {
  searchBox.value = query;
  searchBox.dispatchEvent(new Event("input"));
}

/** Selects the next match in time, or with -1 the one before. */
export function stepThroughMatches(step) {
  if (!view.matches || !view.matches.length) return;
  matchesByTime = matchesByTime || [...view.matches].sort((a, b) => starts[a] - starts[b]);
  const count = matchesByTime.length;
  currentMatch = currentMatch < 0 && step < 0 ? count - 1 : (currentMatch + step + count) % count;
  select(matchesByTime[currentMatch]);
  reveal(view.selected);
  showCount();
}
