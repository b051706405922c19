// A table to search, filter, sort, page through and save.

const MOST_PRINTED = 2000;
const MORE_ROWS = 200;
const SEARCHED_FROM = 9;

class Table {
  // `names` knows the report's names: their places, labels and addresses.
  // A filter is { label, keeps(row, limit) }. `onChange` gets this table whenever its rows change.
  constructor(source, names, { rows = source.all, first = 50, filters = [], any, onChange } = {}) {
    Object.assign(this, {
      source,
      names,
      among: rows,
      first,
      any,
      onChange,
      sortBy: source.sortBy,
      sign: 1,
    });
    const oninput = () => this.update();
    this.search = make("input", {
      type: "search",
      placeholder: "Search this table",
      "aria-label": "Search this table",
      oninput,
    });
    this.filters = filters.map(filter => ({
      ...filter,
      input: make("input", { type: "number", min: 0, step: "any", oninput }),
    }));
    this.status = make("span", { role: "status", class: "note" });
    this.more = button("Show more rows", () => this.show(this.body.rows.length + MORE_ROWS));
    this.headings = source.shown.map(name => this.heading(source.byName.get(name)));
    this.body = make("tbody", { onclick: followRow });
    this.grid = make(
      "div",
      { class: "rows" },
      make("table", {}, make("thead", {}, make("tr", {}, this.headings)), this.body),
    );
    this.restop = oneStop(this.grid);
    const controls = [
      rows.length >= SEARCHED_FROM && this.search,
      this.filters.map(({ label, input }) => make("label", {}, `${label} `, input)),
      rows.length && button("Save table", () => this.save()),
      this.status,
    ];
    this.element = make(
      "div",
      {
        class: "table",
        "data-file": source.file,
        onprinting: event => this.printing(event.detail),
      },
      make("div", { class: "controls" }, controls),
      this.grid,
      make("div", { class: "controls" }, this.more),
    );
    this.update();
  }

  heading({ name, title, kind, meaning }) {
    const sort = () => {
      [this.sign, this.sortBy] = [name === this.sortBy ? -this.sign : 1, name];
      this.update();
    };
    return make(
      "th",
      { class: kind, scope: "col", title: meaning || undefined, "data-name": name },
      button(title, sort),
    );
  }

  // A filter's limit, or NaN.
  limit(place) {
    return this.filters[place].input.valueAsNumber;
  }

  passes(row) {
    return this.filters.every(
      ({ keeps }, place) => Number.isNaN(this.limits[place]) || keeps(row, this.limits[place]),
    );
  }

  update() {
    const query = this.search.value.trim();
    const matches = new Set(this.source.matching(query, this.names, this.any));
    this.limits = this.filters.map((_, place) => this.limit(place));
    this.found = query ? this.among.filter(row => matches.has(row)) : null;
    this.rows = this.source.sorted(
      (this.found ?? this.among).filter(row => this.passes(row)),
      this.sortBy,
      this.sign,
    );
    for (const heading of this.headings) {
      heading.ariaSort =
        heading.dataset.name !== this.sortBy ? null : this.sign > 0 ? "ascending" : "descending";
    }
    this.show(this.first);
    this.onChange?.(this);
  }

  show(most) {
    const shown = this.rows.slice(0, most);
    this.body.replaceChildren(
      ...shown.map(row =>
        make(
          "tr",
          {},
          this.source.shown.map(name => this.cell(name, row)),
        ),
      ),
    );
    this.grid.hidden = !shown.length;
    this.more.hidden = shown.length === this.rows.length;
    this.status.replaceChildren(...this.account(shown.length));
    this.restop();
  }

  cell(name, row) {
    const { kind, cells } = this.source.byName.get(name);
    const text = this.source.shownAs(name, row);
    const address =
      kind === "text" && text && this.names.addressOf(name, cells[row], this.source.record(row));
    const content = address
      ? link(address, this.names.labelOf(name, cells[row], this.source) ?? text)
      : text.slice(0, 400);
    return make(
      "td",
      {
        class: text.length > 30 ? `${kind} list` : kind,
        title: text.length > 30 ? text.slice(0, 400) : undefined,
      },
      content,
    );
  }

  account(shown) {
    const [{ leftOut, file }, query] = [this.source, this.search.value.trim()];
    const parts = [this.among.length ? someOf(this.rows.length, this.among.length, "row") : "None"];
    if (shown < this.rows.length) parts.push(`; the first ${count(shown)} are shown`);
    if (leftOut) parts.push(`. Another ${count(leftOut)} are only in ${file}`);
    if (this.found && this.names.placeOf(query))
      parts.push(". ", link(query, `See the values at ${query}`));
    else if (this.found?.length === 0)
      parts.push(`. No row has “${query}”, or it is an unknown name`);
    return [...parts, "."];
  }

  printing(begins) {
    if (begins) this.onScreen = this.body.rows.length;
    this.show(begins ? MOST_PRINTED : this.onScreen);
  }

  save() {
    download(
      this.source.file,
      new Blob([this.source.asTsv(this.rows)], { type: "text/tab-separated-values" }),
    );
  }
}

// Nothing, if there is no row.
function titledTable(names, title, source, rows = source.all, first = 15) {
  return rows.length && [make("h3", {}, title), new Table(source, names, { rows, first }).element];
}

// A click anywhere in a row follows its first link.
function followRow(event) {
  if (!event.target.closest("a") && getSelection().isCollapsed)
    event.target.closest("tr")?.querySelector("a")?.click();
}
