// Reading a table, as report.c wrote it.
//
// A column has `texts` for people. One of figures has their `values`, of which any that a double
// would round is a string of digits; one of names has `wholes` for the texts that are cut.
import { grouped } from "../shared/format.mjs";

export const rowsOf = (table) => Array.from({ length: table.rowCount }, (_, row) => row);
export const shownColumns = (table) => table.columns.filter((column) => column.isShown);
const columnsAt = (table, indexes) => indexes.map((index) => table.columns[index]);
export const chartKeys = (table) => columnsAt(table, table.chart.keys).filter(Boolean);
/** With a gap for each that the table lacks. */
export const chartValues = (table) => columnsAt(table, table.chart.values);

export const titleOf = (column) => column.title.replace(/_/g, " ");
export const wholeAt = (column, row) => (column.wholes && column.wholes[row]) || column.texts[row];

/** To draw with: a null, or anything below zero, has no size. */
export const sizeAt = (column, row) => Math.max(Number(column.values[row]), 0);

export const largestOf = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);
export const sumOf = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
export const percent = (share) => `${100 * share}%`;

export function exactAt(column, row) {
  const value = column.values[row];
  return typeof value === "string" ? BigInt(value) : value;
}

/** A name as it is, and a number after what it numbers: "rank 3". Empty for a null. */
export function labelAt(column, row) {
  if (!column.values) return column.texts[row];
  return column.values[row] === null ? "" : `${titleOf(column)} ${column.texts[row]}`;
}

/** A row's cells as [title, text], but for the columns given. */
export function factsAt(table, row, ...without) {
  return shownColumns(table)
    .filter((column) => !without.includes(column) && labelAt(column, row))
    .map((column) => [titleOf(column), column.texts[row]]);
}

/** What to say of a table that was cut, or nothing. */
export function cutNotice({ rowCount, omitted }) {
  return omitted ? `Cut to ${grouped(rowCount)} of ${grouped(rowCount + omitted)} rows.` : "";
}
