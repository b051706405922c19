// Draws what page_loci.py packed. Lengths are in the drawing's own units.

const WIDTH = 1100, LEFT = 84, RIGHT = 8, NAMES = 150;
const PROFILE_HEIGHT = 120, BLOCK_HEIGHTS = [190, 70], TALLEST_ROW = 15, NAMED_ROW = 11;
const EVENT_LANE = 16, GENE_LANE = 23, LONGEST_NAME = 21;
const INK = "#222", GREY = "#707070";

async function unpack(packed) {
  const deflated = Uint8Array.from(atob(packed), letter => letter.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const lineEnd = bytes.indexOf(10);
  const locus = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
  return { ...locus, values: new Int8Array(bytes.buffer, lineEnd + 1) };
}

function roundTicks(low, high, most) {
  const least = (high - low) / most, unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 5, 10].find(factor => factor * unit >= least);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) ticks.push(Number((n * step).toPrecision(12)));
  return ticks;
}

// Panels are added from the top down; `y` is where the next one begins.
class LocusDrawing {
  constructor(figure, shared, locus, onChoose) {
    Object.assign(this, { shared, locus, onChoose, y: 0 });
    this.pointer = figure.querySelector(".pointer");
    const holder = figure.querySelector(".drawing");
    holder.replaceChildren();
    this.svg = append(holder, "svg", { role: "img", "aria-label": locus.title, fill: INK });
    this.nColumns = locus.measured.length;
    this.heights = locus.blocks.map(([, samples], n) =>
      Math.max(28, Math.min(TALLEST_ROW * samples.length, BLOCK_HEIGHTS[n])));
    this.named = locus.blocks.map(([, samples], n) => NAMED_ROW * samples.length <= this.heights[n]);
    this.right = WIDTH - (this.named.includes(true) ? NAMES : RIGHT);
  }

  draw() {
    this.key();
    this.profile();
    this.events();
    this.samples();
    this.genes();
    this.bandsAndAxis();
    this.svg.setAttribute("viewBox", `0 0 ${WIDTH} ${this.y}`);
  }

  x(position) {
    const { start, end } = this.locus;
    return LEFT + (this.right - LEFT) * Math.min(Math.max((position - start) / (end - start), 0), 1);
  }

  columnX(column) {
    return LEFT + ((this.right - LEFT) * column) / this.nColumns;
  }

  text(x, y, text, look = {}) {
    const centred = { "text-anchor": "middle", "dominant-baseline": "central", "pointer-events": "none" };
    return append(this.svg, "text", { x, y, ...centred, ...look }, text);
  }

  line(d, look = {}) {
    append(this.svg, "path", { d, stroke: INK, fill: "none", "stroke-width": 0.8, "pointer-events": "none", ...look });
  }

  bar(name, start, end, y, height, look) {
    const width = Math.max(this.x(end) - this.x(start), 2);
    const bar = append(this.svg, "rect", { x: this.x(start), y, width, height, ...look });
    append(bar, "title", {}, `${name} ${this.locus.chrom}:${formatted(start, "count")}-${formatted(end, "count")}`);
    return bar;
  }

  sideLabel(label, height) {
    const lines = label.split(/ (?=\S+$)/);
    lines.forEach((line, n) =>
      this.text(LEFT - 6, this.y + height / 2 + 13 * (n - (lines.length - 1) / 2), line, { "text-anchor": "end" }));
  }

  borders(height) {
    const [, start, end] = this.locus.event;
    for (const border of [start, end]) this.line(`M${this.x(border)},${this.y}v${height}`, { "stroke-dasharray": "5 4" });
  }

  // Steps of the log2 ratio as a picture with a pixel for each.
  heat(steps, nColumns, box) {
    const canvas = Object.assign(document.createElement("canvas"), { width: nColumns, height: steps.length / nColumns });
    const context = canvas.getContext("2d");
    steps.forEach((step, cell) => {
      context.fillStyle = this.shared.palette[step + 128];
      context.fillRect(cell % nColumns, Math.floor(cell / nColumns), 1, 1);
    });
    const image = append(this.svg, "image", { ...box, href: canvas.toDataURL(), preserveAspectRatio: "none" });
    append(this.svg, "rect", { ...box, fill: "none", stroke: "#a6a6a6", "stroke-width": 0.6 });
    return image;
  }

  key() {
    const { fullColour, step, colours } = this.shared;
    const most = Math.round(fullColour / step), middle = this.right - 75;
    const steps = Array.from({ length: 2 * most + 1 }, (_, n) => n - most);
    this.heat(steps, steps.length, { x: middle - 75, y: 2, width: 150, height: 9 });
    for (const tick of [-1, 0, 1]) this.text(middle + (75 * tick) / fullColour, 19, tick);
    this.text(middle - 82, 7, "log2 ratio", { "text-anchor": "end" });
    if (this.locus.peak) {
      append(this.svg, "rect", { x: LEFT, y: 5, width: 18, height: 4, fill: colours.peak });
      this.text(LEFT + 24, 7, `${this.locus.peak_label}     ▼ summit`, { "text-anchor": "start" });
    }
    this.y += 32;
  }

  profile() {
    const { profile, measured, peak, peak_label } = this.locus, { colours } = this.shared;
    const [high, low] = [Math.max(...profile[0]), Math.min(...profile[1])];
    const room = 0.07 * Math.max(high - low, 0.1);
    const y = value => this.y + (PROFILE_HEIGHT * (high + room - value)) / (high - low + 2 * room);
    if (peak) {
      this.bar(peak_label, peak[0], peak[1], this.y, PROFILE_HEIGHT, { fill: colours.peak, opacity: 0.2 });
      this.bar(peak_label, peak[0], peak[1], this.y, 4, { fill: colours.peak });
      append(this.svg, "path", { d: `M${this.x(peak[2])},${this.y + 1}l-4,-7h8z` });
    }
    [colours.gain, colours.loss].forEach((fill, side) => {
      const steps = profile[side].map((value, column) => `V${y(value)}H${this.columnX(column + 1)}`);
      append(this.svg, "path", { d: `M${LEFT},${y(0)}${steps.join("")}V${y(0)}z`, fill });
    });
    const ticks = measured.map((any, column) => (any ? `M${this.columnX(column + 0.5)},${this.y + PROFILE_HEIGHT}v-3` : ""));
    this.line(`M${LEFT},${this.y}v${PROFILE_HEIGHT}${ticks.join("")}`);
    for (const tick of roundTicks(low - room, high + room, 6)) {
      this.line(`M${LEFT},${y(tick)}h-4`);
      this.text(LEFT - 7, y(tick), tick, { "text-anchor": "end" });
    }
    ["Mean loss and", "gain (log2)"].forEach((words, n) =>
      this.text(0, 0, words, { transform: `translate(${20 + 13 * n},${this.y + PROFILE_HEIGHT / 2}) rotate(-90)` }));
    this.borders(PROFILE_HEIGHT);
    this.y += PROFILE_HEIGHT + 6;
  }

  // Calls `drawMark` for each mark with the top of its lane.
  lanes(marks, label, laneHeight, drawMark) {
    if (!marks.length) return;
    const height = laneHeight * (1 + Math.max(...marks.map(mark => mark[4])));
    this.sideLabel(label, height);
    for (const [name, start, end, kind, lane, nameAt] of marks) {
      drawMark({ name, start, end, kind, nameAt }, this.y + lane * laneHeight);
    }
    this.y += height + 4;
  }

  events() {
    this.lanes(this.locus.events, "Events", EVENT_LANE, ({ name, start, end, kind, nameAt }, y) => {
      const chosen = name === this.locus.event[0];
      const look = { fill: this.shared.colours[kind], opacity: chosen ? 1 : 0.35, "data-event": name };
      this.bar(name, start, end, y, EVENT_LANE - 2, look).addEventListener("click", () => this.onChoose(name));
      if (nameAt !== null) this.text(this.x(nameAt), y + EVENT_LANE / 2 - 1, name, { fill: chosen ? "#fff" : INK });
    });
  }

  samples() {
    let first = 0;
    this.locus.blocks.forEach(([label, samples], n) => {
      const height = this.heights[n], names = samples.map(sample => this.shared.samples[sample]);
      const steps = this.locus.values.subarray(first, (first += samples.length * this.nColumns));
      const image = this.heat(steps, this.nColumns, { x: LEFT, y: this.y, width: this.right - LEFT, height, class: "samples" });
      image.addEventListener("mousemove", event => {
        const box = image.getBoundingClientRect();
        const cell = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
        const row = cell((event.clientY - box.top) / box.height, names.length);
        const step = steps[row * this.nColumns + cell((event.clientX - box.left) / box.width, this.nColumns)];
        const value = step === -128 ? "not measured" : `log2 ratio about ${(step * this.shared.step).toFixed(2)}`;
        this.pointer.textContent = `${names[row]}: ${value}`;
      });
      (this.named[n] ? names : []).forEach((name, row) => {
        const short = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
        this.text(this.right + 5, this.y + (height * (row + 0.5)) / names.length, short, { "text-anchor": "start" });
      });
      this.sideLabel(label, height);
      this.borders(height);
      this.y += height + 6;
    });
  }

  genes() {
    this.lanes(this.locus.genes, this.locus.genes_label, GENE_LANE, ({ name, start, end, kind, nameAt }, y) => {
      const [fill, weight] = kind === "peak" ? [INK, "bold"] : [GREY, "normal"];
      this.bar(name, start, end, y + 2, 4, { fill });
      this.text(this.x(nameAt), y + 14, name, { fill, "font-weight": weight, "font-style": "italic" });
    });
  }

  bandsAndAxis() {
    let count = 0;
    this.lanes(this.locus.bands, "Bands", EVENT_LANE, ({ name, start, end, nameAt }, y) => {
      this.bar(name, start, end, y, EVENT_LANE, { fill: count++ % 2 ? "#c8c8c8" : "#e4e4e4" });
      if (nameAt !== null) this.text(this.x(nameAt), y + EVENT_LANE / 2, name);
    });
    const { start, end, chrom } = this.locus;
    this.line(`M${LEFT},${this.y}H${this.right}`);
    for (const tick of roundTicks(start / 1e6, end / 1e6, 10)) {
      this.line(`M${this.x(tick * 1e6)},${this.y}v4`);
      this.text(this.x(tick * 1e6), this.y + 12, tick);
    }
    this.text((LEFT + this.right) / 2, this.y + 28, `Position on chromosome ${chrom.replace(/^chr/, "")} (Mb)`);
    this.y += 38;
  }
}
