// The views of a report whose rows are genes: the volcano beside their table, and one gene.

const NO_VALUE = 255;
const SCATTER_LEFT = 52;
const MOST_NAMED = 12;
const STRONGEST_NAMED = 6;
const GOLDEN = 0.618034;

class Analysis {
  kinds = "gene";

  constructor(data, tables) {
    Object.assign(this, data, {
      genes: tables.get(data.file),
      targets: tables.get("dosage_targets.tsv"),
    });
    this.names = this.genes?.cells("gene") ?? [];
  }

  placeOf() {}

  labelOf() {}

  addressOf(column, cell) {
    return column === "gene" && this.names.includes(cell) && `gene=${cell}`;
  }

  similar(part) {
    return this.names.filter(name => name.toLowerCase().includes(part));
  }

  overview() {
    const leaders = listed(this.leaders.map(name => link(`gene=${name}`, name)));
    const summary = [
      leaders.length &&
        make(
          "p",
          { class: "leaders" },
          "The likeliest drivers of the strongest targets, where they respond: ",
          leaders,
          ".",
        ),
      make("p", { class: "summary" }, this.summary.join(" ")),
    ];
    if (!this.names.length) return { content: summary };
    const [q, effects] = [this.genes.cells("q_value"), this.genes.cells(this.effect.column)];
    const filters = [{ label: "q-value at most", keeps: (row, limit) => q[row] <= limit }];
    if (!effects.length)
      return { content: [summary, new Table(this.genes, this, { filters, any: true }).element] };
    filters.push({
      label: "Size of effect at least",
      keeps: (row, limit) => Math.abs(effects[row]) >= limit,
    });
    const caption = make("span");
    const volcano = figure("volcano", caption, width => this.drawVolcano(width, table, caption));
    const onChange = () => volcano.isConnected && redraw(volcano);
    const table = new Table(this.genes, this, { filters, any: true, first: 15, onChange });
    table.search.placeholder = "Find and mark genes";
    return { content: [summary, make("div", { class: "beside volcano" }, volcano, table.element)] };
  }

  drawVolcano(width, table, caption) {
    const [p, q, effects] = ["p_value", "q_value", this.effect.column].map(name =>
      this.genes.cells(name),
    );
    const rows = this.genes.all.filter(row => Number.isFinite(p[row] + effects[row]));
    const least = extent(p.filter(Boolean))[0] || 1e-300;
    const values = rows.map(row => [effects[row], -Math.log10(Math.max(p[row], least))]);
    const { drawing, points, height } = scatter(width, values, [
      this.effect.label,
      "−log10 p-value",
    ]);

    const fdr = Number.isNaN(table.limit(0)) ? this.fdr : table.limit(0);
    const side = row => (q[row] <= fdr && table.passes(row) ? Math.sign(effects[row]) || 1 : 0);
    const [rest, up, down] = [0, 1, -1].map(sign =>
      points.filter((_, at) => side(rows[at]) === sign),
    );
    for (const [own, colour] of [
      [rest, MUTED],
      [up, COLOURS.gain],
      [down, COLOURS.loss],
    ])
      drawing.dots(own, colour, 4);
    const filtered = table.limit(1) > 0 ? ` and an effect of at least ${table.limit(1)}` : "";
    const [rising, falling] = this.effect.ways;
    const others = down.length ? ` and ${count(down.length)} ${falling} (blue)` : "";
    caption.textContent = `${count(up.length)} genes ${rising} (red)${others} at q ≤ ${fdr}${filtered}. Click a gene to see its values.`;

    const leading = this.leaders.map(name => this.names.indexOf(name));
    const wanted = new Set(
      table.found ?? (leading.length ? leading : rows.filter(side).slice(0, STRONGEST_NAMED)),
    );
    const marked = range(rows.length).filter(at => wanted.has(rows[at]));
    drawing.dots(
      marked.map(at => points[at]),
      INK,
      table.found ? 7 : 4.5,
      { class: "marked" },
    );
    nameDots(
      drawing,
      marked.slice(0, MOST_NAMED).map(at => [this.names[rows[at]], ...points[at]]),
    );
    return drawing.finished(height, (x, y) => {
      const row = rows[nearest(points, x, y)];
      return row === undefined
        ? undefined
        : {
            text: `${this.names[row]}: effect ${plain(effects[row])}, q = ${chance(q[row])}`,
            address: `gene=${this.names[row]}`,
          };
    });
  }

  // Several rows can have one name, as probes of one gene do.
  view(address) {
    const name = address.replace(/^gene=/, "");
    const isNamed = this.names.includes(name)
      ? own => own === name
      : own => own.toLowerCase() === name.toLowerCase();
    const rows = range(this.names.length).filter(row => isNamed(this.names[row]));
    return rows.length
      ? {
          title: this.names[rows[0]],
          content: [rows.map(row => this.geneParts(row)), this.rivals(this.names[rows[0]])],
        }
      : undefined;
  }

  // All genes of the targets that have this one.
  rivals(name) {
    if (!this.targets) return undefined;
    const [targets, genes] = ["target", "gene"].map(column => this.targets.cells(column));
    const own = targets.filter((_, row) => genes[row] === name);
    return titledTable(
      this,
      "The genes of its target",
      this.targets,
      this.targets.all.filter(row => own.includes(targets[row])),
    );
  }

  geneParts(row) {
    const { genes, points } = this;
    const own = facts(
      genes.shown.slice(1).map(name => [genes.byName.get(name).title, genes.shownAs(name, row)]),
    );
    if (!points) return [own, note("This result does not hold the samples' values.")];
    if (row >= points.held)
      return [
        own,
        note(`This page holds the values of the ${count(points.held)} strongest genes only.`),
      ];
    const caption = `${this.names[row]} in each sample. Point at one to read its name.${points.groups ? " Lines are the means of the groups." : ""}`;
    return [
      own,
      make(
        "div",
        { class: "beside" },
        figure(`gene_${this.names[row]}`, caption, width => this.drawValues(width, row)),
      ),
    ];
  }

  // Against the gene's own `x`, or else against the samples' `places`, which can stand for groups.
  drawValues(width, row) {
    const { samples, groups, labels, x, y, places } = this.points;
    const valuesOf = ({ low, step, steps }) =>
      Array.from(steps.subarray(row * samples.length, (row + 1) * samples.length), own =>
        own === NO_VALUE ? NaN : low[row] + own * step[row],
      );
    const [across, up] = [x ? valuesOf(x) : places, valuesOf(y)];
    const known = range(samples.length).filter(at => Number.isFinite(across[at] + up[at]));
    const jitter = at => (groups ? 0.5 * (((at * GOLDEN) % 1) - 0.5) : 0);
    const plot = scatter(
      width,
      known.map(at => [across[at] + jitter(at), up[at]]),
      labels,
      groups,
    );
    plot.drawing.dots(plot.points, COLOURS.loss, 6, { opacity: 0.75, class: "values" });
    groups?.forEach((_, group) => {
      const own = known.filter(at => across[at] === group);
      const mean = plot.y(own.reduce((sum, at) => sum + up[at], 0) / own.length);
      if (own.length)
        plot.drawing.line(
          [
            [plot.x(group - 0.33), mean],
            [plot.x(group + 0.33), mean],
          ],
          { "stroke-width": 2 },
        );
    });
    return plot.drawing.finished(plot.height, (pointerX, pointerY) => {
      const at = known[nearest(plot.points, pointerX, pointerY)];
      return at === undefined ? undefined : { text: `${samples[at]}: about ${up[at].toFixed(1)}` };
    });
  }
}

// The axes for some [x, y] values, and where those lie. With `groups`, x counts them.
function scatter(width, values, [xLabel, yLabel], groups) {
  const [drawing, height] = [new Drawing(width), Math.min(width, 400)];
  const x = groups
    ? scale(-0.5, groups.length - 0.5, SCATTER_LEFT, width - 12)
    : scaleAround(
        values.map(own => own[0]),
        SCATTER_LEFT,
        width - 12,
      );
  const y = scaleAround(
    values.map(own => own[1]),
    height - 40,
    10,
  );
  drawing.yAxis(y, x.from, yLabel);
  if (groups) {
    drawing.line([
      [x.from, y.from],
      [x.to, y.from],
    ]);
    groups.forEach((name, group) =>
      drawing.text(x(group), y.from + 12, name.slice(0, (x(1) - x(0)) / LETTER)),
    );
    drawing.text((x.from + x.to) / 2, y.from + 29, xLabel);
  } else drawing.xAxis(x, y.from, xLabel);
  return { drawing, height, x, y, points: values.map(([across, up]) => [x(across), y(up)]) };
}

// Each of [name, x, y] beside its dot, moved down until it covers no other name.
function nameDots(drawing, dots) {
  const taken = [];
  for (const [name, x, y] of dots) {
    const width = 1.15 * LETTER * name.length;
    const left = x + 7 + width > drawing.width ? x - 7 - width : x + 7;
    let at = y;
    while (
      taken.some(
        other => Math.abs(other.at - at) < 12 && left < other.right && other.left < left + width,
      )
    )
      at += 4;
    taken.push({ left, right: left + width, at });
    if (at > y)
      drawing.line(
        [
          [x, y],
          [left > x ? left - 1 : left + width + 1, at],
        ],
        { stroke: SOFT, "stroke-width": 0.5 },
      );
    drawing.text(left, at, name, {
      anchor: "start",
      "font-style": "italic",
      stroke: "white",
      "stroke-width": 3,
      "paint-order": "stroke",
      address: `gene=${name}`,
    });
  }
}
