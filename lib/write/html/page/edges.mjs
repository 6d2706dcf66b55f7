// What leads from one span to another: launches, messages and a build's critical path.
import { argumentsOf, commands, data, starts, strings } from "./model.mjs";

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

/** A path of one command has no edge, and is told by its lack of slack. */
function findCriticalPath() {
  const joined = new Set(criticalEdges.flatMap(({ from, to }) => [from, to]));
  if (joined.size) return [...joined];
  return commands.filter((span) =>
    argumentsOf(span).some(([name, value]) => name === "slack_ns" && value === "0"));
}

/** Its commands, in order. */
export const criticalPath = findCriticalPath().sort((a, b) => starts[a] - starts[b]);

/** The edges that lead to a span, then those that lead from it, each with its `other` end. */
export function edgesOf(span) {
  const arriving = allEdges.filter(({ to }) => to === span);
  const leaving = allEdges.filter(({ from }) => from === span);
  return [
    ...arriving.map((edge) => ({ ...edge, other: edge.from })),
    ...leaving.map((edge) => ({ ...edge, other: edge.to })),
  ];
}
