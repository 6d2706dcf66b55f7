// A heat map of a value by two keys, which share one set of numbers.
import { element } from "../shared/dom.mjs";
import { chartKeys, chartValues, factsAt, labelAt, rowsOf, sizeAt, titleOf } from "./cells.mjs";
import { drawing, framed, shape, thinned } from "./frame.mjs";
import { explainOnHover } from "./tooltip.mjs";

const FAINTEST = 0.15;
// With more numbers than this, cells are drawn larger than their place so that they show.
const MOST_CELLS_ACROSS = 200;

function scaleOf(measure, rows) {
  const [least, most] = [measure.texts[rows[0]], measure.texts[rows[rows.length - 1]]];
  const scale = element("p", "", "legend");
  if (least === most) scale.append(`${titleOf(measure)}: ${most} in each filled cell`);
  else scale.append(`${titleOf(measure)}: 0`, element("span", "", "shades"), most);
  return scale;
}

export function drawMatrix(table) {
  const [[down, across], [measure]] = [chartKeys(table), chartValues(table)];
  const rows = rowsOf(table).sort((a, b) => sizeAt(measure, a) - sizeAt(measure, b));
  const numbers = [...new Set([...down.values, ...across.values])].sort((a, b) => a - b);
  const places = new Map(numbers.map((number, place) => [number, place]));
  const count = numbers.length;
  const side = Math.max(count / MOST_CELLS_ACROSS, 1) * (count > 64 ? 1 : 0.94);
  const most = sizeAt(measure, rows[rows.length - 1]) || 1;
  const picture = drawing(count, count);
  const rowOfCell = new Map();
  for (const row of rows) {
    const cell = shape("rect", {
      x: places.get(across.values[row]) + (1 - side) / 2,
      y: places.get(down.values[row]) + (1 - side) / 2,
      width: side,
      height: side,
      "fill-opacity": FAINTEST + ((1 - FAINTEST) * sizeAt(measure, row)) / most,
    });
    rowOfCell.set(cell, row);
    picture.append(cell);
  }
  const plot = element("div", "", "matrix");
  plot.append(picture);
  explainOnHover(plot, ({ target }) => {
    const row = rowOfCell.get(target);
    return row !== undefined && {
      name: `${labelAt(down, row)}, ${labelAt(across, row)}`,
      facts: factsAt(table, row, down, across),
    };
  });
  const labels = thinned(numbers).map((number) => [(places.get(number) + 0.5) / count, number]);
  const frame = framed(plot, labels, labels.map(([share, text]) => [1 - share, text]),
    `${titleOf(down)} down, ${titleOf(across)} across`);
  frame.classList.add("square");
  return [scaleOf(measure, rows), frame];
}
