// The picture of one place: profile, targets and events, samples, genes and bands.

const LOCUS_LEFT = 58;
const MOST_COLUMNS = 500;
// Ranked genes can take further lanes.
const [GENE_LANES, RANKED_LANES] = [5, 10];
const MOST_GENES = 60;
const TALLEST_ROW = 12;
const ZOOM = 3;

// `focus` is a place, with its name, and perhaps its direction, its ranked genes and, by sample,
// whether it is `carried`.
function locusFigure(analysis, focus) {
  const { length } = analysis.genome.chromosomes.get(focus.chrom);
  const width = focus.end - focus.start;
  let reach = width / 2 + Math.max(width, analysis.settings.leastMargin);
  const draw = pixels => {
    const middle = (focus.start + focus.end) / 2;
    const window = {
      chrom: focus.chrom,
      start: Math.max(middle - reach, 0),
      end: Math.min(middle + reach, length),
    };
    return new Locus(analysis, focus, window, pixels).drawn();
  };
  const zoom = factor => () => {
    reach = clamp(reach * factor, 100, length);
    redraw(element);
  };
  const caption = [
    "Dashed lines enclose the place. Samples run from the most to the least changed: red is gained, blue lost and grey not measured.",
    focus.ranked?.length ? "The ranked genes are bold." : "",
    analysis.cohort.limits,
  ];
  const element = figure(`locus_${focus.name}`, caption.join(" "), draw, {
    buttons: [button("Zoom in", zoom(1 / ZOOM)), button("Zoom out", zoom(ZOOM))],
  });
  return element;
}

class Locus {
  constructor(analysis, focus, window, width) {
    const { genome, cohort, settings } = analysis;
    Object.assign(this, {
      analysis,
      genome,
      cohort,
      settings,
      focus,
      window,
      drawing: new Drawing(width),
      y: 6,
      strips: [],
    });
    this.x = scale(window.start, window.end, LOCUS_LEFT, width - 14);
    this.columns = Math.min(Math.round(this.x.to - this.x.from), MOST_COLUMNS);
    const track = cohort.track(
      ...[window.start, window.end].map(at => genome.along(window.chrom, at)),
      this.columns,
    );
    this.tracks = new Map(cohort.held.map(sample => [sample, track(sample)]));
    this.sign = focus.direction === "loss" ? -1 : 1;
  }

  drawn() {
    const means = this.profile();
    this.genes(means);
    this.findings();
    for (const block of this.blocks()) this.heat(block);
    this.bands();
    this.drawing.xAxis(
      this.x,
      this.y,
      `Position on chromosome ${this.window.chrom.replace(/^chr/, "")} (Mb)`,
      1e6,
    );
    return this.drawing.finished(this.y + 38, (x, y) => this.sampleAt(x, y));
  }

  // Where a place's ends are drawn.
  ends({ start, end }) {
    return [start, end].map(position => clamp(this.x(position), this.x.from, this.x.to));
  }

  borders(height) {
    for (const x of [this.focus.start, this.focus.end]
      .map(this.x)
      .filter(x => x >= this.x.from && x <= this.x.to)) {
      this.drawing.line(
        [
          [x, this.y],
          [x, this.y + height],
        ],
        { "stroke-dasharray": "4 3" },
      );
    }
  }

  sideLabel(lines, height) {
    lines.forEach((line, at) =>
      this.drawing.text(
        this.x.from - 5,
        this.y + height / 2 + 12 * (at - (lines.length - 1) / 2),
        line,
        { anchor: "end", fill: SOFT },
      ),
    );
  }

  profile() {
    const [cap, height] = [this.settings.cap ?? Infinity, 96];
    const sides = [0, 1].map(() => new Float64Array(this.columns));
    for (const track of this.tracks.values()) {
      track.forEach(
        (value, column) =>
          (sides[Number(value < 0)][column] += clamp(value || 0, -cap, cap) / this.tracks.size),
      );
    }
    const y = scaleAround([...sides[0], ...sides[1], -0.05, 0.05], this.y + height, this.y);
    this.drawing.stairs(this.x, y, sides[0], COLOURS.gain);
    this.drawing.stairs(this.x, y, sides[1], COLOURS.loss);
    this.drawing.yAxis(y, this.x.from, this.settings.words.mean);
    this.borders(height);
    this.y += height + 6;
    return sides[Number(this.sign < 0)];
  }

  // The ranked genes first, then those of other targets, then coding ones by the profile.
  genes(means) {
    const [genes, ranked] = [this.genome.within("genes", this.window), this.focus.ranked ?? []];
    const leading = new Set(this.analysis.targets.map(own => own.gene));
    const column = scale(this.window.start, this.window.end, 0, this.columns - 1);
    const height = gene => Math.abs(means[Math.round(column((gene.start + gene.end) / 2))] ?? 0);
    const rank = gene => ranked.indexOf(gene.name) + 1 || genes.length + ranked.length;
    genes.sort(
      (a, b) =>
        rank(a) - rank(b) ||
        leading.has(b.name) - leading.has(a.name) ||
        b.coding - a.coding ||
        height(b) - height(a),
    );
    const lanes = range(RANKED_LANES).map(() => []);
    for (const gene of genes.slice(0, MOST_GENES)) {
      const place = ranked.indexOf(gene.name) + 1;
      const text = place && ranked.length > 1 ? `${gene.name} (${place})` : gene.name;
      const [[left, right], half] = [this.ends(gene), (1.08 * LETTER * text.length) / 2 + 3];
      const middle = clamp((left + right) / 2, this.x.from + half, this.x.to - half);
      const room = [Math.min(left, middle - half), Math.max(right, middle + half)];
      const lane = lanes.findIndex(taken =>
        taken.every(([first, last]) => room[1] < first || last < room[0]),
      );
      if (lane < 0 || (!place && lane >= GENE_LANES)) continue;
      lanes[lane].push(room);
      const [y, fill] = [this.y + 19 * lane, place ? INK : SOFT];
      this.drawing.box(left, right, y, 3, fill);
      this.drawing.text(middle, y + 10, text, {
        fill,
        "font-style": "italic",
        "font-weight": place ? "bold" : undefined,
        address: `gene=${gene.name}`,
      });
    }
    const used = 19 * lanes.filter(taken => taken.length).length;
    const shown = lanes.flat().length;
    if (shown)
      this.sideLabel(
        shown < genes.length ? [`${shown} of`, count(genes.length), "genes"] : ["Genes"],
        used,
      );
    this.y += used + 3;
  }

  // A lane of targets, and one for each level and direction of the events.
  findings() {
    const { targetRows, eventRows, targets } = this.analysis;
    const near = targetRows.overlapping(this.window).map(row => targets[row]);
    this.lanes(
      "Targets",
      near.map(own => ({ ...own, lane: own.direction, name: own.label, address: own.target })),
      1,
    );
    const events = eventRows.overlapping(this.window).map(row => eventRows.record(row));
    this.lanes(
      "Events",
      events.map(own => ({
        ...own,
        lane: `${own.level} ${own.direction}`,
        name: own.event,
        address: own.event,
      })),
      0.4,
    );
  }

  lanes(label, marks, opacity) {
    const lanes = [...new Set(marks.map(own => own.lane))].sort(NATURAL.compare);
    if (lanes.length) this.sideLabel([label], 13 * lanes.length - 2);
    for (const mark of marks) {
      const [[left, right], y] = [this.ends(mark), this.y + 13 * lanes.indexOf(mark.lane)];
      const bar = this.drawing.box(
        left,
        Math.max(right, left + 3),
        y,
        11,
        COLOURS[mark.direction],
        { opacity },
        mark.address,
      );
      bar.append(shape("title", {}, mark.name));
      if (right - left < LETTER * mark.name.length + 4) continue;
      this.drawing.text((left + right) / 2, y + 5, mark.name, {
        "font-size": 10,
        fill: opacity < 1 ? INK : "white",
        "pointer-events": "none",
      });
    }
    this.y += 13 * lanes.length + 2;
  }

  blocks() {
    const [{ carried }, levels] = [this.focus, this.cohort.levels(this.focus)];
    const order = [...this.cohort.held].sort(
      (a, b) => this.sign * ((levels.get(b) || 0) - (levels.get(a) || 0)),
    );
    if (!carried)
      return [{ noun: "sample", samples: order, total: this.cohort.samples.length, height: 190 }];
    const carriers = carried.filter(Boolean).length;
    return [
      {
        noun: "carrier",
        samples: order.filter(sample => carried[sample]),
        total: carriers,
        height: 140,
      },
      {
        noun: "other",
        samples: order.filter(sample => !carried[sample]),
        total: carried.length - carriers,
        height: 44,
      },
    ].filter(({ samples }) => samples.length);
  }

  heat({ noun, samples, total, height }) {
    const shown = evenly(samples, height);
    height = clamp(TALLEST_ROW * shown.length, 24, height);
    const [left, top] = [this.x.from, this.y];
    const box = { x: left, y: top, width: this.x.to - left, height };
    const look = {
      preserveAspectRatio: "none",
      style: "image-rendering: pixelated",
      class: "samples",
    };
    this.drawing.add(shape("image", { ...box, ...look, href: this.bitmap(shown) }));
    this.drawing.add(shape("rect", { ...box, fill: "none", stroke: MUTED, "stroke-width": 0.6 }));
    this.borders(height);
    this.sideLabel(someOf(shown.length, total, noun).split(/ (?!of)/), height);
    this.strips.push({ top, height, shown });
    this.y += height + 5;
  }

  bitmap(samples) {
    const { log2Colours, fullColour } = this.settings;
    const [pixels, middle] = [new ImageData(this.columns, samples.length), log2Colours.length >> 1];
    pixels.data.fill(255);
    samples.forEach((sample, row) =>
      this.tracks.get(sample).forEach((value, column) => {
        const step = Math.round(middle + (middle - 1) * clamp(value / fullColour, -1, 1));
        pixels.data.set(log2Colours[step || 0], 4 * (row * this.columns + column));
      }),
    );
    const canvas = make("canvas", { width: pixels.width, height: pixels.height });
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    return canvas.toDataURL();
  }

  bands() {
    const bands = this.genome.within("bands", this.window);
    bands.forEach((band, number) => {
      const [left, right] = this.ends(band);
      this.drawing.box(left, right, this.y, 14, number % 2 ? "#c8c8c8" : "#e4e4e4");
      if (right - left > LETTER * band.name.length)
        this.drawing.text((left + right) / 2, this.y + 7, band.name, { "font-size": 10 });
    });
    this.y += bands.length ? 14 : 0;
  }

  sampleAt(x, y) {
    const strip = this.strips.find(({ top, height }) => y >= top && y < top + height);
    if (!strip || x < this.x.from || x >= this.x.to) return undefined;
    const sample = strip.shown[Math.floor(((y - strip.top) / strip.height) * strip.shown.length)];
    const value =
      this.tracks.get(sample)[
        Math.floor(((x - this.x.from) / (this.x.to - this.x.from)) * this.columns)
      ];
    const name = this.cohort.samples[sample];
    return {
      text: `${name}: ${Number.isNaN(value) ? "not measured" : `${this.settings.words.value} ${value.toFixed(2)}`}`,
      address: `sample=${name}`,
    };
  }
}
