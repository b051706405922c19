"""The report on copy number against expression."""

from functools import partial

import pandas as pd

from admire_bridge.dosage.findings import (
    DOSAGE,
    EVENTS,
    LEFT_OUT,
    POINTS,
    POINTS_GENES,
    SAMPLES,
    TARGETS,
    DosageFindings,
)
from admire_bridge.report.genes.dosage import TOP_GENES, axis_labels, dosage_chart
from admire_bridge.report.genes.points import MOST_BYTES, SCRIPTS, as_bytes
from admire_bridge.report.page.parts import Picture, Report, Section, Table, further_tables

LEADERS_NAMED = 10
LEADING = ("gene", "target", "event", "slope", "correlation", "q_value", "responsive", "in_peak")
HIDDEN = (
    *("rank", "peak_rank", "score", "chrom", "start", "end", "entrez", "ensembl", "matrix_row"),
    *("slope_error", "events"),
)


def dosage_report(result: DosageFindings) -> Report:
    genes = result.genes
    # So that a search for an event finds all its genes.
    events = result.to_frame().groupby("gene")["event"].agg(",".join)
    rows = genes.assign(events=genes["gene"].map(events))
    plots = _plots(result, genes) if len(genes) else []
    left_out = "Samples and genes that were not matched or not tested, and why."
    sections = [
        Section(
            "genes", "", [Table(DOSAGE, rows, hidden=HIDDEN, leading=LEADING, sort_by="p_value")]
        ),
        Section("targets", "Targets", _targets(result)),
        Section("plots", "Plots", plots),
        Section("events", "Events", [Table(EVENTS, result.events)]),
        Section("left-out", "Left out", [Table(LEFT_OUT, result.left_out, left_out)]),
        *further_tables(result, (TARGETS, DOSAGE, EVENTS, LEFT_OUT, SAMPLES)),
    ]
    return Report(
        "Copy number against expression",
        f"{result.record['test']['patients']:,} patients",
        [section for section in sections if section.blocks],
        plots,
        SCRIPTS,
        partial(_data, result, genes),
    )


def _targets(result: DosageFindings) -> list[Table]:
    text = (
        "Each target's expressed genes, ranked on copy number and expression together. The weight "
        "is a gene's share of its target's evidence, and no calibrated probability."
    )
    return [Table(TARGETS, result.targets, text)] if len(result.targets) else []


def _plots(result: DosageFindings, genes: pd.DataFrame) -> list[Picture]:
    strongest, table = genes.iloc[0], result.to_frame()
    beside = table[table["event"] == strongest["event"]]
    captions = {
        "top_genes": f"The strongest genes ({', '.join(genes['gene'].head(TOP_GENES))}): "
        "expression against copy number, with a point for each patient.",
        "event": f"{strongest['event']} holds the strongest gene, {strongest['gene']}. Of its "
        f"{len(beside):,} tested genes, {beside['responsive'].sum():,} respond.",
    }
    return [
        Picture(name, partial(dosage_chart, result, name), caption)
        for name, caption in captions.items()
    ]


def _data(result: DosageFindings, genes: pd.DataFrame) -> dict[str, object]:
    options = result.record["options"]
    summary = [
        f"Of {len(genes):,} genes tested, {genes['responsive'].sum():,} are expressed more where "
        f"they have more copies, at FDR {options['fdr']:g}.",
        "This is evidence, not proof, that a gene drives its change: passengers can follow "
        "dosage too.",
    ]
    if len(genes) and not (options["adjust"] or result.record["test"].get("factors")):
        summary.append("No covariate was adjusted for, so purity can pass for a response.")
    leaders = result.targets.query("rank == 1 and responsive")["gene"].head(LEADERS_NAMED)
    return {
        "file": DOSAGE,
        "summary": summary,
        "leaders": leaders.tolist(),
        "effect": {
            "column": "correlation",
            "label": "Correlation with copy number",
            "ways": ["rise with their copy number", "fall"],
        },
        "fdr": options["fdr"],
        "points": _points(result, genes) if len(genes) else None,
    }


def _points(result: DosageFindings, genes: pd.DataFrame) -> dict[str, object]:
    """Of the strongest genes."""
    samples = result.samples["sample"].tolist()
    held = genes["gene"].head(MOST_BYTES // (2 * len(samples)))
    rows = pd.Index(result.tables[POINTS_GENES]["gene"]).get_indexer(held)
    x, y = (
        as_bytes(result.tables[POINTS][name].to_numpy().reshape(-1, len(samples))[rows])
        for name in ("copy_number", "expression")
    )
    return {"held": len(held), "samples": samples, "x": x, "y": y, "labels": axis_labels(result)}
