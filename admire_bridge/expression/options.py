"""The options of differential expression, for Python, the shell, R and the docs."""

import math
from dataclasses import dataclass
from pathlib import Path

from admire_bridge.runtime.options import AnalysisOptions, Options, option

MOST_PERMUTATIONS = 10_000_000
ENOUGH_LABELLINGS = 200  # for p-values from permutations


@dataclass(frozen=True, kw_only=True)
class PermutationOptions(AnalysisOptions):
    """The test, and how its permutations are found."""

    sample_sheet: object = option(None, "Table with a row for each sample.", Path)
    baseline: str | None = option(
        None, "The group to compare against; by default the first in order.", str
    )
    case: str | None = option(
        None, "The group to compare with the baseline. Positive scores are higher in it.", str
    )
    contrast: str | None = option(
        None, "A weighted difference of groups to test, such as 'drug - (placebo + none) / 2'.", str
    )
    interaction: str | None = option(
        None, "Column of a second factor: test whether the groups' difference depends on it.", str
    )
    score: str = option(
        "moderated",
        "moderated suits every design. twilight's own scores are z, t and fc (log fold change) for "
        "two groups, and pearson and spearman for a covariate.",
        choices=("moderated", "z", "t", "fc", "pearson", "spearman"),
    )
    s0: float | None = option(
        None,
        "Use the z score, and add this to each standard error. By default z adds their median.",
        float,
        within=(0, math.inf),
    )
    paired: bool = option(
        False, "Paired test. The pairs are the blocks, or else the i-th samples of both groups."
    )
    patient: str | None = option(
        None,
        "Column that names each sample's patient; by default 'patient', or barcodes. With 'none', "
        "all samples count as independent.",
        str,
    )
    block: str | None = option(
        None,
        "Column of blocks, such as batches: permute within them, and remove their means.",
        str,
    )
    adjust: list[str] | None = option(
        None,
        "Column of a covariate to take out, such as purity; may be repeated. End it in :number or "
        ":category where its values cannot tell.",
        list,
    )
    hidden: bool = option(False, "Estimate hidden factors, such as batches, and adjust for them.")
    hidden_factors: int | None = option(
        None,
        "Adjust for this many hidden factors; by default for those that stand out from the noise.",
        int,
        within=(1, 100),
    )
    transform: str | None = option(
        None,
        "Logarithms and whole counts need none. log-cpm is for estimated counts, log2 for "
        "log2(x + 1), plain-cpm corrects counts for depth only, and as-is skips the check.",
        str,
        choices=("log-cpm", "log2", "plain-cpm", "as-is"),
    )
    min_present: float = option(
        0.5, "Share of the samples in which a gene needs a value to be tested.", within=(0, 1)
    )
    permutations: int = option(
        1000,
        "Number of permutations, the observed labelling included; all, if there are no more.",
        within=(2, MOST_PERMUTATIONS),
    )
    filter_step: int = option(
        50, "Filtering: permutations added to those kept in each round.", within=(1, 10_000)
    )
    filter_draws: int = option(
        1000, "Filtering: new permutations tried in each round.", within=(1, 10_000)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.s0 is not None and self.score == "moderated":
            object.__setattr__(self, "score", "z")
        if self.hidden_factors is not None:
            object.__setattr__(self, "hidden", True)


@dataclass(frozen=True, kw_only=True)
class SepOptions(AnalysisOptions):
    local_fdr: str = option(
        "monotone",
        "How the local FDR is estimated. spline is twilight's, which misses a few strong genes.",
        choices=("monotone", "spline"),
    )
    penalty: float | None = option(
        None, "SEP's penalty lambda; by default chosen from the data.", float, within=(0, 1)
    )
    bootstrap: int = option(
        0, "Bootstrap samples for intervals of pi0 and the local FDR.", within=(0, 100_000)
    )
    confidence: float = option(0.95, "Level of the bootstrap intervals.", within=(0, 1))


@dataclass(frozen=True, kw_only=True)
class TwilightOptions(SepOptions, PermutationOptions):
    null: str = option(
        "auto",
        "Where the moderated score's p-values come from: permutations, or the t or F distribution "
        "(theory). auto takes permutations if the design has enough.",
        choices=("auto", "permutations", "theory"),
    )
    filter: bool = option(
        False, "Keep the permutations whose p-values are most uniform. Can raise false alarms."
    )
    balanced: bool = option(
        False, "Use only permutations that mix both groups evenly. Anti-conservative."
    )
    permutation_file: object = option(
        None, "Your own permutations, one a row, the observed labelling first.", Path
    )
    keep_permutations: bool = option(
        False, "Put the permutations in the result. Filtered ones always are."
    )
    line_confidence: float = option(
        0.95, "Level of the confidence line around the expected scores.", within=(0, 1)
    )


@dataclass(frozen=True, kw_only=True)
class SimulationOptions(Options):
    genes: int = option(2500, "Number of genes.", within=(1, 1_000_000))
    samples: int = option(20, "Number of samples, half in each group.", within=(4, 10_000))
    differential: float = option(0.2, "Share of genes that differ by group.", within=(0, 1))
    effect: float = option(2.0, "Their difference, in standard deviations.")
    confounded: float = option(0.4, "Share of genes that differ by batch.", within=(0, 1))
    confounding: float = option(0.0, "Their difference, in standard deviations.")
    seed: int = option(1, "Seed of the simulation.", within=(0, 2**32 - 1))
