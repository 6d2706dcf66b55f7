// A table that sorts by any column, filters by words, and can be used with the keyboard alone.
//
// A column is { title, text(row) }, and may have:
//   key(row)             what it sorts by, if not its text; null sorts last
//   hint(row)            a cell's tooltip
//   searched(row)        what the filter looks in; by default the text, if `isText`
//   decorate(cell, row)  adds to a cell once it is made
//   isText               aligns left, and sorts rising at first
//   meaning, className   the heading's tooltip; a class for the heading and the cells
import { element } from "./dom.mjs";
import { grouped } from "./format.mjs";

const MORE_ROWS = 500;
const ROW_STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };

function cellClass(column) {
  return [column.isText ? "text" : "", column.className || ""].join(" ").trim();
}

function directionsOf(column) {
  return column.isText ? ["ascending", "descending"] : ["descending", "ascending"];
}

function inOrderOf(entries, column, direction) {
  const sign = direction === "ascending" ? 1 : -1;
  const compare = (a, b) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
  return entries
    .map((entry) => ({ entry, key: (column.key || column.text)(entry.row) }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ entry }) => entry);
}

/**
 * Place its `element`, and wherever they suit, its `filterBox` and its `status`, which tells how
 * many rows the filter and the limit leave.
 */
export class DataTable {
  /**
   * `sortedBy` is the column to start with; without it, the rows' own order is kept, and a third
   * click on a heading returns to it. `onActivate(row, line)` answers a click, Enter or Space.
   * `limit` is how many rows show until more are asked for.
   */
  constructor({ label, columns, rows, sortedBy, onActivate, limit = Infinity }) {
    Object.assign(this, { columns, onActivate, limit, hasOwnOrder: !sortedBy });
    this.entries = this.sorted = rows.map((row) => ({ row }));
    this.isCurrent = () => false;
    this.element = element("table", "", "data-table");
    this.element.setAttribute("aria-label", label);
    this.headings = columns.map((column) => this.makeHeading(column));
    this.element.createTHead().insertRow().append(...this.headings);
    this.body = this.element.createTBody();
    this.body.addEventListener("keydown", (event) => this.moveFocus(event));
    this.body.addEventListener("focusin", ({ target }) => this.putTabStop(target.closest("tr")));
    this.status = element("p", "", "table-status");
    this.status.setAttribute("role", "status");
    this.filterBox = element("input", "", "table-filter");
    Object.assign(this.filterBox, { type: "search", placeholder: "Filter", spellcheck: false });
    this.filterBox.setAttribute("aria-label", `Filter: ${label}`);
    this.filterBox.addEventListener("input", () => this.showRows());
    this.sortBy(sortedBy, sortedBy && directionsOf(sortedBy)[0]);
  }

  /** Highlights the rows for which `isCurrent(row)` holds. */
  markRows(isCurrent) {
    this.isCurrent = isCurrent;
    for (const entry of this.entries) if (entry.line) this.mark(entry);
  }

  mark({ row, line }) {
    if (this.isCurrent(row)) line.setAttribute("aria-current", "true");
    else line.removeAttribute("aria-current");
  }

  sortBy(column, direction) {
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    if (column) this.headings[this.columns.indexOf(column)].setAttribute("aria-sort", direction);
    this.sorted = column ? inOrderOf(this.entries, column, direction) : this.entries;
    this.element.classList.toggle("sorted", Boolean(column));
    this.showRows();
  }

  makeHeading(column) {
    const heading = element("th", "", cellClass(column));
    heading.scope = "col";
    heading.title = column.meaning || "";
    heading.append(element("button", column.title));
    const [first, second] = directionsOf(column);
    heading.addEventListener("click", () => {
      const current = heading.getAttribute("aria-sort");
      if (current === second && this.hasOwnOrder) this.sortBy();
      else this.sortBy(column, current === first ? second : first);
    });
    return heading;
  }

  makeLine(entry) {
    const line = (entry.line = element("tr"));
    line.tabIndex = -1;
    for (const column of this.columns) {
      const cell = element("td", column.text(entry.row), cellClass(column));
      if (column.hint) cell.title = column.hint(entry.row);
      if (column.decorate) column.decorate(cell, entry.row);
      line.append(cell);
    }
    this.mark(entry);
    if (!this.onActivate) return line;
    line.classList.add("active");
    // The click that ends a selection of text is not meant for the row.
    line.addEventListener("click", () => {
      if (!String(window.getSelection())) this.onActivate(entry.row, line);
    });
    line.addEventListener("keydown", (event) => {
      if (event.target !== line || (event.key !== "Enter" && event.key !== " ")) return;
      event.preventDefault();
      event.stopPropagation();
      this.onActivate(entry.row, line);
    });
    return line;
  }

  holdsWords(entry, words) {
    if (entry.searched === undefined) {
      const readers = this.columns.map((each) => each.searched || (each.isText && each.text));
      entry.searched = readers.filter(Boolean).map((read) => read(entry.row)).join().toLowerCase();
    }
    return words.every((word) => entry.searched.includes(word));
  }

  showRows() {
    const words = this.filterBox.value.toLowerCase().match(/\S+/g);
    const kept = words ? this.sorted.filter((entry) => this.holdsWords(entry, words)) : this.sorted;
    const lines = kept.slice(0, this.limit).map((entry) => entry.line || this.makeLine(entry));
    this.body.replaceChildren(...lines);
    this.element.classList.toggle("filtered", Boolean(words));
    this.putTabStop(lines[0]);
    const [found, all] = [grouped(kept.length), grouped(this.entries.length)];
    this.status.textContent = words ? `${found} of ${all} rows match. ` : "";
    if (lines.length < kept.length) this.status.append(this.makeMoreButton(kept.length));
  }

  makeMoreButton(count) {
    const limit = Math.min(count, this.limit + MORE_ROWS);
    const button = element("button", limit === count ? `Show all ${grouped(count)} rows`
      : `Show ${grouped(limit)} of ${grouped(count)} rows`);
    button.addEventListener("click", () => {
      const firstNew = this.limit;
      this.limit += MORE_ROWS;
      this.showRows();
      this.body.rows[firstNew].focus();
    });
    return button;
  }

  /** Tab stops at one row, and the arrows reach the others. */
  putTabStop(line) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    this.tabStop = line;
    if (line) line.tabIndex = 0;
  }

  moveFocus(event) {
    const step = ROW_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const at = event.target.closest("tr").sectionRowIndex + step;
    this.body.rows[Math.max(0, Math.min(at, this.body.rows.length - 1))].focus();
  }
}
