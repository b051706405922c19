// The names of a copy-number report, and the view that each one opens.

const genesIn = listed => listed.split(",").filter(name => name && name !== "...");

class Analysis {
  kinds = "gene, band, position or sample";

  constructor(data, tables) {
    Object.assign(this, { data, tables, settings: data.settings, genome: new Genome(data) });
    this.cohort = new Cohort(data.cohort, this.genome);
    [this.targetRows, this.eventRows] = [tables.get("targets.tsv"), tables.get("events.tsv")];
    this.targets = this.targetRows.all.map(row => {
      const own = this.targetRows.record(row);
      const label = own.gene || own.band || own.target;
      return {
        ...own,
        row,
        label,
        title: `${label} ${this.settings.words[own.direction]}`,
        ranked: genesIn(own.genes),
      };
    });
    this.targetNumber = nameFinder(this.targetRows.cells("target"));
    this.eventNumber = nameFinder(this.eventRows.cells("event"));
  }

  // Of each "sample" or each "patient", at the target in a row.
  statesAt(unit, row) {
    const { length } = this.cohort[`${unit}s`];
    return this.data[`${unit}States`].subarray(row * length, (row + 1) * length);
  }

  // In a search, a bare number is no chromosome.
  placeOf(name) {
    return (
      this.genome.gene(name) ??
      this.genome.band(name) ??
      (/^chr|:/i.test(name) ? this.genome.position(name) : undefined)
    );
  }

  // What a cell of a table shows in place of its text: a target's gene, unless its row shows that.
  labelOf(column, cell, table) {
    return column.includes("target") && !table.shown.includes("gene")
      ? this.targets[this.targetNumber(cell)]?.title
      : undefined;
  }

  // Where a cell of a table leads. A band leads to its row's own place.
  addressOf(column, cell, record) {
    if (["gene", "sample", "patient"].includes(column)) return `${column}=${cell}`;
    if (["band", "arm"].includes(column))
      return record.chrom ? placeAddress(record) : this.genome.band(cell) && cell;
    return (
      /target|event|parent/.test(column) &&
      (this.targetNumber(cell) ?? this.eventNumber(cell)) !== undefined &&
      cell
    );
  }

  overview() {
    return overviewView(this);
  }

  // An address is a name, which can say its kind, as in sample=17.
  view(address) {
    const { genome, cohort } = this;
    const kinds = {
      target: [this.targetNumber, targetView],
      event: [this.eventNumber, eventView],
      gene: [name => genome.gene(name), placeView],
      sample: [cohort.sampleNumber, sampleView],
      patient: [name => cohort.samplesOf[cohort.patientNumber(name)]?.[0], sampleView],
      place: [name => genome.band(name) ?? genome.position(name), placeView],
    };
    for (const [kind, [find, view]] of Object.entries(kinds)) {
      const found = find(address.startsWith(`${kind}=`) ? address.slice(kind.length + 1) : address);
      if (found !== undefined) return view(this, found);
    }
    return undefined;
  }

  similar(part) {
    return [...this.data.genes.name, ...this.cohort.samples].filter(name =>
      name.toLowerCase().includes(part),
    );
  }
}
