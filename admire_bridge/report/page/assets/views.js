// The views of a copy-number report: the overview, a target, an event, a place and a sample.

const STRONGEST_LISTED = 14;
const STRONGEST_ON_A_TELEPHONE = 6;
const PLURALS = { gain: "gains", loss: "losses" };

const asTruth = holds => (holds ? "True" : "False");
const factsOf = (rows, row, names) =>
  names.map(name => [rows.byName.get(name)?.title, rows.shownAs(name, row)]);

function overviewView(analysis) {
  const { targets, genome, data } = analysis;
  const directions = [...new Set(targets.map(own => own.direction))].sort();
  const sides = [0, 1].map(side =>
    data.profile.subarray((side * data.profile.length) / 2, ((side + 1) * data.profile.length) / 2),
  );
  const picture = figure(
    "genome",
    "Mean gain (up) and loss (down) over the patients. Click a gene, or any place. A target is named by its likeliest gene; + counts its other candidates, and † marks a flag, such as a fragile site.",
    width =>
      drawGenome(width, genome, sides, targets, { height: 220, label: data.settings.words.mean }),
  );
  const lists = make(
    "div",
    { class: "strongest" },
    directions.map(direction => strongestList(targets, direction, data.settings.words[direction])),
  );
  return {
    content: [
      make("p", { class: "summary" }, data.summary),
      targets.length ? make("div", { class: "beside overview" }, lists, picture) : picture,
    ],
  };
}

function strongestList(targets, direction, word) {
  const own = targets.filter(target => target.direction === direction);
  const shown = own.slice(0, innerWidth < 600 ? STRONGEST_ON_A_TELEPHONE : STRONGEST_LISTED);
  const row = (tag, cells) =>
    make(
      "tr",
      {},
      cells.map((cell, at) => make(tag, { class: at ? undefined : "text" }, cell)),
    );
  const cellsOf = target => [
    [
      link(target.target, target.label, target.flag && make("span", { title: target.flag }, " †")),
      target.n_genes > 1 &&
        make("small", { title: target.ranked.slice(1, 20).join(", ") }, ` +${target.n_genes - 1}`),
    ],
    share(target.frequency),
    chance(target.q_value),
  ];
  const body = make(
    "tbody",
    { onclick: followRow },
    shown.map(target => row("td", cellsOf(target))),
  );
  const table = make(
    "table",
    {},
    make("thead", {}, row("th", ["Gene", "Patients", "q-value"])),
    body,
  );
  oneStop(table)();
  const rest = note(
    make("a", { href: "#/targets" }, `${count(shown.length)} of ${count(own.length)}: all targets`),
  );
  return make(
    "div",
    {},
    make("h3", { class: direction }, `Strongest ${PLURALS[word] ?? word}`),
    table,
    rest,
  );
}

function targetView(analysis, row) {
  const { targetRows, data } = analysis;
  const target = analysis.targets[row];
  const carried = Array.from(analysis.statesAt("sample", row), state => state & CHANGED);
  const points = (isFor, title) => {
    const own = data.evidence[row].filter(point => point[0] === isFor);
    return [
      make("h3", {}, title),
      own.length
        ? make(
            "ul",
            {},
            own.map(([, text]) => make("li", {}, text)),
          )
        : note("Nothing stands out."),
    ];
  };
  const further = targetRows.shown.filter(
    name => !["target", "gene", "genes", "direction", "band"].includes(name),
  );
  const mentions = [...analysis.tables.values()]
    .filter(own => own !== targetRows)
    .map(own => {
      const columns = own.columns.filter(({ name }) => name.includes("target"));
      return titledTable(
        analysis,
        own.title || own.file,
        own,
        own.all.filter(at => columns.some(({ cells }) => cells[at] === target.target)),
        10,
      );
    });
  return {
    title: target.title,
    subtitle: [target.gene && target.band, target.target].filter(Boolean).join(" · "),
    content: [
      facts([
        ...factsOf(targetRows, row, further),
        ["Interval", placeName(target)],
        ["Event", target.event && link(target.event, target.event)],
      ]),
      make(
        "div",
        { class: "beside locus" },
        locusFigure(analysis, { ...target, name: target.target, carried }),
        make(
          "div",
          {},
          make("div", { class: "evidence" }, points(true, "For it"), points(false, "Against it")),
          rankedGenes(analysis, target),
        ),
      ),
      titledTable(analysis, "Its patients", patientsOf(analysis, row)),
      mentions,
    ],
  };
}

function rankedGenes(analysis, { target, ranked, n_genes }) {
  const columns = [
    ["rank", "Rank", "count", ranked.map((_, at) => at + 1)],
    ["gene", "Gene", "text", ranked],
  ];
  const text = `Together they hold the selected gene with ${Math.round(100 * analysis.settings.confidence)}% confidence, as far as copy numbers can tell.`;
  const cut = n_genes > ranked.length ? ` These are the first of ${count(n_genes)}.` : "";
  return (
    ranked.length && [
      make("h3", {}, "Its genes, the likeliest first"),
      note(text + cut),
      new Table(Rows.of(`${target}_genes.tsv`, columns), analysis, { first: 8 }).element,
    ]
  );
}

function patientsOf(analysis, row) {
  const { cohort, data } = analysis;
  const states = analysis.statesAt("patient", row);
  const log2 = patient => data.patientThousandths[row * states.length + patient] / 1000;
  const patients = range(states.length)
    .filter(own => states[own] & CHANGED)
    .sort((a, b) => Math.abs(log2(b)) - Math.abs(log2(a)));
  return Rows.of(`${analysis.targets[row].target}_patients.tsv`, [
    ["patient", "Patient", "text", patients.map(own => cohort.patients[own])],
    ["log2_ratio", data.settings.words.value, "number", patients.map(log2)],
    ["focal", "Focal", "truth", patients.map(own => asTruth(states[own] & FOCAL))],
    ["high_level", "High level", "truth", patients.map(own => asTruth(states[own] & HIGH))],
    [
      "samples",
      "Samples",
      "text",
      patients.map(own => cohort.samplesOf[own].map(sample => cohort.samples[sample]).join(", ")),
    ],
  ]);
}

function eventView(analysis, row) {
  const { eventRows, targetRows } = analysis;
  const event = eventRows.record(row);
  const ranked = event.extent === "focal" ? genesIn(event.genes).slice(0, GENE_LANES) : [];
  return {
    title: event.event,
    subtitle: [`${event.extent} ${event.direction}`, event.band].filter(Boolean).join(" · "),
    content: [
      facts([
        ...factsOf(eventRows, row, ["q_value", "n_samples", "amplitude", "stability", "flag"]),
        ["Place", placeName(event)],
        ["Within", event.parent && link(event.parent, event.parent)],
      ]),
      locusFigure(analysis, { ...event, name: event.event, ranked }),
      titledTable(analysis, "Targets in it", targetRows, targetRows.overlapping(event)),
      titledTable(
        analysis,
        "Events nested in it",
        eventRows,
        eventRows.all.filter(own => eventRows.cells("parent")[own] === event.event),
      ),
    ],
  };
}

// A gene, a band or a position.
function placeView(analysis, place) {
  const { cohort, genome, targets, targetRows, eventRows, settings } = analysis;
  const name = place.name ?? placeName(place);
  const levels = [...cohort.levels(place)]
    .filter(([, level]) => !Number.isNaN(level))
    .sort((a, b) => b[1] - a[1]);
  const beyond = sign => levels.filter(([, level]) => sign * level > settings.carrierLog2).length;
  const inSamples = number =>
    levels.length && `${count(number)} (${share(number / levels.length)})`;
  const values = Rows.of(`${name}_values.tsv`, [
    ["sample", "Sample", "text", levels.map(([sample]) => cohort.samples[sample])],
    ["log2_ratio", settings.words.value, "number", levels.map(([, level]) => level)],
  ]);
  const near = targetRows.overlapping({
    ...place,
    start: place.start - settings.leastMargin,
    end: place.end + settings.leastMargin,
  });
  const rows = targetRows.all.filter(
    row => near.includes(row) || targets[row].ranked.includes(name),
  );
  const artefacts = analysis.tables.get("artefacts.tsv");
  const direction = beyond(-1) > beyond(1) ? "loss" : "gain";
  return {
    title: name,
    subtitle:
      place.name &&
      [place.markers && genome.within("bands", place)[0]?.name, placeName(place)]
        .filter(Boolean)
        .join(" · "),
    content: [
      place.markers && make("p", { class: "standing" }, standingOf(name, targets)),
      facts([
        ["Samples measured", count(levels.length)],
        [`${settings.words.value} above ${settings.carrierLog2}`, inSamples(beyond(1))],
        [`${settings.words.value} below -${settings.carrierLog2}`, inSamples(beyond(-1))],
      ]),
      cohort.limits && note(cohort.limits),
      make(
        "div",
        { class: "beside locus" },
        locusFigure(analysis, { ...place, name, direction, ranked: place.markers ? [name] : [] }),
        make(
          "div",
          {},
          titledTable(analysis, "Each sample's value", values) ||
            note("No sample is measured here."),
        ),
      ),
      titledTable(analysis, "Targets here and nearby", targetRows, rows),
      titledTable(analysis, "Events here", eventRows, eventRows.overlapping(place)),
      titledTable(analysis, "Set aside here", artefacts, artefacts.overlapping(place)),
    ],
  };
}

function standingOf(gene, targets) {
  const own = targets.filter(target => target.ranked.includes(gene));
  const standing = target => [
    target.n_genes > 1
      ? `It ranks ${target.ranked.indexOf(gene) + 1} of the ${count(target.n_genes)} genes of the target `
      : "It is the only gene of the target ",
    link(target.target, target.title),
    ". ",
  ];
  return own.length ? own.map(standing) : "It is among the genes of no target.";
}

function sampleView(analysis, sample) {
  const { cohort, genome, targets } = analysis;
  const [name, samples] = [cohort.samples[sample], analysis.tables.get("samples.tsv")];
  const state = target => analysis.statesAt("sample", target.row)[sample];
  const carried = targets.filter(target => state(target) & CHANGED);
  const draw = width => {
    const values = cohort.track(0, genome.length, 2 * Math.round(width))(sample);
    const sides = [Math.max, Math.min].map(side => values.map(value => side(value, 0)));
    return drawGenome(
      width,
      genome,
      sides,
      carried.filter(target => state(target) & (FOCAL | HIGH)),
      { height: 170, label: analysis.settings.words.value },
    );
  };
  const others = cohort.samplesOf[cohort.patientOf[sample]]
    .filter(own => own !== sample)
    .map(own => cohort.samples[own]);
  const table = Rows.of(`${name}_targets.tsv`, [
    ...["target", "gene", "direction", "band"].map(own => [
      own,
      analysis.targetRows.byName.get(own).title,
      "text",
      carried.map(target => target[own]),
    ]),
    ["focal", "Focal", "truth", carried.map(target => asTruth(state(target) & FOCAL))],
    ["high_level", "High level", "truth", carried.map(target => asTruth(state(target) & HIGH))],
  ]);
  return {
    title: name,
    subtitle: "sample",
    content: [
      facts([
        ...factsOf(samples, sample, [...samples.byName.keys()].slice(1)),
        ["Same patient", others.length && listed(others.map(own => link(`sample=${own}`, own)))],
      ]),
      cohort.rowOf.has(sample)
        ? figure(
            `sample_${name}`,
            "This sample's copy number. The labels are the strongest targets that it has focally or at high level.",
            draw,
          )
        : note(`Its profile is not on this page. ${cohort.limits}`),
      titledTable(analysis, "Its targets", table) || note("It carries no target."),
    ],
  };
}
