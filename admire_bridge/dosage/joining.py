"""Join a copy-number result, a matrix and the covariates, with each patient and gene once."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from admire_bridge.cnv.findings import CnvFindings
from admire_bridge.dosage.core.factors import factors_beside_dosage
from admire_bridge.dosage.core.scores import shared_design
from admire_bridge.dosage.expressed import are_expressed
from admire_bridge.dosage.matching import match_genes
from admire_bridge.dosage.options import DosageOptions
from admire_bridge.dosage.pairs import Pairs
from admire_bridge.dosage.targets import candidates_of
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.read.columns import Column, categories_of
from admire_bridge.expression.read.covariates import nuisance_of
from admire_bridge.expression.read.matrix import has_names, on_log_scale, read_expression
from admire_bridge.expression.study import Expression, standing_for
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.tables.amounts import without_kind
from admire_bridge.tables.sample_names import count_respelt, match_samples
from admire_bridge.tables.sample_sheet import SampleSheet, read_sample_sheet

FEWEST_PATIENTS = 8
FEWEST_FREEDOM = 4
# Of the genes in the matrix or in the annotation, whichever has fewer.
LEAST_GENES_MATCHED = 0.1
# With many patients, fewer genes show the hidden factors.
PILOT_VALUES, FEWEST_PILOT_GENES = 2_000_000, 1000


@dataclass
class LeftOut:
    """Counts in the audit what is not tested, and keeps the whole list."""

    audit: Audit
    rows: list[tuple[str, str, str]] = field(default_factory=list)

    def add(self, kind: str, reason: str, what: str, names: Collection[str]) -> None:
        self.audit.count(reason, len(names), what, names)
        self.rows += [(kind, name, reason) for name in names]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=["kind", "name", "reason"])


@dataclass(frozen=True)
class Joined:
    samples: pd.DataFrame  # sample, patient, matrix_column and the hidden factors
    pairs: Pairs  # the expressed genes of the targets and the events
    unexpressed: list[str]
    design: Design
    n_factors: int


def join(
    result: CnvFindings,
    matrix: object,
    own: Mapping[str, object],
    given: DosageOptions,
    left_out: LeftOut,
) -> Joined:
    if result.genes.empty:
        raise InputError(
            "The copy-number result has no genes. Run it again with --genome hg19 or hg38, or with "
            "--annotation (genome= or annotation=)."
        )
    if result.record["options"].get("signal") == "loh":
        raise InputError("The result is of --signal loh, and holds no dosage. Run it without that.")
    if not has_names(matrix):
        raise InputError(
            "Samples and genes are matched by name, so the matrix must be a file, a DataFrame or "
            f"an AnnData, not {type(matrix).__name__}."
        )
    expression, obs = read_expression(matrix, left_out.audit)
    pa.default_memory_pool().release_unused()  # the parsed file was larger than its numbers
    samples = _matched_samples(result.samples, expression, left_out)
    sheet = obs if given.sample_sheet is None else given.sample_sheet
    columns = _columns(samples, sheet, own, given, left_out.audit)
    used = _one_for_each_patient(samples, columns.values(), left_out)
    design = _design(columns, used, given, left_out.audit)
    samples = samples[used]

    places = pd.Index(expression.samples).get_indexer(pd.Index(samples["matrix_column"]))
    expression = Expression(
        expression.genes, list(samples["matrix_column"]), expression.values, places
    )
    expression = on_log_scale(expression, given.transform, left_out.audit)
    in_target = result.genes["gene"].isin(candidates_of(result)["gene"]).to_numpy()
    wanted = in_target | result.genes["gene"].isin(result.event_genes["gene"]).to_numpy()
    rows = _matched_genes(result.genes, wanted, expression, left_out)
    genes = result.genes.iloc[rows.index].assign(matrix_row=expression.genes[rows.to_numpy()])
    fewest = max(math.ceil(given.min_present * len(samples)), FEWEST_PATIENTS)
    pairs = Pairs(
        genes, rows.to_numpy(), expression, result.cohort, samples.index.to_numpy(), fewest
    )

    wanted = wanted[rows.index]
    expressed = are_expressed(expression, pairs.rows, in_target[rows.index], given.min_expression)
    unexpressed = list(genes["gene"][wanted & ~expressed])
    left_out.add("gene", "not_expressed", "genes left out that are hardly expressed", unexpressed)
    factors = _factors(pairs.of(np.flatnonzero(expressed)), design, given, left_out.audit)
    design = replace(design, nuisance=np.hstack([design.nuisance, factors]))
    named = {f"factor_{n}": own.round(4) for n, own in enumerate(factors.T, 1)}
    samples = samples.reset_index(drop=True).assign(**named)
    tested = pairs.of(np.flatnonzero(wanted & expressed))
    return Joined(samples, tested, unexpressed, design, len(named))


def _factors(pairs: Pairs, design: Design, given: DosageOptions, audit: Audit) -> np.ndarray:
    """From genes all along the genome, in events or not."""
    most = design.degrees_of_freedom - FEWEST_FREEDOM
    if (given.hidden_factors or 0) > most:
        raise InputError(f"These patients allow at most {most} hidden factors. Ask for fewer.")
    factors: np.ndarray = np.empty((len(design.blocks), 0))
    if given.hidden and len(pairs.rows):
        levels = pairs.expression.present_and_mean[1][pairs.rows]
        chosen = standing_for(np.arange(len(levels)), levels)
        step = math.ceil(len(chosen) * len(design.blocks) / PILOT_VALUES)
        chosen = chosen[:: min(step, len(chosen) // FEWEST_PILOT_GENES or 1)]
        pilot = pairs.of(chosen).read(slice(None))
        has_values = ~np.isnan(pilot[0]).all(axis=1)
        copies, expression = (own[has_values] for own in pilot)
        factors = factors_beside_dosage(copies, expression, design, given.hidden_factors)[:, :most]
        audit.understood["hidden factors"] = (
            f"{factors.shape[1]} adjusted for" if factors.size else "none found"
        )
    return factors


def _matched_samples(
    cohort: pd.DataFrame, expression: Expression, left_out: LeftOut
) -> pd.DataFrame:
    """The cohort's rows that have a column of the matrix, in the order of their names."""
    names = list(cohort["sample"])
    matches = match_samples(names, expression.samples)
    if len(matches) < FEWEST_PATIENTS:
        transposed = len(match_samples(names, list(expression.genes))) > len(matches)
        fix = "Transpose it to genes x samples." if transposed else "Use the same names in both."
        raise InputError(
            f"The test takes at least {FEWEST_PATIENTS} samples with both kinds of data, and "
            f"{len(matches)} match. The copy-number result has {first_few(names)}; the matrix has "
            f"{first_few(expression.samples)}. {fix}"
        )
    lacking = [name for name in names if name not in matches]
    left_out.add("sample", "no_expression", "samples have no column in the matrix", lacking)
    spare = sorted(set(expression.samples) - set(matches.values()))
    left_out.add("sample", "no_copy_number", "columns of the matrix match no sample", spare)
    count_respelt(matches, left_out.audit)
    samples = cohort[["sample", "patient"]].reset_index(drop=True)
    samples["matrix_column"] = samples["sample"].map(matches)
    return samples.dropna(subset="matrix_column").sort_values("sample")


def _columns(
    samples: pd.DataFrame,
    source: object,
    own: Mapping[str, object],
    given: DosageOptions,
    audit: Audit,
) -> dict[str, Column]:
    """The blocks and covariates, from the sample sheet or from the user's own values."""
    wanted = [name for name in (given.block, *(given.adjust or [])) if name is not None]
    names, columns = list(samples["sample"]), {}
    if in_sheet := [name for name in wanted if name not in own]:
        if source is None:
            raise InputError(f"There is no sample sheet with a column {in_sheet[0]!r}. Give one.")
        sheet = _sheet(source, samples, [without_kind(name) for name in in_sheet], audit)
        for name in in_sheet:
            columns[name] = Column.in_sheet(sheet, source, without_kind(name), names)
    elif given.sample_sheet is not None:
        raise InputError(
            "Nothing of the sample sheet is used. Name its columns in adjust or block."
        )
    for name, values in own.items():
        if not isinstance(values, pd.Series | Mapping):
            raise InputError(
                f"{name} must be a column's name, or a Series or dict by sample name: the result "
                "and the matrix each have their own order of samples."
            )
        series = pd.Series(values)
        listed = [str(sample) for sample in series.index]
        if not match_samples([*names, *samples["matrix_column"]], listed):
            raise InputError(
                f"{'block' if name == given.block else 'adjust'} is matched by sample name, and "
                f"names none of the samples. It has {first_few(listed) or 'no names'}; the data "
                f"has {first_few(names)}. Index a Series by sample name with .set_index(...)."
            )
        frame = pd.DataFrame({"sample": listed, "value": series.array})
        sheet = _sheet(frame, samples, [], audit)
        columns[name] = Column(name, sheet, "value", names, categories_of(series))
    return columns


def _sheet(source: object, samples: pd.DataFrame, wanted: list[str], audit: Audit) -> SampleSheet:
    """The sheet by the result's names, whichever side's names or barcodes it has."""
    ours, theirs = list(samples["sample"]), list(samples["matrix_column"])
    try:
        sheet = read_sample_sheet(source, audit, ours + theirs, wanted)
    except InputError:
        sheet = read_sample_sheet(source, Audit(), (), wanted)
        if not match_samples(ours, sheet.samples):
            raise
    by_ours, by_theirs = (match_samples(names, sheet.samples) for names in (ours, theirs))
    listed = {a: by_ours.get(a, by_theirs.get(b)) for a, b in zip(ours, theirs, strict=True)}
    return SampleSheet(sheet.table, {name: sheet.rows[row] for name, row in listed.items() if row})


def _one_for_each_patient(
    samples: pd.DataFrame, columns: Collection[Column], left_out: LeftOut
) -> np.ndarray:
    """Of a patient's samples with every covariate, the first by name: in TCGA, the primary."""
    names, used = samples["sample"].to_numpy(object), np.ones(len(samples), bool)
    for column in columns:
        used &= column.text != ""
    what = "samples left out for lack of a covariate or block"
    left_out.add("sample", "no_covariate", what, names[~used])
    further = np.zeros(len(samples), bool)
    for key in ("patient", "matrix_column"):
        further[used] |= samples.loc[used, key].duplicated().to_numpy()
    what = "samples left out, as another of their patient is used"
    left_out.add("sample", "same_patient", what, names[further])
    used &= ~further
    if used.sum() < FEWEST_PATIENTS:
        changes = "".join(f" {line}." for line in left_out.audit.lines())
        raise InputError(
            f"The test takes at least {FEWEST_PATIENTS} patients, and {used.sum()} are left."
            f"{changes}"
        )
    return used


def _design(
    columns: Mapping[str, Column], used: np.ndarray, given: DosageOptions, audit: Audit
) -> Design:
    blocks = np.zeros(used.sum(), int)
    if given.block is not None:
        blocks = pd.factorize(columns[given.block].text[used])[0]
        audit.understood["blocks"] = f"by {columns[given.block].name}"
    covariates = [(name, columns[name]) for name in given.adjust or []]
    design = shared_design(blocks, nuisance_of(covariates, used, audit))
    if design.degrees_of_freedom < FEWEST_FREEDOM:
        raise InputError(
            f"{used.sum()} patients are too few for {len(design.members)} block(s) and "
            f"{len(design.nuisance_basis)} covariate term(s). Adjust for less. Patients need no "
            "block: each counts once."
        )
    return design


def _matched_genes(
    genes: pd.DataFrame, wanted: np.ndarray, expression: Expression, left_out: LeftOut
) -> pd.Series:
    """The row of the matrix for each gene that has one, by the gene's place in the annotation."""
    genes, names, wanted = genes.reset_index(drop=True), expression.genes, wanted.copy()
    pairs = match_genes(genes, list(names))
    inside = pairs[wanted[pairs["gene"]]]
    least = LEAST_GENES_MATCHED * min(len(set(names)), len(genes))
    if pairs["row"].nunique() < least or (wanted.any() and inside.empty):
        ids = [column for column in ("entrez", "ensembl") if genes[column].notna().any()]
        raise InputError(
            f"Too few genes match: {pairs['row'].nunique():,} of the matrix's {len(names):,} rows "
            f"({first_few(names)}) are in the annotation, and {inside['row'].nunique():,} in an "
            f"event. The annotation has {' and '.join(['symbols', *ids])} "
            f"({first_few(list(genes['gene']))}). Name the rows in that way, or run the "
            "copy-number analysis with an annotation that has your names."
        )
    unknown = np.delete(names, pairs["row"])
    left_out.add("gene", "not_in_annotation", "rows of the matrix match no gene", unknown)
    wanted[inside["gene"]] = False
    what = "genes of targets and events have no row in the matrix"
    left_out.add("gene", "not_in_matrix", what, list(genes["gene"][wanted]))

    # The choice among a gene's rows must not look at the copy number.
    means = expression.present_and_mean[1][pairs["row"]]
    pairs = pairs.assign(mean=-means).sort_values(["gene", "mean"])
    weaker = pairs["gene"].duplicated()
    what = "rows left out, as another row of their gene has higher expression"
    left_out.add(
        "gene", "same_gene", what, names[pairs["row"][weaker & pairs.index.isin(inside.index)]]
    )
    return pairs[~weaker].set_index("gene")["row"]
