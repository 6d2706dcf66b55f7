// A subject's details: beside the pointer, and in the panel once it is selected.
import { byId, element, placeTooltip } from "../shared/dom.mjs";
import { grouped } from "../shared/format.mjs";
import { swatch } from "./colours.mjs";
import { describe } from "./describe.mjs";
import { edgesOf } from "./edges.mjs";
import { reveal } from "./folding.mjs";
import { spanSubject } from "./subjects.mjs";
import { repaintMarks, scroller, view } from "./view.mjs";

const TOOLTIP_FACTS = 14;
const TOOLTIP_TEXT = 300;
const FIRST_EDGES = 4;
const MORE_EDGES = 500;

export function linkButton(text, action) {
  const button = element("button", text, "link");
  button.title = text;
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    action();
  });
  return button;
}

function followLink(span) {
  goTo(spanSubject(span));
  scroller.focus();
}

function factValue({ text, isFigure, link, after, action }) {
  const value = element("dd", "", isFigure ? "figure" : "");
  const follow = link === undefined ? action : () => followLink(link);
  value.append(follow ? linkButton(text, follow) : text);
  if (after) value.append(" ", element("span", after, "faint"));
  return value;
}

function fillCard(card, { title, colour, facts }) {
  const heading = element("h2");
  heading.append(colour === undefined ? "" : swatch(colour), element("span", title, "title"));
  const list = element("dl");
  for (const each of facts) list.append(element("dt", each.term), factValue(each));
  card.replaceChildren(heading, list);
}

/** The facts that have a text. Edges past the first `most` make one, which has the `action`. */
function factsToShow(facts, most, action) {
  const edges = facts.filter(({ isEdge }) => isEdge);
  const further = new Set(edges.slice(most + 1));
  const summary = { term: "…", text: `${grouped(further.size + 1)} more`, action };
  return facts
    .filter((each) => each.text && !further.has(each))
    .map((each) => (further.size && each === edges[most] ? summary : each));
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

export function showTooltip(subject, event) {
  const tooltip = byId("tooltip");
  const description = describe(subject);
  const known = factsToShow(description.facts, FIRST_EDGES);
  const shorten = (text) => (text.length > TOOLTIP_TEXT ? `${text.slice(0, TOOLTIP_TEXT)}…` : text);
  const facts = known.slice(0, TOOLTIP_FACTS).map((one) => ({ ...one, text: shorten(one.text) }));
  if (facts.length < known.length) facts.push({ term: "…", text: "click for the rest" });
  fillCard(tooltip, { ...description, facts });
  placeTooltip(event);
}

function fillSelection(description, mostEdges) {
  const showMore = () => {
    fillSelection(description, mostEdges + MORE_EDGES);
    byId("details").querySelectorAll(".link")[mostEdges].focus();
  };
  const facts = factsToShow(description.facts, mostEdges, showMore);
  fillCard(byId("details"), { ...description, facts });
}

/** Selects a subject, or nothing with null. */
export function select(subject) {
  view.selected = subject;
  view.cursor = null;
  view.edges = subject && subject.span !== undefined ? edgesOf(subject.span) : [];
  byId("selection").hidden = !subject;
  if (subject) fillSelection(describe(subject), FIRST_EDGES);
  byId("details").scrollTop = 0;
  repaintMarks();
}

export function goTo(subject, mayZoom = true) {
  select(subject);
  reveal(subject, mayZoom);
}
