"""What `twilight`, `sep` or `filter_permutations` found: a record and a few tables."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from admire_bridge.folders.findings import Findings

GENES = "genes.tsv"
EFFECT_SIZES = "effect_sizes.tsv"
PERMUTATION_MAP = "permutation_map.tsv"
PERMUTATIONS = "permutations.tsv"
FACTORS = "hidden_factors.tsv"
# For the report: for each of these rows of the genes in turn, a value for each of these samples.
VALUES, VALUE_ROWS = "values/values.parquet", "values/rows.parquet"
VALUE_SAMPLES = "values/samples.parquet"
TABLES = (GENES, EFFECT_SIZES, PERMUTATION_MAP, PERMUTATIONS, FACTORS)

# The table and the column that each plot needs.
PLOTS = {
    "scores": (GENES, "score"),
    "volcano": (GENES, "log_fold_change"),
    "local_fdr": (GENES, "local_fdr"),
    "effect_sizes": (EFFECT_SIZES, "differential"),
    "gene_lists": (GENES, "q_value"),
    "permutations": (PERMUTATION_MAP, "ks"),
    "hidden_factors": (FACTORS, "factor_1"),
}

Fact = TypeVar("Fact")


class TwilightFindings(Findings):
    @property
    def genes(self) -> pd.DataFrame:
        """A row for each gene, in input order. Genes that could not be tested have NaN."""
        return self._table(GENES, "Call twilight or sep.")

    @property
    def effect_sizes(self) -> pd.DataFrame:
        """The histogram of the log fold changes: of all genes, and of the differential ones."""
        return self._table(EFFECT_SIZES, "It takes fold changes beside the p-values.")

    @property
    def permutation_map(self) -> pd.DataFrame:
        """For up to 1,000 permutations, how uniform their p-values are."""
        return self._table(PERMUTATION_MAP, "Call twilight or filter_permutations.")

    @property
    def permutations(self) -> pd.DataFrame:
        """A row for each permutation, the observed one first: a `permutation_file`."""
        return self._table(PERMUTATIONS, "Call twilight with keep_permutations=True.")

    @property
    def hidden_factors(self) -> pd.DataFrame:
        """A row for each sample, with its label and its value of each hidden factor."""
        return self._table(FACTORS, "None stood out from the noise, or no matrix was tested.")

    @property
    def null(self) -> str | None:
        """Where the p-values come from: permutations, or theory (the t or F distribution)."""
        permuted = "permutations" if "sep" in self.record and "test" in self.record else None
        return self._fact("test", "null", str) or permuted

    @property
    def comparison(self) -> str:
        """What was tested, in words."""
        test = self.record.get("test", {})
        question = test.get("question", "two groups" if self.baseline else "covariate")
        if not test or question == "covariate":
            return str(test.get("variable", ""))
        if question == "two groups":
            return f"{self.case} against {self.baseline}"
        if len(test["effects"]) == 1:
            return str(test["effects"][0])
        what = "interaction" if question == "interaction" else "difference between the groups"
        return f"any {what} of {test['variable']}"

    @property
    def pi0(self) -> float | None:
        """The estimated share of genes that are not differential."""
        return self._fact("sep", "pi0", float)

    @property
    def pi0_interval(self) -> tuple[float, float] | None:
        lower, upper = self._fact("sep", "pi0_lower", float), self._fact("sep", "pi0_upper", float)
        return None if lower is None or upper is None else (lower, upper)

    @property
    def penalty(self) -> float | None:
        return self._fact("sep", "penalty", float)

    @property
    def baseline(self) -> str | None:
        return self._fact("test", "baseline", str)

    @property
    def case(self) -> str | None:
        """The group in which genes with a positive score are higher."""
        return self._fact("test", "case", str)

    @property
    def s0(self) -> float | None:
        return self._fact("test", "s0", float)

    @property
    def confidence_line(self) -> float | None:
        """A gene is a `candidate` if its score is further than this from the expected one."""
        return self._fact("test", "confidence_line", float)

    @property
    def plots(self) -> list[str]:
        """The names of the plots that this result can draw."""
        return [n for n, (table, column) in PLOTS.items() if column in self.tables.get(table, ())]

    def _fact(self, part: str, name: str, kind: Callable[[Any], Fact]) -> Fact | None:
        fact = self.record.get(part, {}).get(name)
        return None if fact is None else kind(fact)

    def _table(self, name: str, fix: str) -> pd.DataFrame:
        if name not in self.tables:
            raise AttributeError(f"This result has no {Path(name).stem}. {fix}")
        return self.tables[name]
