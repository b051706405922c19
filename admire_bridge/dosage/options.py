"""The options of the dosage test, for Python, the shell, R and the docs."""

# ruff: noqa: RUF009

from dataclasses import dataclass

from admire_bridge.expression.options import PermutationOptions
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.options import AnalysisOptions, Options, option


@dataclass(frozen=True, kw_only=True)
class DosageOptions(AnalysisOptions):
    sample_sheet: object = PermutationOptions.shared("sample_sheet")
    adjust: list[str] | None = PermutationOptions.shared("adjust")
    block: str | None = option(
        None,
        "Column of blocks, such as batch or subtype: permute within them, and remove their means.",
        str,
    )
    hidden: bool = option(True, "Estimate hidden factors, such as purity, and adjust for them.")
    hidden_factors: int | None = PermutationOptions.shared("hidden_factors")
    min_expression: float = option(
        0.5,
        "Leave out a gene unless half of the patients have this much of it, in parts per million "
        "of their expression. For a target's gene, a tenth suffice.",
        within=(0, 1e6),
    )
    score: str = option(
        "normal",
        "What is correlated with copy number: the normal scores of expression, its values "
        "(pearson), or the ranks of both (spearman).",
        choices=("normal", "pearson", "spearman"),
    )
    fdr: float = option(0.05, "Call a gene responsive at this false discovery rate.", within=(0, 1))
    transform: str | None = PermutationOptions.shared("transform")
    min_present: float = option(
        0.5, "Share of the patients in which a gene needs both values to be tested.", within=(0, 1)
    )
    permutations: int = PermutationOptions.shared("permutations")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hidden_factors is not None and not self.hidden:
            raise InputError("Give either --hidden-factors or --no-hidden.")


@dataclass(frozen=True, kw_only=True)
class SimulationOptions(Options):
    samples: int = option(100, "Number of tumours.", within=(4, 5000))
    genes: int = option(2000, "Number of genes.", within=(10, 60_000))
    responsive: float = option(0.3, "Share of genes that follow their copy number.", within=(0, 1))
    effect: float = option(1.0, "Their log2 fold change for each doubling of the copy number.")
    confounding: float = option(
        1.0, "Typical log2 fold change of a gene between pure tumour and pure normal tissue."
    )
    seed: int = option(1, "Seed of the simulation.", within=(0, 2**32 - 1))
