// A call tree as a flame graph, with callers above. A click zooms to a frame.
import { byId, element } from "../shared/dom.mjs";
import { styleColourOf } from "../shared/theme.mjs";
import {
  chartKeys, chartValues, factsAt, percent, rowsOf, sizeAt, sumOf, titleOf, wholeAt,
} from "./cells.mjs";
import { formatterOf } from "./frame.mjs";
import { explainOnHover } from "./tooltip.mjs";

const FRAME_HEIGHT = 21;
const NARROWEST_FRAME = 0.001;
const NARROWEST_TEXT = 26; // in pixels

/** Nodes of { row, parent, children, size }, under a root that has no row. */
function treeOf(table) {
  const [[, depth], [measure]] = [chartKeys(table), chartValues(table)];
  const nodes = [{ children: [], depth: -1 }];
  for (const row of rowsOf(table)) {
    let parent = nodes[nodes.length - 1];
    while (parent.depth >= sizeAt(depth, row)) parent = parent.parent;
    nodes.push({ row, parent, children: [], depth: sizeAt(depth, row) });
    parent.children.push(nodes[nodes.length - 1]);
  }
  // Work on other threads or on a GPU can outlast the frame that it hangs beneath.
  for (const node of [...nodes].reverse()) {
    const own = node.parent ? sizeAt(measure, node.row) : 0;
    node.size = Math.max(own, sumOf(node.children.map((child) => child.size)));
  }
  return nodes[0];
}

/** Where each frame that shows goes: those above `focus` span the whole width. */
function layOutFrames(focus) {
  const above = [];
  for (let node = focus.parent; node; node = node.parent) above.unshift(node);
  const placed = above.map((node, level) => ({ node, level, left: 0, width: 1, isAbove: true }));
  placed.push({ node: focus, level: above.length, left: 0, width: 1 });
  for (let at = above.length; at < placed.length; at++) {
    let { left } = placed[at];
    for (const node of placed[at].node.children) {
      const width = node.size / focus.size;
      if (width >= NARROWEST_FRAME) placed.push({ node, level: placed[at].level + 1, left, width });
      left += width;
    }
  }
  return placed;
}

export function drawFlame(table) {
  const [[name], [measure]] = [chartKeys(table), chartValues(table)];
  const root = treeOf(table);
  if (!root.size) return null;
  const graph = element("div", "", "flame");
  const rootText = `all: ${formatterOf(measure)(root.size)}`;
  let frames = new Map();
  const nodeOf = (target) => target.flameNode;

  function makeFrame({ node, level, left, width, isAbove }, graphWidth) {
    const frame = element("button", node.parent ? name.texts[node.row] : rootText);
    const className = isAbove ? "above" : width * graphWidth < NARROWEST_TEXT ? "mute" : "";
    Object.assign(frame, { flameNode: node, tabIndex: -1, className });
    Object.assign(frame.style, {
      left: percent(left),
      width: percent(width),
      top: `${level * FRAME_HEIGHT}px`,
      background: node.parent ? styleColourOf(wholeAt(name, node.row)) : "var(--series-rest)",
    });
    return [node, frame];
  }

  function zoomTo(focus) {
    const placed = layOutFrames(focus);
    const graphWidth = graph.clientWidth || byId("pictures").parentNode.clientWidth;
    frames = new Map(placed.map((place) => makeFrame(place, graphWidth)));
    frames.get(focus).tabIndex = 0;
    graph.replaceChildren(...frames.values());
    graph.style.height = `${(placed[placed.length - 1].level + 1) * FRAME_HEIGHT}px`;
    return frames.get(focus);
  }

  graph.addEventListener("click", ({ target }) => {
    if (nodeOf(target)) zoomTo(nodeOf(target)).focus({ preventScroll: true });
  });
  graph.addEventListener("keydown", (event) => {
    const node = nodeOf(event.target);
    const shown = (parent) => (parent ? parent.children.filter((each) => frames.has(each)) : []);
    const beside = (step) => shown(node.parent)[shown(node.parent).indexOf(node) + step];
    const moves = {
      ArrowUp: node.parent, ArrowDown: shown(node)[0], ArrowLeft: beside(-1), ArrowRight: beside(1),
    };
    if (event.key === "Escape") zoomTo(root).focus();
    if (!(event.key in moves)) return;
    event.preventDefault();
    if (moves[event.key]) frames.get(moves[event.key]).focus();
  });
  explainOnHover(graph, ({ target }) => {
    const node = nodeOf(target);
    return node && node.parent && {
      name: wholeAt(name, node.row),
      facts: [
        ["of all", `${((100 * node.size) / root.size).toFixed(1)}%`],
        ...factsAt(table, node.row, name),
      ],
    };
  });
  zoomTo(root);
  const scroller = element("div", "", "flame-scroller");
  scroller.append(graph);
  const hint = `Widths are ${titleOf(measure)} time. Click a frame to zoom; the top one goes back.`;
  return [element("p", hint, "legend"), scroller];
}
