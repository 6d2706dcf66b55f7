// Everything known about a subject: a `title`, the string that gives it a `colour`, and `facts`.
//
// A fact is a `term` and a `text`. A time or other figure `isFigure`, and a fact about another
// span has that as its `link`, and may have more to say `after` it.
import { briefTime, exactTime, grouped } from "../shared/format.mjs";
import { criticalPath, edgesOf } from "./edges.mjs";
import {
  FLAGS, KINDS, argumentsOf, commandAround, data, ends, spans, starts, strings, trackOf,
} from "./model.mjs";
import { captionOf, trackName, trackPath } from "./names.mjs";
import { countedLength, windows } from "./windows.mjs";

/** A longer name may not fit in a card's heading. */
const LONGEST_TITLE = 60;

const fact = (term, text) => ({ term, text });
const figure = (term, text) => ({ term, text, isFigure: true });

function linkFact(term, span, after = "") {
  return span < 0 ? fact(term, "") : { term, text: captionOf(span), link: span, after };
}

/** The duration comes first. */
function timeFacts(start, length) {
  const [from, size] = [BigInt(start), BigInt(length)];
  const origin = BigInt(data.origin);
  const facts = [
    figure("Duration", size ? exactTime(size) : "0"),
    figure("Start", exactTime(from)),
    figure("End", size ? exactTime(from + size) : ""),
    figure("Start on its clock", origin ? `${grouped(origin + from)} ns` : ""),
  ];
  if (data.clockPeriod === undefined) return facts;
  const period = BigInt(data.clockPeriod);
  const [first, last] = [from / period, (from + size) / period - 1n].map(grouped);
  const cycles = first === last ? figure("Cycle", first) : figure("Cycles", `${first} to ${last}`);
  return period === 1n ? [facts[0], cycles] : [...facts, cycles];
}

function edgeFact(span, edge) {
  const isStart = edge.other === edge.from;
  const delay = (edge.toTime - edge.fromTime) * (isStart ? -1 : 1);
  const when = delay ? `${briefTime(Math.abs(delay))} ${delay < 0 ? "earlier" : "later"}` : "";
  const [own, track] = [span, edge.other].map((end) => data.tracks[trackOf[end]]);
  // A launch stays within one program, so its heading would say nothing.
  const nameOf = edge.type.kind === "launch" && track.device === undefined ? trackName : trackPath;
  const where = track === own ? "" : `on ${nameOf(track)}`;
  const term = isStart ? edge.type.fromTerm : edge.type.toTerm;
  return { ...linkFact(term, edge.other, [when, where].filter(Boolean).join(", ")), isEdge: true };
}

/** Those of one name in a row, as a command's outputs are, make one fact. */
function argumentFacts(span) {
  const facts = [];
  for (const [name, value] of argumentsOf(span)) {
    const last = facts[facts.length - 1];
    if (last && last.term === name) last.text += `\n${value}`;
    else facts.push(fact(name, value));
  }
  return facts;
}

function describeSpan({ span, owner: track }) {
  const title = strings[spans.name[span]];
  const isOrdinary = (flag) => flag === "overlaps" && track.isByCategory;
  const flags = FLAGS.filter((flag, bit) => spans.flags[span] & (1 << bit) && !isOrdinary(flag));
  const [duration, ...times] = timeFacts(spans.start[span], spans.length[span]);
  const inside = Math.round(countedLength(span));
  const isCut = windows.length && inside < ends[span] - starts[span];
  const step = criticalPath.indexOf(span) + 1;
  const facts = [
    duration,
    figure("In the window", isCut ? exactTime(inside) : ""),
    step
      ? fact("Critical path", `command ${step} of ${criticalPath.length}`)
      : fact("Detail", strings[spans.detail[span]]),
    ...edgesOf(span).map((edge) => edgeFact(span, edge)),
    linkFact("Command", commandAround(span)),
    ...times,
    fact("Category", strings[spans.category[span]] || KINDS[spans.kind[span]]),
    fact("Track", trackPath(track)),
    fact("Flags", flags.join(", ")),
    ...argumentFacts(span),
    fact("Whole name", title.length > LONGEST_TITLE ? title : ""),
  ];
  const isLongPath = title.length > LONGEST_TITLE && KINDS[spans.kind[span]] === "command";
  return { title: isLongPath ? captionOf(span) : title, colour: spans.name[span], facts };
}

function describeSample({ counter, sample }) {
  const value = counter.value[sample];
  const text = `${Number.isSafeInteger(value) ? grouped(value) : value} ${strings[counter.unit]}`;
  const times = timeFacts(counter.start[sample], counter.length[sample]);
  const facts = [figure("Value", text), ...times.slice(1)];
  return { title: strings[counter.name], colour: counter.name, facts };
}

function describeGap({ track, before, after, from, to }) {
  const endOf = (span) => BigInt(spans.start[span]) + BigInt(spans.length[span]);
  const start = before < 0 ? BigInt(from) : endOf(before);
  const end = BigInt(after < 0 ? to : spans.start[after]);
  const [duration, ...times] = timeFacts(start, end - start);
  if (windows.length && Math.min(before, after) < 0) duration.text = `at least ${duration.text}`;
  const lacksSpans = data.isFiltered || data.spanCount > starts.length;
  const facts = [
    duration,
    fact("Note", lacksSpans ? "Spans that the page leaves out may lie here." : ""),
    linkFact("After", before),
    linkFact("Before", after),
    ...times,
    fact("Track", trackPath(track)),
  ];
  return { title: "Gap", facts };
}

function describeOutside({ from, to }) {
  const note = fact("Note", "The page does not hold what happened here.");
  return { title: "Outside the window", facts: [note, ...timeFacts(from, to - from)] };
}

export function describe(subject) {
  if (subject.span !== undefined) return describeSpan(subject);
  if (subject.counter) return describeSample(subject);
  return subject.isOutside ? describeOutside(subject) : describeGap(subject);
}
