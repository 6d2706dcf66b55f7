// Stacked columns: one for each row of a table, or for each bin of a time profile.
import { element } from "../shared/dom.mjs";
import {
  chartKeys, chartValues, factsAt, labelAt, largestOf, rowsOf, shownColumns, sizeAt, sumOf, titleOf,
  wholeAt,
} from "./cells.mjs";
import {
  drawing, formatterOf, framed, roundTicks, ruled, shape, thinned, tickLabel, timeText,
} from "./frame.mjs";
import { SERIES_COLOURS, legendOf, seriesColour, seriesOf } from "./series.mjs";
import { explainOnHover, shareAcross } from "./tooltip.mjs";

const MOST_SEPARATE_COLUMNS = 150;

/** Each series gives its size at each of `places`, and `describe(place)` the tooltip. A place that
 * is null is left empty. */
function stackedColumns({ places, series, measure, across, title, describe }) {
  const sizeIn = (one, place) => (place === null ? 0 : one.sizeOf(place));
  const totals = places.map((place) => sumOf(series.map((one) => sizeIn(one, place))));
  const ticks = roundTicks(largestOf(totals), measure.isTime);
  const top = ticks[ticks.length - 1];
  const gap = places.length > MOST_SEPARATE_COLUMNS ? 0 : places.length > 8 ? 0.08 : 0.2;
  const picture = drawing(places.length, 1);
  const reached = places.map(() => 1);
  for (const one of series) {
    const boxes = places.map((place, at) => {
      const height = sizeIn(one, place) / top;
      reached[at] -= height;
      return height ? `M${at + gap} ${reached[at]}v${height}h${1 - 2 * gap}v${-height}z` : "";
    });
    const path = shape("path", { d: boxes.join("") });
    path.style.fill = one.colour;
    picture.append(path);
  }
  const plot = element("div");
  plot.append(picture);
  explainOnHover(plot, (event) => {
    const place = places[Math.floor(shareAcross(plot, event) * places.length)];
    return place !== null && describe(place);
  });
  return [legendOf(series), framed(plot, across, ruled(plot, ticks, formatterOf(measure)), title)];
}

/** Places for the rows, and a label for each stretch in which the column stays the same. Where
 * those are longer than one row, an empty place parts them. */
function inStretches(rows, column) {
  const stretches = [];
  rows.forEach((row, at) => {
    if (at === 0 || column.texts[row] !== column.texts[rows[at - 1]]) stretches.push([]);
    stretches[stretches.length - 1].push(row);
  });
  const places = [];
  const middles = stretches.map((stretch) => {
    if (places.length && stretches.length < rows.length) places.push(null);
    stretch.forEach((row) => places.push(row));
    return [places.length - stretch.length / 2, column.texts[stretch[0]]];
  });
  return { places, across: thinned(middles).map(([at, text]) => [at / places.length, text]) };
}

export function drawColumns(table) {
  const keys = chartKeys(table).filter((key) => key.isShown);
  const rows = rowsOf(table);
  const varies = (key) => key.texts.some((text) => text !== key.texts[0]);
  const leading = keys.find(varies) || keys[0];
  if (!leading) return null;
  for (const key of chartKeys(table).filter((each) => each.values).reverse())
    rows.sort((a, b) => sizeAt(key, a) - sizeAt(key, b));
  return stackedColumns({
    ...inStretches(rows, leading),
    series: seriesOf(table),
    measure: chartValues(table)[0],
    title: keys.slice(keys.indexOf(leading)).map(titleOf).join(", then "),
    describe: (row) => ({
      name: keys.map((key) => labelAt(key, row)).filter(Boolean).join(", "),
      facts: factsAt(table, row, ...keys),
    }),
  });
}

/** A series for each of the largest groups, and one for all the others. */
function profileSeries(table, binCount) {
  const [[bin], [measure]] = [chartKeys(table), chartValues(table)];
  const charted = [measure, ...chartKeys(table)];
  const naming = shownColumns(table).filter((column) => !charted.includes(column));
  const groups = new Map();
  for (const row of rowsOf(table).filter((each) => sizeAt(measure, each))) {
    const key = JSON.stringify(naming.map((column) => wholeAt(column, row)));
    if (!groups.has(key)) groups.set(key, { rows: [], total: 0 });
    groups.get(key).rows.push(row);
    groups.get(key).total += sizeAt(measure, row);
  }
  const seriesFrom = (title, colour, rows) => {
    const sizes = new Float64Array(binCount);
    for (const row of rows) sizes[bin.values[row]] += sizeAt(measure, row);
    return { title, colour, sizeOf: (place) => sizes[place] };
  };
  const ranked = [...groups.values()].sort((a, b) => b.total - a.total);
  const series = ranked.slice(0, SERIES_COLOURS).map(({ rows }, at) => {
    const title = naming.map((column) => labelAt(column, rows[0])).filter(Boolean).join(", ");
    return seriesFrom(title || "(none)", seriesColour(at), rows);
  });
  const rest = ranked.slice(SERIES_COLOURS).flatMap((group) => group.rows);
  return rest.length ? [...series, seriesFrom("others", "var(--series-rest)", rest)] : series;
}

export function drawProfile(table) {
  const [[bin, start, end], [measure]] = [chartKeys(table), chartValues(table)];
  const last = table.rowCount - 1;
  const [firstBin, binCount] = [bin.values[0], bin.values[last] + 1];
  const covered = Number(BigInt(end.values[last]) - BigInt(start.values[0]));
  const length = (covered * binCount) / (binCount - firstBin);
  const timeAt = (place) => timeText((place * length) / binCount);
  const series = profileSeries(table, binCount);
  const places = Array.from({ length: binCount }, (_, place) => place);
  return stackedColumns({
    places,
    series,
    measure,
    across: roundTicks(length, true).filter((tick) => tick < length)
      .map((tick) => [tick / length, tickLabel(tick, timeText)]),
    title: `time from the start; each column is the ${titleOf(measure)} time within ${timeAt(1)}`,
    describe: (place) => ({
      name: `${timeAt(place)} to ${timeAt(place + 1)}`,
      facts: series.map(({ title, sizeOf }) => [title, sizeOf(place) && timeText(sizeOf(place))]),
    }),
  });
}
