function startLoci(section, rows, shared) {
  const figure = section.querySelector("#locus");
  const table = new Table(section, rows, choose);

  async function choose(name) {
    await show(name);
    figure.querySelector(".drawing").scrollIntoView({ block: "nearest" });
  }

  async function show(name) {
    table.mark(name);
    const locus = await unpack(shared.packed[name]);
    if (table.chosen !== name) return; // a later click came first
    const others = locus.n_peak_genes - locus.peak_genes.length;
    const genes = locus.peak_genes.join(", ") + (others ? ` and ${others} more` : "");
    figure.querySelector("h3").textContent = locus.title;
    figure.querySelector(".facts").textContent = locus.facts;
    figure.querySelector(".peak-genes").textContent = genes && `Genes in the peak interval, by rank: ${genes}`;
    new LocusDrawing(figure, shared, locus, choose).draw();
  }

  show(shared.first);
}

for (const section of document.querySelectorAll("section")) {
  const [rows, loci] = ["table", "loci"].map(kind => JSON.parse(section.querySelector(`script.${kind}`)?.text ?? "null"));
  if (loci) startLoci(section, rows, loci);
  else if (rows) new Table(section, rows);
}
