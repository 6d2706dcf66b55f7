// What leads from one span to another: launches, messages and a build's critical path.
import { commands, data, spans, starts, strings } from "./model.mjs";

/** Per kind, what a span's details call the edge's start and its end. */
const EDGE_KINDS = [
  { kind: "launch", fromTerm: "Launched by", toTerm: "Launches" },
  { kind: "flow", fromTerm: "Follows from", toTerm: "Leads to" },
  { kind: "message", fromTerm: "Message from", toTerm: "Message to" },
  { kind: "fork", fromTerm: "Forked by", toTerm: "Forks" },
  { kind: "depends", fromTerm: "Waits for", toTerm: "Needed by" },
  { kind: "contains", fromTerm: "Part of", toTerm: "Contains" },
];

export const CRITICAL_PATH = "critical path";

function readEdge(index) {
  const [kind, name, from, fromOffset, to, toOffset] = data.edges.slice(6 * index, 6 * index + 6);
  const [fromTime, toTime] = [starts[from] + Number(fromOffset), starts[to] + Number(toOffset)];
  return { type: EDGE_KINDS[kind], name: strings[name], from, fromTime, to, toTime };
}

const allEdges = Array.from({ length: data.edges.length / 6 }, (_, index) => readEdge(index));

export const messages = allEdges.filter(({ type }) => type.kind === "message");
export const criticalEdges = allEdges.filter(({ name }) => name === CRITICAL_PATH);

/** Its commands, in order. */
export const criticalPath = commands.filter(
  (span) => strings[spans.detail[span]] === `on the ${CRITICAL_PATH}`);

/** The edges that lead to a span, then those that lead from it, each with its `other` end. */
export function edgesOf(span) {
  const arriving = allEdges.filter(({ to }) => to === span);
  const leaving = allEdges.filter(({ from }) => from === span);
  return [
    ...arriving.map((edge) => ({ ...edge, other: edge.from })),
    ...leaving.map((edge) => ({ ...edge, other: edge.to })),
  ];
}
