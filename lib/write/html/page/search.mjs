// The search box: counting what it finds, and stepping through that.
import { byId } from "../shared/dom.mjs";
import { grouped } from "../shared/format.mjs";
import { goTo, select } from "./details.mjs";
import { closeOpened, isInSight, reveal } from "./folding.mjs";
import { data, starts, trackOf } from "./model.mjs";
import { findMatches } from "./query.mjs";
import { spanSubject } from "./subjects.mjs";
import { repaint, view } from "./view.mjs";

export const searchBox = byId("search");

/** Headings, tracks and counters, then spans by time; null without a query. */
let matches = null;
/** Those to step through: the ones in sight, or all if none is. */
let steps = [];
let inSightCount = 0;
let currentMatch = null;

function countText() {
  const at = steps.indexOf(currentMatch);
  const elsewhere = matches.length - inSightCount;
  const rest = `${grouped(elsewhere)} ${view.showsFiles ? "in Lanes" : "folded"}`;
  if (!matches.length) return data.spanCount > starts.length ? "none drawn" : "0 found";
  if (at < 0 && !inSightCount) return rest;
  const total = grouped(steps.length);
  const count = at < 0 ? `${total} found` : `${grouped(at + 1)} / ${total}`;
  return elsewhere && inSightCount ? `${count}, ${rest}` : count;
}

function showCount() {
  const found = byId("found");
  found.textContent = matches ? countText() : "";
  searchBox.style.paddingRight = `${found.offsetWidth + 14}px`;
  byId("previous").disabled = byId("next").disabled = !steps.length;
}

/** For when the folds or the view have changed. */
export function recountMatches() {
  const inSight = (matches || []).filter(isInSight);
  inSightCount = inSight.length;
  steps = inSightCount ? inSight : matches || [];
  showCount();
}

/** The spans that were found, or whose track or heading was, in ascending order. */
function spansToLight(found) {
  const own = new Set(found.spans);
  const isLit = data.tracks.map((track) =>
    view.matchedOwners.has(track) || view.matchedOwners.has(track.group));
  return [...starts.keys()].filter((span) => own.has(span) || isLit[trackOf[span]]);
}

function goToMatch(match, mayZoom = true) {
  currentMatch = match;
  if (match.span === undefined) {
    select(null);
    reveal(match);
    view.cursor = { owner: match.owner, depth: 0 };
  } else {
    goTo(match, mayZoom);
  }
  showCount();
}

function runSearch() {
  const query = searchBox.value.trim();
  const found = query ? findMatches(query) : null;
  view.matchedOwners = new Set(found ? found.owners : []);
  view.matches = found && spansToLight(found);
  matches = found && [
    ...found.owners.map((owner) => ({ owner })),
    ...found.spans.sort((a, b) => starts[a] - starts[b]).map(spanSubject),
  ];
  currentMatch = null;
  closeOpened();
  recountMatches();
  if (inSightCount === 1) goToMatch(steps[0]);
  repaint();
}

export function searchFor(query) {
  searchBox.value = query;
  searchBox.dispatchEvent(new Event("input"));
}

export function isSearching() {
  return matches !== null;
}

/** Goes to the next match, or with -1 to the one before. */
export function stepThroughMatches(step) {
  const at = steps.indexOf(currentMatch);
  if (steps.length) goToMatch(steps.at(at < 0 && step < 0 ? -1 : (at + step) % steps.length));
}

/** Goes to this span if it is among the steps, and else to the first, without zooming. */
export function showMatch(span) {
  if (steps.length) goToMatch(steps.find((match) => match.span === span) || steps[0], false);
}

export function listenToSearch() {
  searchBox.addEventListener("input", runSearch);
  byId("previous").addEventListener("click", () => stepThroughMatches(-1));
  byId("next").addEventListener("click", () => stepThroughMatches(1));
}
