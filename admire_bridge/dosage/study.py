"""The steps of the dosage test: join, test and tabulate."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.genes import text_column
from admire_bridge.cnv.findings import CnvFindings
from admire_bridge.dosage.core.analysis import analyse
from admire_bridge.dosage.findings import (
    COLUMNS,
    DOSAGE,
    EVENTS,
    LEFT_OUT,
    POINTS,
    POINTS_GENES,
    SAMPLES,
    TARGETS,
    DosageFindings,
)
from admire_bridge.dosage.joining import LeftOut, join
from admire_bridge.dosage.options import DosageOptions
from admire_bridge.dosage.targets import candidates_of, ranked_candidates
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.reporting import reporting
from admire_bridge.runtime.workers import workers


def study_dosage(
    cnv: CnvFindings,
    matrix: object,
    own_columns: Mapping[str, object],
    given: DosageOptions,
    audit: Audit,
) -> DosageFindings:
    left_out = LeftOut(audit)
    with workers(given) as mapper:
        joined = join(cnv, matrix, own_columns, given, left_out)
        data = joined.pairs.read, len(joined.pairs.genes), joined.design
        shown = reporting(mapper, "Dosage")
        tested = analyse(*data, given.score, given.permutations, given.seed, shown)
    genes = joined.pairs.genes.assign(**tested.statistics)
    has_p = genes["p_value"].notna().to_numpy()
    _count_untested(genes, len(joined.samples), left_out)
    test = {"patients": len(joined.samples), "genes": int(has_p.sum()), "score": given.score}
    test |= {"permutations": tested.permutations, "pi0": tested.pi0, "caution": tested.caution}
    test["factors"] = joined.n_factors
    record = {"options": given.record(), "seed": given.seed, **asdict(audit), "test": test}
    genes["responsive"] = genes["q_value"] <= given.fdr
    candidates = candidates_of(cnv)
    dosage = _ranked(cnv, genes[has_p], candidates)
    points = tested.points if has_p.all() else tested.points.compress(has_p, axis=1)
    copies, expression = points.reshape(2, -1)
    tables = {
        TARGETS: ranked_candidates(candidates, genes[has_p], joined.unexpressed),
        DOSAGE: dosage,
        EVENTS: _events(cnv, dosage),
        SAMPLES: joined.samples,
        LEFT_OUT: left_out.table(),
        POINTS_GENES: genes.loc[has_p, ["gene"]].reset_index(drop=True),
        POINTS: pd.DataFrame({"copy_number": copies, "expression": expression}, copy=False),
    }
    return DosageFindings(record, tables)


def _count_untested(genes: pd.DataFrame, patients: int, left_out: LeftOut) -> None:
    untested, counts = genes["p_value"].isna(), genes["n_patients"]
    for reason, which, why in [
        ("sparse_genes", counts == 0, "too few patients have both values"),
        ("constant_genes", untested & (counts > 0), "expression or copy number does not vary"),
    ]:
        left_out.add("gene", reason, f"genes not tested, as {why}", list(genes["gene"][which]))
    gapped = genes["gene"][~untested & (counts < patients)]
    what = "genes tested without their missing values"
    left_out.audit.count("incomplete_genes", len(gapped), what, gapped)


def _ranked(cnv: CnvFindings, genes: pd.DataFrame, candidates: pd.DataFrame) -> pd.DataFrame:
    """A row for each event and tested gene: events in genome order, their strongest gene first.

    The targets' genes that lie in no event come last, with the target in its place.
    """
    events, candidates = cnv.to_frame().set_index("event"), candidates.drop_duplicates("gene")
    places = cnv.event_genes[["event", "gene", "in_peak", "rank"]]
    places = places.assign(direction=events["direction"].reindex(places["event"]).to_numpy())
    outside = candidates[~candidates["gene"].isin(places["gene"])]
    if len(outside):
        outside = outside.assign(event=outside["target"], in_peak=True, rank=outside["copy_rank"])
        places = pd.concat([places, outside[places.columns]])
    table = places.rename(columns={"rank": "peak_rank"}).merge(genes, on="gene")
    targets = candidates.set_index("gene")["target"].reindex(table["gene"])
    table["target"] = text_column(targets.fillna("").tolist())
    order = np.lexsort((-table["score"], table["p_value"], pd.factorize(table["event"])[0]))
    table = table.iloc[order].reset_index(drop=True)
    table["rank"] = table.groupby("event").cumcount() + 1
    return table[list(COLUMNS)]


def _events(cnv: CnvFindings, dosage: pd.DataFrame) -> pd.DataFrame:
    events = cnv.to_frame()[["event", "chrom", "start", "end", "direction"]]
    responsive = dosage[dosage["responsive"]]
    for name, rows in {
        "n_genes": cnv.event_genes,
        "n_tested": dosage,
        "n_responsive": responsive,
    }.items():
        counts = rows["event"].value_counts()
        events[name] = counts.reindex(events["event"], fill_value=0).to_numpy(np.int64)
    best = responsive.drop_duplicates("event").set_index("event")["gene"]
    return events.assign(top_gene=best.reindex(events["event"]).array)
