// Everything known about a span or a sample: beside the pointer, and in the panel once selected.
import { byId, definitions, element } from "../shared/dom.mjs";
import { exactTime, grouped } from "../shared/format.mjs";
import { swatch } from "./colours.mjs";
import { FLAGS, KINDS, data, edgesOf, spans, strings, trackName, trackOf } from "./model.mjs";
import { repaintMarks, view } from "./view.mjs";

const TOOLTIP_FACTS = 14;
const TOOLTIP_TEXT = 300;

function timeFacts(start, length) {
  const [from, size] = [BigInt(start), BigInt(length)];
  const origin = BigInt(data.origin);
  const facts = [
    ["Duration", size ? exactTime(size) : "0"],
    ["Start", exactTime(from)],
    ["End", size ? exactTime(from + size) : ""],
    ["Start on its clock", origin ? `${grouped(origin + from)} ns` : ""],
  ];
  if (data.clockPeriod === undefined) return facts;
  const period = BigInt(data.clockPeriod);
  const [first, last] = [from / period, (from + size) / period - 1n].map(grouped);
  const cycles = first === last ? ["Cycle", first] : ["Cycles", `${first} to ${last}`];
  return period === 1n ? [facts[0], cycles] : [...facts, cycles];
}

function argumentFacts(span) {
  const list = data.argumentLists[spans.arguments[span]];
  const names = list.filter((_, at) => at % 2 === 0);
  return names.map((name, at) => [strings[name], strings[list[2 * at + 1]]]);
}

export function describeSpan(span) {
  const track = data.tracks[trackOf[span]];
  const [title, name] = [track.group.title, trackName(track)];
  const isOrdinary = (flag) => flag === "overlaps" && track.isByCategory;
  const flags = FLAGS.filter((flag, bit) => spans.flags[span] & (1 << bit) && !isOrdinary(flag));
  const facts = [
    ["Detail", strings[spans.detail[span]]],
    ...timeFacts(spans.start[span], spans.length[span]),
    ["Category", strings[spans.category[span]] || KINDS[spans.kind[span]]],
    ["Track", name.startsWith(title) ? name : `${title} › ${name}`],
    ["Flags", flags.join(", ")],
    ...argumentFacts(span),
  ];
  return { name: spans.name[span], facts };
}

export function describeSample(counter, at) {
  const value = counter.value[at];
  const text = `${Number.isSafeInteger(value) ? grouped(value) : value} ${strings[counter.unit]}`;
  const times = timeFacts(counter.start[at], counter.length[at]);
  return { name: counter.name, facts: [["Value", text], ...times.slice(1)] };
}

function fillCard(card, { name, facts }, shorten) {
  const heading = element("h2", shorten(strings[name]));
  heading.prepend(swatch(name));
  const list = element("dl");
  for (const part of definitions(facts.map((fact) => fact.map(shorten)))) list.append(part);
  card.replaceChildren(heading, list);
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

export function showTooltip({ name, facts }, { clientX, clientY }) {
  const tooltip = byId("tooltip");
  const known = facts.filter(([, value]) => value);
  const shown = known.slice(0, TOOLTIP_FACTS);
  if (shown.length < known.length) shown.push(["…", "click for the rest"]);
  const shorten = (text) => (text.length > TOOLTIP_TEXT ? `${text.slice(0, TOOLTIP_TEXT)}…` : text);
  fillCard(tooltip, { name, facts: shown }, shorten);
  tooltip.hidden = false;
  const beside = (at, size, room) => Math.max(at + 16 + size < room ? at + 16 : at - 12 - size, 0);
  const x = beside(clientX, tooltip.offsetWidth, window.innerWidth);
  const y = beside(clientY, tooltip.offsetHeight, window.innerHeight);
  tooltip.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
}

/** Selects a span, or none with -1. */
export function select(span) {
  view.selected = span;
  view.edges = span < 0 ? [] : edgesOf(span);
  byId("selection").hidden = span < 0;
  if (span >= 0) fillCard(byId("selection"), describeSpan(span), (text) => text);
  repaintMarks();
}
