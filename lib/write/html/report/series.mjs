// The parts that a bar or a column is made of: each is { title, colour, sizeOf(row) }.
import { element } from "../shared/dom.mjs";
import { swatchIn } from "../shared/theme.mjs";
import { chartValues, sizeAt, titleOf } from "./cells.mjs";

export const SERIES_COLOURS = 9;
export const seriesColour = (index) => `var(--series-${index})`;

/** The chart's values. One that is a part of the one before it is taken out of that one. */
export function seriesOf(table) {
  const columns = chartValues(table);
  const inner = table.columns[table.chart.inner];
  const isChange = table.chart.kind === "change";
  return columns
    .map((column, at) => {
      if (!column || (column === inner && !column.values.some(Boolean))) return null;
      const [outer, next] = [columns[at - 1], columns[at + 1]];
      let sizeOf = (row) => sizeAt(column, row);
      if (column === inner) sizeOf = (row) => Math.min(sizeAt(column, row), sizeAt(outer, row));
      if (inner && next === inner)
        sizeOf = (row) => Math.max(sizeAt(column, row) - sizeAt(inner, row), 0);
      return {
        title: column === inner ? `of which ${titleOf(column)}` : titleOf(column),
        colour: isChange && at === 0 ? "var(--series-rest)" : seriesColour(isChange ? 0 : at),
        sizeOf,
      };
    })
    .filter(Boolean);
}

export function legendOf(series) {
  const legend = element("p", "", "legend");
  for (const { title, colour } of series) {
    const entry = element("span", title);
    entry.prepend(swatchIn(colour));
    legend.append(entry);
  }
  return legend;
}
