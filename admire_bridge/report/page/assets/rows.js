// The rows of a table, by number: to search, to sort and to save.

const NATURAL = new Intl.Collator("en", { numeric: true });
const wordsOf = text =>
  text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);

class Rows {
  // `described` is a Table of parts.py.
  constructor(described) {
    Object.assign(this, described);
    this.all = range(this.length);
    this.byName = new Map(this.columns.map(column => [column.name, column]));
  }

  // From columns of [name, title, kind, cells].
  static of(file, columns) {
    return new Rows({
      file,
      columns: columns.map(([name, title, kind, cells]) => ({ name, title, kind, cells })),
      shown: columns.map(([name]) => name),
      length: columns[0][3].length,
    });
  }

  cells(name) {
    return this.byName.get(name)?.cells ?? [];
  }

  record(row) {
    return Object.fromEntries(this.columns.map(({ name, cells }) => [name, cells[row]]));
  }

  shownAs(name, row) {
    const column = this.byName.get(name);
    return !column || isMissing(column.cells[row]) ? "" : FORMATS[column.kind](column.cells[row]);
  }

  overlapping({ chrom, start, end }) {
    const [chroms, starts, ends] = ["chrom", "start", "end"].map(name => this.cells(name));
    return this.all.filter(
      row => chroms[row] === chrom && starts[row] <= end && ends[row] >= start,
    );
  }

  // The rows that have all of the words, or with `any` one of them.
  matching(query, names, any) {
    const terms = query
      .trim()
      .split(/\s+/)
      .flatMap(term => (names.placeOf(term) ? [term] : wordsOf(term)));
    const found = terms.map(term => this.#having(term, names));
    if (!found.length) return this.all;
    return this.all.filter(row =>
      any ? found.some(own => own.has(row)) : found.every(own => own.has(row)),
    );
  }

  // A word counts whole, and a gene, a band or a position also by where it lies. Only what is
  // none of these, such as a word that is still being typed, counts as the beginning of a word.
  #having(term, names) {
    this.words ??= this.all.map(row => this.#wordsIn(row, names));
    const [word, place] = [term.toLowerCase(), names.placeOf(term)];
    const whole = this.all.filter(row => this.words[row].includes(` ${word} `));
    if (place) return new Set([...whole, ...this.overlapping(place)]);
    return new Set(
      whole.length ? whole : this.all.filter(row => this.words[row].includes(` ${word}`)),
    );
  }

  #wordsIn(row, names) {
    const texts = this.columns.flatMap(({ name, kind, cells }) => {
      if (kind === "truth") return cells[row] === "True" ? [name] : [];
      return kind === "text" ? [cells[row], names.labelOf(name, cells[row], this) ?? ""] : [];
    });
    return ` ${wordsOf(texts.join(" ")).join(" ")} `;
  }

  // Rows without a value come last, whichever the sign.
  sorted(rows, name, sign) {
    if (!this.byName.has(name)) return rows;
    const cells = this.cells(name);
    const compare = typeof cells[0] === "string" ? NATURAL.compare : (a, b) => (a > b) - (a < b);
    return [...rows].sort(
      (a, b) => isMissing(cells[a]) - isMissing(cells[b]) || sign * compare(cells[a], cells[b]),
    );
  }

  asTsv(rows) {
    const lines = rows.map(row => this.columns.map(({ cells }) => cells[row]));
    return [this.columns.map(({ name }) => name), ...lines]
      .map(line => line.map(tsvCell).join("\t") + "\n")
      .join("");
  }
}

// As in the result's own files: a spreadsheet runs what starts like a formula, unless an
// apostrophe comes first.
function tsvCell(cell) {
  if (typeof cell === "number") return Number.isNaN(cell) ? "" : `${cell}`;
  const text = cell.replace(/^(?=[=+\-@\t\r'])/, "'");
  return /["\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
