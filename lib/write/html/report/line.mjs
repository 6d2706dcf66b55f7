// A value by a key that tends to double, as the jobs of a build do.
import { element } from "../shared/dom.mjs";
import {
  chartKeys, chartValues, factsAt, labelAt, largestOf, percent, rowsOf, sizeAt, titleOf,
} from "./cells.mjs";
import { drawing, formatterOf, framed, roundTicks, ruled, shape } from "./frame.mjs";
import { explainOnHover, shareAcross } from "./tooltip.mjs";

const MARGIN = 0.05;
const LEAST_LABEL_GAP = 0.085;

export function drawLine(table) {
  const [[key], [measure]] = [chartKeys(table), chartValues(table)];
  const rows = rowsOf(table).filter((row) => measure.values[row] !== null && sizeAt(key, row));
  if (rows.length < 2) return null;
  rows.sort((a, b) => sizeAt(key, a) - sizeAt(key, b));
  const ticks = roundTicks(largestOf(rows.map((row) => sizeAt(measure, row))), measure.isTime);
  const doublings = (row) => Math.log2(sizeAt(key, row) / sizeAt(key, rows[0]));
  const points = rows.map((row) => ({
    row,
    x: MARGIN + ((1 - 2 * MARGIN) * doublings(row)) / (doublings(rows[rows.length - 1]) || 1),
    y: sizeAt(measure, row) / ticks[ticks.length - 1],
  }));
  const picture = drawing(1, 1);
  picture.append(shape("polyline", { points: points.map(({ x, y }) => [x, 1 - y]).join(" ") }));
  const plot = element("div", "", "line");
  plot.append(picture);
  const across = [];
  for (const { row, x, y } of points) {
    const dot = element("div", "", "dot");
    Object.assign(dot.style, { left: percent(x), bottom: percent(y) });
    plot.append(dot);
    if (across.length && x - across[across.length - 1][0] < LEAST_LABEL_GAP) continue;
    across.push([x, key.texts[row]]);
    dot.append(element("span", measure.texts[row]));
    dot.classList.toggle("crowded", across.length % 2 === 0);
  }
  explainOnHover(plot, (event) => {
    const distance = (point) => Math.abs(point.x - shareAcross(plot, event));
    const { row } = points.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    return { name: labelAt(key, row), facts: factsAt(table, row, key) };
  });
  return [framed(plot, across, ruled(plot, ticks, formatterOf(measure)), titleOf(key))];
}
