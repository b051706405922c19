"""The reports whose rows are genes: differential expression, and dosage."""

from functools import partial

from admire_bridge.dosage.findings import DosageFindings
from admire_bridge.expression.findings import GENES, TwilightFindings
from admire_bridge.report import dosage, expression
from admire_bridge.report.expression import FDR
from admire_bridge.report.page_parts import Column, Picture, Report, Section, table

GENE_COLUMNS = {
    "gene": Column("Gene", "text"),
    "score": Column("Score"),
    "log_fold_change": Column("Log fold change"),
    "mean_expression": Column("Mean expression"),
    "p_value": Column("p-value"),
    "q_value": Column("q-value", meaning="False discovery rate of the list that ends here"),
    "local_fdr": Column("Local FDR", meaning="Chance that this gene is not differential"),
}
DOSAGE_COLUMNS = {
    "gene": Column("Gene", "text"),
    "event": Column("Event", "text", "The smallest that holds the gene; a search covers all"),
    "slope": Column("Slope", meaning="Change in expression per log2 ratio of copy number"),
    "correlation": Column("Correlation"),
    "p_value": Column("p-value", meaning="One-sided: expression rises with copy number"),
    "q_value": Column("q-value"),
    "responsive": Column("Responsive", "text"),
    "in_peak": Column("In the peak", "text"),
    "n_patients": Column("Patients", "count"),
}
CAPTIONS = {
    "scores": "Observed scores against those expected from the permutations. Genes beyond the "
    "dashed lines are candidates.",
    "volcano": "Each gene's change against its p-value.",
    "local_fdr": "The chance that a gene with a given p-value is not differential. π₀ is the "
    "share of such genes among all.",
    "effect_sizes": "The changes of all genes, and the estimated part that is differential.",
    "gene_lists": "The length of the gene list at each false discovery rate.",
    "permutations": "A point for each permutation. Uneven p-values under permutation point to a "
    "hidden variable.",
    "hidden_factors": "Unrecorded causes that move many genes together, a point for each sample. r "
    "is the correlation with the labels; red marks a factor that is tied to them.",
    "top_genes": "The strongest genes: expression against copy number, a point for each patient.",
    "event": "The tested genes of the event that holds the strongest one.",
}


def twilight_report(result: TwilightFindings) -> Report:
    test = result.record.get("test", {})
    headlines = {name: f"{test[name]:,}" for name in ("samples", "permutations") if name in test}
    pictures = [
        Picture(name, partial(expression.draw, result, name), CAPTIONS[name])
        for name in result.plots
    ]
    sections = [Section("plots", "Plots", pictures=pictures)]
    if GENES in result.tables:
        genes = result.genes
        headlines |= {
            "genes tested": f"{genes['p_value'].notna().sum():,}",
            f"genes at q ≤ {FDR}": f"{(genes['q_value'] <= FDR).sum():,}",
            "π₀, the share not differential": f"{result.pi0:.3f}",
        }
        rows = table(genes.sort_values("p_value", kind="stable"), GENE_COLUMNS, GENES, "p_value")
        sections.insert(0, Section("genes", "Genes", _comparison(result), rows))
    return Report("Differential expression", headlines, sections)


def dosage_report(result: DosageFindings) -> Report:
    genes, test = result.genes, result.record["test"]
    headlines = {
        "patients": test["patients"],
        "events": len(result.events),
        "genes tested": test["genes"],
        f"responsive at FDR {result.record['options']['fdr']:g}": genes["responsive"].sum(),
    }
    text = (
        "Whether each gene's expression rises with its own copy number. This is evidence, not "
        "proof, that a gene drives its event: passengers can follow dosage too."
    )
    section = Section("dosage", "Dosage-responsive genes", text)
    if genes.empty:
        section.text += " There was no gene to test."
    else:
        if not result.record["options"]["adjust"]:
            section.text += " No covariate was adjusted for, so purity can pass for a response."
        events = result.to_frame().groupby("gene")["event"].agg(" ".join)
        keywords = events[genes["gene"]].tolist()
        section.table = table(genes, DOSAGE_COLUMNS, "dosage.tsv", "p_value", keywords)
        section.pictures = [
            Picture(name, partial(dosage.draw, result, name), CAPTIONS[name])
            for name in ("top_genes", "event")
        ]
    counts = {name: f"{count:,}" for name, count in headlines.items()}
    return Report("Copy number against expression", counts, [section])


def _comparison(result: TwilightFindings) -> str:
    if not (test := result.record.get("test")):
        return "False discovery rates for the p-values that were given."
    if result.baseline is None and "groups" in test:
        return f"{test['score']} scores for {result.comparison}."
    if result.baseline is None:
        return (
            f"{test['score']} scores for {test['variable']}: positive if expression rises with it."
        )
    return (
        f"{test['score']} scores of {result.case} ({test['case_samples']:,} samples) against "
        f"{result.baseline} ({test['baseline_samples']:,}): positive if higher in {result.case}."
    )
