"use strict";
// Text from the input only ever reaches the page through textContent.

const ROWS_AT_ONCE = 200;
const naturally = new Intl.Collator("en", { numeric: true }).compare;

function append(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function formatted(cell, kind) {
  if (cell === null || typeof cell === "string") return cell ?? "";
  if (kind === "count") return cell.toLocaleString("en");
  if (cell !== 0 && Math.abs(cell) < 0.001) return cell.toExponential(1);
  return Math.abs(cell) < 1000 ? cell.toPrecision(3) : cell.toFixed(0);
}

// A table to sort and search. With `onChoose`, a row is chosen by its first cell.
class Table {
  constructor(section, data, onChoose) {
    Object.assign(this, data, { onChoose, descending: false, chosen: null });
    this.body = section.querySelector("tbody");
    this.search = section.querySelector("input");
    this.status = section.querySelector("[role=status]");
    this.more = section.querySelector(".more");
    this.names = this.columns[0].cells;

    const texts = this.columns.filter(column => column.kind === "text").map(column => column.cells);
    if (this.keywords) texts.push(this.keywords);
    this.words = this.names.map((_, row) => ` ${texts.map(cells => cells[row] ?? "").join(" ")} `.toLowerCase());

    const head = append(section.querySelector("thead"), "tr");
    this.headers = this.columns.map((column, number) => {
      const header = append(head, "th", { class: column.kind, scope: "col", title: column.meaning });
      append(header, "button", { type: "button" }, column.title);
      header.addEventListener("click", () => {
        this.descending = this.sortBy === number && !this.descending;
        this.sortBy = number;
        this.sort();
      });
      return header;
    });
    this.search.addEventListener("input", () => this.filter());
    this.more.addEventListener("click", () => this.showMore());
    this.sort();
  }

  sort() {
    const { cells, kind } = this.columns[this.sortBy];
    const compare = kind === "text" ? naturally : (a, b) => a - b || 0;
    const sign = this.descending ? -1 : 1;
    // Empty cells come last, whichever way the column runs.
    this.order = [...cells.keys()].sort((a, b) =>
      cells[a] === null || cells[b] === null
        ? (cells[a] === null) - (cells[b] === null)
        : sign * compare(cells[a], cells[b]));
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[this.sortBy].setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    this.filter();
  }

  filter() {
    const terms = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const holds = (row, border) => terms.every(term => this.words[row].includes(border + term + border));
    const matches = this.order.filter(row => holds(row, ""));
    // Whole words first: MYC before MYCN.
    this.matches = [...new Set([...matches.filter(row => holds(row, " ")), ...matches])];
    this.body.replaceChildren();
    this.body.closest(".rows").scrollTop = 0;
    this.showMore();
  }

  showMore() {
    const first = this.body.rows.length;
    for (const row of this.matches.slice(first, first + ROWS_AT_ONCE)) this.showRow(row);
    const [shown, found, all] = [this.body.rows.length, this.matches.length, this.names.length];
    const count = number => formatted(number, "count");
    this.more.hidden = shown === found;
    this.status.textContent =
      `${found < all ? `${count(found)} of ` : ""}${count(all)} row${all === 1 ? "" : "s"}` +
      (shown < found ? `, the first ${count(shown)} shown` : "") +
      (this.leftOut ? `. ${count(this.leftOut)} less significant rows are only in ${this.file}` : "");
  }

  showRow(row) {
    const line = append(this.body, "tr", { "aria-current": this.names[row] === this.chosen });
    for (const { cells, kind } of this.columns) {
      append(line, "td", { class: kind, title: cells[row] ?? "" }, formatted(cells[row], kind));
    }
    if (!this.onChoose) return;
    line.tabIndex = 0;
    line.addEventListener("click", () => this.onChoose(this.names[row]));
    line.addEventListener("keydown", event => event.key === "Enter" && line.click());
  }

  mark(name) {
    this.chosen = name;
    for (const line of this.body.rows) line.setAttribute("aria-current", line.cells[0].textContent === name);
  }
}
