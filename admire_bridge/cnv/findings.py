"""What a copy-number analysis found: a record and tables, from which all else is derived."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.annotate import groups
from admire_bridge.cnv.annotate.alleles import arm_loh, loh_frequencies
from admire_bridge.cnv.annotate.arms import (
    aneuploidy_scores,
    arm_calls,
    arm_medians,
    arm_significance,
    arms_of,
)
from admire_bridge.cnv.annotate.artefacts import artefacts_table
from admire_bridge.cnv.annotate.cooccurrence import cooccurrence_table
from admire_bridge.cnv.annotate.loci import Locator
from admire_bridge.cnv.annotate.matrices import (
    calls_by_gene,
    copies_by_gene,
    loh_by_gene,
    minor_copies_by_gene,
    values_by_gene,
)
from admire_bridge.cnv.annotate.reference import Reference, builds_of
from admire_bridge.cnv.annotate.spared import SPARED, are_spared
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.annotate.targets import target_tables, targets_among
from admire_bridge.cnv.cohort_tables import SAMPLES, cohort_from_tables
from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.folders.findings import Findings
from admire_bridge.genome.annotation import no_rows
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.parallel import Mapper, limit_blas, one_blas_thread, thread_map

TARGETS = "targets.tsv"
ARTEFACTS = "artefacts.tsv"
EVENTS = "events.tsv"
PEAKS = "peaks.tsv"
EVENT_GENES = "event_genes.tsv"
GROUPS = "groups.tsv"
TARGET_GROUPS = "target_groups.tsv"
GENES = "annotation/genes.parquet"
BANDS = "annotation/bands.parquet"
AMPLITUDES = "cohort/event_amplitudes.parquet"
TARGET_STATES = "cohort/target_states.parquet"
# Before a run starts, no file of the user's may be in the way of these.
USUAL_TABLES = (TARGETS, ARTEFACTS, EVENTS, PEAKS, SAMPLES, EVENT_GENES)


def with_blanks_missing(table: pd.DataFrame) -> pd.DataFrame:
    """A copy with NaN for an ID or a stain that is not known."""
    columns = table.columns.intersection(["entrez", "ensembl", "stain"])
    return table.assign(**{name: table[name].mask(table[name] == "") for name in columns})


class CnvFindings(Findings):
    """Recurrent events, with the record of the run that found them.

    In every DataFrame, chrom, start and end are 1-based and closed.
    """

    @classmethod
    def from_saved(cls, record: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> Self:
        found = super().from_saved(record, tables)
        if TARGETS not in tables:
            found._add_targets()
        return found

    def to_frame(self, table: str = "events") -> pd.DataFrame:
        """The "events", "targets", "peaks" or "artefacts" as in their files: 1-based and closed."""
        if f"{table}.tsv" not in (EVENTS, TARGETS, PEAKS, ARTEFACTS):
            raise InputError(f"table must be events, targets, peaks or artefacts, not {table!r}.")
        return self.tables[f"{table}.tsv"].copy()

    @cached_property
    def target_states(self) -> States:
        """Targets x samples: `.level`, and whether it is `.changed`, `.focal` or `.high`."""
        return States.from_table(self.tables[TARGET_STATES], len(self.tables[SAMPLES]))

    @property
    def target_calls(self) -> pd.DataFrame:
        """Targets x samples: 1 for a carrier, of a gain or a loss alike, 2 for one at high level,
        0 for any other sample, and NaN for one that is not measured there."""
        return self._by_sample(self.target_states.calls, self.tables[TARGETS])

    @property
    def target_focal_calls(self) -> pd.DataFrame:
        """Targets x samples: 1 for a carrier whose change stands out from its surroundings."""
        states = self.target_states
        return self._by_sample(
            np.where(states.measured, states.focal, np.nan), self.tables[TARGETS]
        )

    @property
    def target_values(self) -> pd.DataFrame:
        """Targets x samples: the centred log2 ratio, or that of the absolute copies; or NaN."""
        signs = np.where(self.tables[TARGETS]["direction"] == "gain", 1, -1)[:, None]
        return self._by_sample(signs * self.target_states.level + 0.0, self.tables[TARGETS])

    @cached_property
    def cohort(self) -> Cohort:
        """The markers and the centred profiles that were analysed."""
        return cohort_from_tables(self.tables, self.record["cohort"]["segmented"])

    @property
    def builds(self) -> list[str]:
        """The genome build, or else those that the markers fit."""
        return builds_of(self.cohort.markers, self.record["understood"])

    @property
    def samples(self) -> pd.DataFrame:
        """The samples that were analysed: their patients, figures and the sheet's columns."""
        return self.tables[SAMPLES].copy()

    @property
    def sample_sheet(self) -> pd.DataFrame:
        """The columns of `samples` that came from the sample sheet, by sample."""
        return self.samples.set_index("sample")[self.record["cohort"].get("sheet_columns", [])]

    @property
    def genes(self) -> pd.DataFrame:
        """The genes on the cohort's chromosomes, in genome order, each name once."""
        return with_blanks_missing(self.tables[GENES])

    @property
    def bands(self) -> pd.DataFrame:
        """The bands of the cohort's chromosomes, in genome order."""
        return with_blanks_missing(self.tables[BANDS])

    @property
    def event_genes(self) -> pd.DataFrame:
        """The genes of each event and its peak, the likeliest target first."""
        return self.tables[EVENT_GENES].copy()

    @property
    def event_amplitudes(self) -> pd.DataFrame:
        """Events x samples: the mean log2 ratio against the event's background, or NaN."""
        values = self.tables[AMPLITUDES]["amplitude"].to_numpy()
        return self._by_sample(values.reshape(-1, len(self.tables[SAMPLES])), self.tables[EVENTS])

    @property
    def event_calls(self) -> pd.DataFrame:
        """Events x samples: 1 for a carrier, of a gain or a loss alike, and otherwise 0."""
        signs = np.where(self.tables[EVENTS]["direction"] == "gain", 1, -1)
        return (self.event_amplitudes.mul(signs, axis=0) > CARRIER_LOG2).astype(np.int64)

    def carriers(self, event: str) -> pd.Series:
        """Whether each sample that is measured there carries a target or an event: labels for
        `twilight`."""
        if event in (calls := self.target_calls).index:
            return calls.loc[event].dropna().astype(bool).rename_axis("sample")
        calls = self.event_calls
        if event not in calls.index:
            names = [first_few(own.index) for own in (self.target_calls, calls) if len(own)]
            has = " and ".join(names) or "none"
            raise InputError(
                f"This result has no event {event!r}, nor such a target. It has {has}."
            )
        measured = self.event_amplitudes.loc[event].notna()
        return calls.loc[event, measured].astype(bool).rename_axis("sample")

    @property
    def gene_values(self) -> pd.DataFrame:
        """Genes x samples: the mean centred log2 ratio, or NaN. The rows are those of `genes`."""
        return values_by_gene(self.tables[GENES], self.cohort).to_frame()

    @property
    def gene_calls(self) -> pd.DataFrame:
        """Genes x samples: -1 or 1 for a change, -2 for a deep loss and 2 for an amplification."""
        return calls_by_gene(self.tables[GENES], self.cohort, self._arm_values).to_frame()

    @property
    def gene_copies(self) -> pd.DataFrame:
        """Genes x samples: the fewest absolute copies of any part; NaN if the input has none."""
        return copies_by_gene(self.tables[GENES], self.cohort).to_frame()

    @property
    def gene_minor_copies(self) -> pd.DataFrame:
        """Genes x samples: the same for the minor allele."""
        return minor_copies_by_gene(self.tables[GENES], self.cohort).to_frame()

    @property
    def gene_loh(self) -> pd.DataFrame:
        """Genes x samples: 1 if an allele is gone, also without a loss of copies; 0; or NaN."""
        return loh_by_gene(self.tables[GENES], self.cohort).to_frame()

    @property
    def arm_loh(self) -> pd.DataFrame:
        """Arms x samples: the share of the arm that has lost an allele, or NaN."""
        return self._by_sample(arm_loh(self._arm_ranges, self.cohort), self._arm_ranges)

    @property
    def arm_values(self) -> pd.DataFrame:
        """Arms x samples: the median centred log2 ratio, or NaN. The rows are those of `arms`."""
        return self._by_sample(self._arm_values, self._arm_ranges)

    @property
    def arm_calls(self) -> pd.DataFrame:
        """Arms x samples: 1 for a gain, -1 for a loss, 0 for neither, or NaN."""
        calls = arm_calls(self._arm_ranges, self._arm_values, self.cohort)
        return self._by_sample(calls, self._arm_ranges)

    @property
    def aneuploidy(self) -> pd.Series:
        """Each sample's number of autosomal arms that are gained or lost."""
        scores = aneuploidy_scores(self._arm_ranges, self.arm_calls.to_numpy())
        return pd.Series(scores, pd.Index(self.tables[SAMPLES]["sample"]), name="aneuploidy")

    @property
    def arms(self) -> pd.DataFrame:
        """Whether each arm is gained, or lost, in more patients than the other arms are."""
        return self._arms.copy()

    @property
    def groups(self) -> pd.DataFrame:
        """Each event's frequency in each group against the others; empty without `group`."""
        return self.tables.get(GROUPS, no_rows(groups.OF_EVENTS)).copy()

    @property
    def target_groups(self) -> pd.DataFrame:
        """The same for each target."""
        return self.tables.get(TARGET_GROUPS, no_rows(groups.OF_TARGETS)).copy()

    @property
    def cooccurrence(self) -> pd.DataFrame:
        """Whether two targets share more patients, or fewer, than their burden explains."""
        return self._cooccurrence.copy()

    @property
    def plots(self) -> list[str]:
        """The names of the plots that this result can draw: some need a target or an event."""
        targets, events = len(self.tables[TARGETS]), len(self.tables[EVENTS])
        able = {"genome": True, "locus": targets or events, "heatmap": True, "oncoprint": targets}
        return [name for name, can in able.items() if can]

    def _add_targets(self) -> None:
        """Format 1 has none. They are taken from its events, which stay as they are."""
        options, tables, events = self.record["options"], self.tables, self.tables[EVENTS]
        spared = are_spared(events, self.event_amplitudes.to_numpy(), self.cohort)
        flagged = events.assign(flag=np.where(spared, SPARED, ""))
        locator = Locator(tables[GENES], self.cohort, options["confidence"])
        loci = locator.of_events(flagged, tables[PEAKS], options["cap"] or np.inf)
        targets = targets_among(loci, options["fdr"], options["fwer"])
        reference = Reference(tables[GENES], tables[BANDS], None)
        tables[TARGETS], tables[TARGET_STATES] = target_tables(
            targets, events, reference, self.cohort, self._arm_values
        )
        tables[ARTEFACTS] = artefacts_table([], self.cohort, tables[BANDS])
        note = "taken from the events of an older result; run again to set artefacts aside"
        self.record["understood"] = self.record["understood"] | {"targets": note}

    def _by_sample(self, values: Floats, rows: pd.DataFrame) -> pd.DataFrame:
        """A copy of the values, named by the first column of `rows`."""
        samples = self.tables[SAMPLES]["sample"].tolist()
        return pd.DataFrame(values, pd.Index(rows.iloc[:, 0]), samples, copy=True)

    @cached_property
    def _cooccurrence(self) -> pd.DataFrame:
        threads = self.record["options"]["threads"]
        with one_blas_thread(), thread_map(threads, limit_blas) as mapper:
            return cooccurrence_table(self.tables[TARGETS], self.target_states, self.cohort, mapper)

    @cached_property
    def _arm_ranges(self) -> pd.DataFrame:
        return arms_of(self.tables[BANDS], self.cohort.markers)

    @cached_property
    def _arm_values(self) -> NDArray[np.float64]:
        with threads_of(self.record) as mapper:
            return arm_medians(self._arm_ranges, self.cohort, mapper)

    @cached_property
    def _arms(self) -> pd.DataFrame:
        cohort = self.cohort
        arms = arm_significance(self._arm_ranges, self._arm_values, cohort, self.tables[GENES])
        if cohort.has_alleles:
            arms["loh_frequency"] = loh_frequencies(self.arm_loh.to_numpy(), cohort)
        return arms


def error_rate(record: dict[str, Any]) -> str:
    options = record["options"]
    return f"FWER {options['fwer']:g}" if options["fwer"] else f"FDR {options['fdr']:g}"


def threads_of(record: dict[str, Any]) -> AbstractContextManager[Mapper]:
    """As many threads as the run was given, for what is derived from its findings."""
    return thread_map(record["options"]["threads"])
