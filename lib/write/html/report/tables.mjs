// A table under its heading, with a bar in each row.
import { element } from "../shared/dom.mjs";
import { DataTable } from "../shared/table.mjs";
import {
  cutNotice, exactAt, largestOf, percent, rowsOf, shownColumns, sumOf, titleOf, wholeAt,
} from "./cells.mjs";
import { legendOf, seriesOf } from "./series.mjs";

const ROWS_WITHOUT_FILTER = 10;
const DEEPEST_INDENT = 24;
const SHORT_HEADING = 12;
const SHORT_NAME = 24;

/** Only a long heading may wrap. */
function headingOf(column) {
  const title = titleOf(column);
  return title.length > SHORT_HEADING ? title : title.replace(/ /g, "\u00a0");
}

function figureColumn(column) {
  return {
    title: headingOf(column),
    className: column.isSpare ? "spare" : "",
    text: (row) => column.texts[row],
    key: (row) => exactAt(column, row),
    hint: (row) => (column.isTime && column.values[row] ? `${column.values[row]} ns` : ""),
    searched: column.isId && ((row) => column.texts[row]),
  };
}

function nameColumn(table, column) {
  const isLong = column.texts.some((text) => text.length > SHORT_NAME);
  return {
    title: headingOf(column),
    className: `name${isLong ? " long" : ""}${column.isSpare ? " spare" : ""}`,
    isText: true,
    text: (row) => column.texts[row],
    key: (row) => wholeAt(column, row) || null,
    hint: (row) => column.wholes[row] || "",
    searched: (row) => wholeAt(column, row),
    decorate(cell, row) {
      if (column.isIndented)
        cell.style.setProperty("--depth",
          Math.min(table.columns[table.depth].values[row], DEEPEST_INDENT));
      if (!column.wholes[row]) return;
      cell.replaceChildren(element("span", column.texts[row], "cut"),
        element("span", column.wholes[row], "whole"));
    },
  };
}

function barColumn(table, series) {
  const isChange = table.chart.kind === "change";
  const lengthOf = (row) => (isChange ? largestOf : sumOf)(series.map((one) => one.sizeOf(row)));
  const longest = largestOf(rowsOf(table).map(lengthOf));
  return longest && {
    title: series.length === 1 ? series[0].title : "",
    meaning: series.map((one) => one.title).join(", "),
    className: series.length === 1 ? "bars single" : "bars",
    text: () => "",
    key: lengthOf,
    decorate(cell, row) {
      const bar = element("div", "", isChange ? "bar change" : "bar");
      for (const { colour, sizeOf } of series) {
        const part = element("div");
        Object.assign(part.style, { background: colour, width: percent(sizeOf(row) / longest) });
        bar.append(part);
      }
      cell.append(bar);
    },
  };
}

/** `heading` may be null. `limit` is how many rows show at first. */
export function tableBlock(table, heading, label, limit) {
  const shown = shownColumns(table);
  const columns = shown.map((one) => (one.values ? figureColumn(one) : nameColumn(table, one)));
  const series = seriesOf(table);
  const bars = barColumn(table, series);
  const hasBars = bars && (table.rowCount > 1 || series.length > 1);
  if (hasBars) columns.push(bars);
  const hasCutNames = shown.some((column) => column.wholes && column.wholes.some(Boolean));
  const rows = new DataTable({
    label,
    columns,
    rows: rowsOf(table),
    limit,
    onActivate: hasCutNames && ((row, line) => line.classList.toggle("open")),
  });
  const top = element("div", "", "top");
  if (heading) top.append(heading);
  if (hasBars && series.length > 1) top.append(legendOf(series));
  if (table.rowCount > ROWS_WITHOUT_FILTER) top.append(rows.filterBox);
  const scroller = element("div", "", "scroller");
  scroller.append(rows.element);
  const foot = element("div", "", "foot");
  const notice = cutNotice(table) || (table.rowCount ? "" : "No rows.");
  foot.append(rows.status, element("p", notice, "notice"));
  const block = element("section", "", "block");
  block.append(top, scroller, foot);
  return block;
}
