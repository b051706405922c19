// The genome and the samples' copy numbers, as page_cohort.py packed them.
// A place is { chrom, start, end }, in bases, 1-based and closed.

const [CHANGED, FOCAL, HIGH, MISSING] = [1, 2, 4, 8];
const UNITS = { "": 1, k: 1e3, m: 1e6 };
const bare = chrom => chrom.toLowerCase().replace(/^chr/, "");
const placeName = ({ chrom, start, end }) =>
  `chr${chrom.replace(/^chr/, "")}:${count(start)}${end > start ? `-${count(end)}` : ""}`;
const placeAddress = place => placeName(place).replaceAll(",", "");

// Finds a name as it is written, or else in any letter case.
function nameFinder(names) {
  const places = new Map(
    [...names.entries()].reverse().map(([place, name]) => [name.toLowerCase(), place]),
  );
  return name => (names.includes(name) ? names.indexOf(name) : places.get(name.toLowerCase()));
}

class Genome {
  constructor({ cohort: { chromosomes, lengths }, genes, bands }) {
    const starts = summed([0, ...lengths]);
    this.chromosomes = new Map(
      chromosomes.map((chrom, at) => [chrom, { chrom, origin: starts[at], length: lengths[at] }]),
    );
    this.length = starts.at(-1);
    const placed = (own, at) => ({
      name: own.name[at],
      chrom: chromosomes[own.chromosome[at]],
      start: own.start[at],
      end: own.start[at] + own.length[at],
    });
    this.bands = bands.name.map((_, at) => placed(bands, at));
    this.genes = genes.name.map((_, at) => ({
      ...placed(genes, at),
      coding: genes.coding[at],
      markers: [genes.first[at], genes.first[at] + genes.markers[at]],
    }));
    this.geneNumber = nameFinder(genes.name);
  }

  // With the chromosomes end to end.
  along(chrom, position) {
    return this.chromosomes.get(chrom).origin + position;
  }

  placeAlong(distance) {
    const own = [...this.chromosomes.values()].find(
      ({ origin, length }) => distance >= origin && distance < origin + length,
    );
    const position = own && Math.round(distance - own.origin) + 1;
    return own && { chrom: own.chrom, start: position, end: position };
  }

  within(kind, { chrom, start, end }) {
    return this[kind].filter(own => own.chrom === chrom && own.start <= end && own.end >= start);
  }

  gene(name) {
    return this.genes[this.geneNumber(name)];
  }

  // Like 11q13.3, or 11q13 and 11q for all the bands that begin so.
  band(name) {
    const own = /^\w+[pq][\d.a-h]*$/i.test(name)
      ? this.bands.filter(band => bare(band.name).startsWith(bare(name)))
      : [];
    return own.length
      ? { name, chrom: own[0].chrom, start: own[0].start, end: own.at(-1).end }
      : undefined;
  }

  // Like chr11, 11:69,455,873 or chr11:69.4Mb-70Mb.
  position(text) {
    const parts = /^(.+?)(?::(\d+\.?\d*)([km]?)b?(?:[-–](\d+\.?\d*)([km]?)b?)?)?$/.exec(
      text.toLowerCase().replace(/[,\s]/g, ""),
    );
    const own =
      parts && [...this.chromosomes.values()].find(({ chrom }) => bare(chrom) === bare(parts[1]));
    if (!own) return undefined;
    const [, , first, firstUnit, last = first, lastUnit = firstUnit] = parts;
    const ends = first
      ? [first * UNITS[firstUnit || lastUnit], last * UNITS[lastUnit]]
      : [1, own.length];
    const [start, end] = extent(ends.map(Math.round));
    return start > own.length
      ? undefined
      : { chrom: own.chrom, start: Math.max(start, 1), end: clamp(end, 1, own.length) };
  }
}

class Cohort {
  constructor(packed, genome) {
    Object.assign(this, packed, {
      genome,
      held: [...packed.held],
      stops: packed.stops.map(knot => packed.knots[knot]),
    });
    this.rowOf = new Map(this.held.map((sample, row) => [sample, row]));
    this.sampleNumber = nameFinder(this.samples);
    this.patientNumber = nameFinder(this.patients);
    this.samplesOf = this.patients.map(() => []);
    this.patientOf.forEach((patient, sample) => this.samplesOf[patient].push(sample));
  }

  // What the page lacks of the cohort, in words.
  get limits() {
    const few = this.held.length < this.samples.length;
    return [
      few
        ? `This page holds the profiles of ${someOf(this.held.length, this.samples.length, "sample")}, evenly chosen.`
        : "",
      this.isBinned ? "The probes are averaged over bins, so the values are approximate." : "",
      few || this.isBinned ? "gene_values.tsv has every sample's own values." : "",
    ]
      .join(" ")
      .trim();
  }

  // How many markers lie before a distance along the genome. Between knots, that is estimated.
  markerAt(distance) {
    const { knots, places } = this;
    const next = firstAbove(places, distance);
    if (next === 0 || next === places.length) return knots[Math.max(next - 1, 0)];
    return scale(places[next - 1], places[next], knots[next - 1], knots[next])(distance);
  }

  // Over the measured ones of the markers first to stop, or NaN.
  mean(sample, first, stop) {
    const row = this.rowOf.get(sample);
    let [sum, weight] = [0, 0];
    for (
      let run = firstAbove(this.stops, first, this.offsets[row], this.offsets[row + 1]);
      first < stop;
      run++
    ) {
      const end = Math.min(this.stops[run], stop);
      if (!Number.isNaN(this.values[run])) {
        sum += this.values[run] * (end - first);
        weight += end - first;
      }
      first = end;
    }
    return sum / weight;
  }

  // Of each held sample, rounded as in gene_values.tsv.
  levels({ chrom, start, end, markers }) {
    markers ??= [start - 1, end].map(position => this.markerAt(this.genome.along(chrom, position)));
    return new Map(
      this.held.map(sample => [sample, roundedToEven(1000 * this.mean(sample, ...markers)) / 1000]),
    );
  }

  // A function from a sample to its means in `columns` even steps along the genome.
  track(from, to, columns) {
    const cuts = range(columns + 1)
      .map(scale(0, columns, from, to))
      .map(distance => this.markerAt(distance));
    return sample =>
      Float32Array.from({ length: columns }, (_, at) => this.mean(sample, cuts[at], cuts[at + 1]));
  }
}

function roundedToEven(number) {
  return Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) + 0 : Math.round(number) + 0;
}
