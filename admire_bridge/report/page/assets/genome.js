// The genome-wide pictures: of the cohort with its targets, and of one sample.

const GENOME_LEFT = 48;
const LABEL_GAP = 13;
const LONGEST_LABEL = 12;
// A click on the profile opens this much of the genome, in pixels to each side.
const CLICKED_PIXELS = 2;

// `sides` are the values above and below zero. `targets` are labelled, as far as there is room.
function drawGenome(width, genome, sides, targets, { height, label }) {
  const drawing = new Drawing(width);
  const x = scale(0, genome.length, GENOME_LEFT, width - 6);
  const most = Math.floor((x.to - x.from) / (1.7 * LABEL_GAP));
  const [upper, lower] = [false, true].map(isLoss =>
    targets.filter(own => (own.direction === "loss") === isLoss).slice(0, most),
  );
  const top = labelHeight(upper);
  const y = scaleAround([...sides.flatMap(side => extent(side)), -0.05, 0.05], top + height, top);
  drawChromosomes(drawing, genome, x, y);
  drawing.stairs(x, y, sides[0], COLOURS.gain);
  drawing.stairs(x, y, sides[1], COLOURS.loss);
  drawing.yAxis(y, x.from, label);
  const placeOf = target => x(genome.along(target.chrom, target.summit));
  drawLabels(drawing, x, upper, placeOf, y.to, -1);
  drawLabels(drawing, x, lower, placeOf, y.from + 16, 1);
  return drawing.finished(y.from + 16 + labelHeight(lower), (across, down) => {
    const place = genome.placeAlong(x.valueAt(across));
    if (!place || down < y.to || down > y.from) return undefined;
    const side = targets.filter(own => (own.direction === "loss") === down > y(0));
    const target = side.find(own => Math.abs(placeOf(own) - across) <= CLICKED_PIXELS);
    if (target)
      return { text: `${target.title}, q = ${chance(target.q_value)}`, address: target.target };
    const reach = Math.round(x.valueAt(x.from + CLICKED_PIXELS));
    const text = genome.within("bands", place)[0]?.name ?? placeName(place);
    return {
      text,
      address: placeAddress({
        ...place,
        start: Math.max(place.start - reach, 1),
        end: place.end + reach,
      }),
    };
  });
}

const labelText = target => target.label.slice(0, LONGEST_LABEL) + (target.flag ? " †" : "");
const labelHeight = targets => Math.max(6, ...targets.map(own => 22 + 7.4 * labelText(own).length));

function drawChromosomes(drawing, genome, x, y) {
  let freeFrom = 0;
  [...genome.chromosomes.values()].forEach(({ chrom, origin, length }, number) => {
    if (number % 2) drawing.box(x(origin), x(origin + length), y.to, y.from - y.to, STRIPE);
    const [name, middle] = [chrom.replace(/^chr/, ""), x(origin + length / 2)];
    const half = (LETTER * name.length + 2) / 2;
    if (middle - half < freeFrom) return;
    drawing.text(middle, y.from + 8, name, { fill: SOFT, "font-size": 10 });
    freeFrom = middle + half;
  });
}

// From the height `edge`, upwards if the sign is negative.
function drawLabels(drawing, x, targets, placeOf, edge, sign) {
  const inOrder = [...targets].sort((a, b) => placeOf(a) - placeOf(b));
  const moved = spread(inOrder.map(placeOf), x.from + LABEL_GAP / 2, x.to - LABEL_GAP / 2);
  inOrder.forEach((target, at) => {
    const [from, to, stroke] = [placeOf(target), moved[at], COLOURS[target.direction]];
    drawing.line(
      [
        [from, 0],
        [from, 3],
        [to, 12],
        [to, 15],
      ].map(([across, out]) => [across, edge + sign * out]),
      { stroke },
    );
    const look = {
      turned: -90,
      anchor: sign < 0 ? "start" : "end",
      "font-style": target.gene ? "italic" : undefined,
    };
    drawing.text(to, edge + sign * 18, labelText(target), { ...look, address: target.target });
  });
}

// Rising places, moved until they are LABEL_GAP apart.
function spread(places, low, high) {
  const closed = places.map((place, at) => place - at * LABEL_GAP);
  return closed.map((_, at) => {
    const middle = (Math.max(...closed.slice(0, at + 1)) + Math.min(...closed.slice(at))) / 2;
    return clamp(middle, low, high - (places.length - 1) * LABEL_GAP) + at * LABEL_GAP;
  });
}
