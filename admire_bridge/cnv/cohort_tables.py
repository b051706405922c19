"""A cohort as tables, which is how a result holds it, saves it and hands it to R."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from admire_bridge.cnv.core.calling import Calling, Thresholds
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.copies import Copies
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.runtime import scratch

SAMPLES = "samples.tsv"
CHROMOSOMES = "cohort/chromosomes.parquet"
MARKERS = "cohort/markers.parquet"
VALUES = "cohort/values.parquet"
COPIES = "cohort/copies.parquet"
CALLING = "cohort/calling.parquet"


def cohort_to_tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    markers, profiles = cohort.markers, cohort.profiles
    values: dict[str, np.ndarray] = {"value": profiles.values}
    if not profiles.is_matrix:
        values["stop"] = profiles.stops
    patients = [cohort.patient_names[patient] for patient in cohort.patients]
    tables = {
        SAMPLES: pd.DataFrame({"sample": cohort.samples, "patient": patients}),
        CHROMOSOMES: pd.DataFrame(
            {
                "chrom": markers.chromosomes,
                "n_markers": np.diff(markers.bounds),
                "own_background": markers.own_background,
            }
        ),
        MARKERS: pd.DataFrame({"pos": markers.positions}, copy=False),
        VALUES: pd.DataFrame(values, copy=False),
    }
    if (copies := cohort.copies) is not None:
        runs = {name: own.values for name, own in copies._asdict().items()}
        tables[COPIES] = pd.DataFrame(runs | {"stop": copies.total.stops})
    if (calling := cohort.calling) is not None:
        figures = {"source": calling.source.tolist(), "neutral_copies": calling.neutral_copies}
        tables[CALLING] = pd.DataFrame(figures | calling.thresholds._asdict())
    return tables


def cohort_from_tables(tables: Mapping[str, pd.DataFrame], segmented: bool) -> Cohort:
    samples, chromosomes, runs = tables[SAMPLES], tables[CHROMOSOMES], tables[VALUES]
    markers = Markers(
        tuple(chromosomes["chrom"]),
        np.append(0, np.cumsum(chromosomes["n_markers"].to_numpy(np.int64))),
        tables[MARKERS]["pos"].to_numpy(np.int64, copy=True),
        chromosomes["own_background"].to_numpy(bool),
    )
    values = runs["value"].to_numpy()
    if "stop" in runs:
        stops = runs["stop"].to_numpy()
        offsets = np.append(0, np.flatnonzero(stops == len(markers)) + 1)
        profiles = Profiles.from_runs(values, stops, offsets)
    else:
        rows = values.reshape(len(samples), -1)
        if not scratch.is_mapped(rows):
            rows = rows.astype(np.float32)
        rows.flags.writeable = True  # as pandas 3 hands it out, every kernel would compile again
        profiles = Profiles.from_rows(rows)
    patients, names = pd.factorize(samples["patient"])
    cohort = Cohort(markers, tuple(samples["sample"]), profiles, segmented, patients, tuple(names))
    if (table := tables.get(COPIES)) is not None:
        columns = (table[name].to_numpy() for name in (*Copies._fields, "stop"))
        cohort = replace(cohort, copies=Copies.of_runs(*columns))
    if (table := tables.get(CALLING)) is not None:
        thresholds = Thresholds._make(table[name].to_numpy(float) for name in Thresholds._fields)
        source, neutral = table["source"].to_numpy(str), table["neutral_copies"].to_numpy(float)
        cohort = replace(cohort, calling=Calling(source, neutral, thresholds))
    return cohort
