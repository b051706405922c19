"""From a cohort to the table of its recurrent events."""

from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from admire_bridge.cnv.core.artefacts.cleaning import Cleaned, SetAside, blind_spot_at, cleaned
from admire_bridge.cnv.core.calibrated import Calibrated
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.error_control import control_fdr
from admire_bridge.cnv.core.event import Event
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.method import Method, Settings
from admire_bridge.cnv.core.paper import Paper
from admire_bridge.cnv.core.peaks import PEAK_MARGIN, Peak, PeakFinder, Resampling
from admire_bridge.cnv.core.procedure import Detection
from admire_bridge.cnv.core.profiles import GAIN
from admire_bridge.cnv.core.targets import peeling
from admire_bridge.cnv.core.targets.confidence import widening
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.running import Carriers, RememberingRunner
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked
from admire_bridge.runtime.workers import workers

Part = TypeVar("Part", Settings, Resampling)

METHODS: dict[str, type[Calibrated | Paper]] = {"calibrated": Calibrated, "paper": Paper}
# The smallest E-value reported. Far less would be written as 0, whose logarithm breaks plots.
LEAST_E_VALUE = 1e-300

COLUMNS = {
    "event": str,
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
    "direction": str,
    "level": np.int64,
    "parent": str,
    "e_value": np.float64,
    "q_value": np.float64,
    "n_samples": np.int64,
    "n_patients": np.int64,
    "extent": str,
    "scale": np.float64,
    "amplitude": np.float64,
    "n_markers": np.int64,
}
PEAK_COLUMNS = {
    "event": str,
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
    "direction": str,
    "summit": np.int64,
    "stability": np.float64,
}


class Analysis(NamedTuple):
    events: pd.DataFrame
    peaks: pd.DataFrame
    # Events x samples: the mean log2 ratio against the event's background; NaN if not measured.
    amplitudes: Floats
    # The size to which log2 ratios were clipped; infinite for none.
    cap: float
    # The candidates for targets; None where they are to be taken from the events.
    focal_peaks: list[peeling.Peak] | None
    set_aside: list[SetAside]
    oversegmented: Bools
    # Of noise that the samples share.
    n_factors: int


def analyse(cohort: Cohort, options: CnvOptions) -> Analysis:
    if options.scheduler is None:
        return _analyse_here(cohort, options)
    # The rounds of the search wait for one another, so a cluster gets a whole cohort as one task.
    with workers(options) as mapper:
        (analysis,) = mapper(partial(_analyse_here, cohort), [replace(options, scheduler=None)])
    return analysis


def method_for(cohort: Cohort, options: CnvOptions, mapper: Mapper) -> Method:
    return METHODS[options.method](cohort, _part_of(options, Settings), mapper)


def _analyse_here(cohort: Cohort, options: CnvOptions) -> Analysis:
    is_calibrated = options.method == "calibrated"
    with workers(options) as mapper:
        clean = Cleaned.unchanged(cohort)
        if is_calibrated and not options.keep_artefacts:
            clean = cleaned(cohort)
        cohort, carriers = clean.cohort, Carriers(clean.cohort)
        method = method_for(cohort, options, mapper)
        runner = RememberingRunner(method, carriers, options.min_patients, mapper)

        def detect(allowed: Floats) -> list[Event]:
            return Detection(method, allowed).events(runner)

        if options.fwer is None:
            events = control_fdr(detect, method.family_of, method.n_families, options.fdr)
        else:
            events = detect(np.full(method.n_families, options.fwer))
        set_aside = [*clean.set_aside, *_set_aside(events, method, carriers)]
        events = [event for event in events if not method.artefact(event)]
        events.sort(key=lambda event: (event.start, event.level, event.stop, -event.sign))
        peaks = _find_peaks(events, method, carriers, options, mapper)
        focal_peaks = None
        if is_calibrated and cohort.segmented:
            focal_peaks = peeling.focal_peaks(cohort, method.cap, options.min_patients, mapper)
            if not options.keep_artefacts:
                focal_peaks = _outside_blind_spots(focal_peaks, cohort, set_aside)
    table = _describe(events, carriers)
    families = np.array([method.family_of(event) for event in events])
    for family in range(method.n_families):
        own = families == family
        table.loc[own, "q_value"] = q_values(table["e_value"].to_numpy()[own])
    amplitudes = np.reshape([carriers.amplitudes(e) for e in events], (-1, len(cohort.samples)))
    return Analysis(
        table,
        _describe_peaks(peaks, table, cohort.markers),
        amplitudes,
        method.cap,
        focal_peaks,
        set_aside,
        clean.oversegmented,
        clean.n_factors,
    )


def _outside_blind_spots(
    peaks: list[peeling.Peak], cohort: Cohort, set_aside: list[SetAside]
) -> list[peeling.Peak]:
    """Changes of the two arms overlap in a centromere. Strong such peaks join `set_aside`."""
    kept = []
    for peak in peaks:
        reason = blind_spot_at(peak.start, peak.stop, cohort.blind_spots)
        if reason is None:
            kept.append(peak)
        elif peak.log_e < 0:
            set_aside.append(SetAside.at(reason, peak.sign, peak.carriers, peak.start, peak.stop))
    return kept


def _set_aside(events: list[Event], method: Method, carriers: Carriers) -> Iterator[SetAside]:
    for event in events:
        if reason := method.artefact(event):
            patients = carriers.patients(event)
            yield SetAside.at(reason, event.sign, patients, event.start, event.stop)


def _part_of(options: CnvOptions, kind: type[Part]) -> Part:
    return kind(**{field.name: getattr(options, field.name) for field in fields(kind)})


def _find_peaks(
    events: list[Event], method: Method, carriers: Carriers, options: CnvOptions, mapper: Mapper
) -> dict[int, Peak]:
    """The peak of each focal event, by the event's place in the list."""
    focal = [row for row, event in enumerate(events) if not event.broad]
    if not (focal and options.resamples):
        return {}
    families = [method.family_of(event) for event in events]
    level = options.fwer or options.fdr * families.count(families[focal[0]])
    resampling = _part_of(options, Resampling)
    margin = PEAK_MARGIN * widening(options.confidence) if options.method == "calibrated" else 0
    scales = method.resolving_scales()
    finder = PeakFinder(events, method.markers, scales, level, resampling, margin)
    peaks = mapper(lambda row: finder.peak(events[row], carriers.patients(events[row])), focal)
    return dict(zip(focal, tracked(peaks, "Peaks", len(focal)), strict=True))


def _describe_peaks(peaks: dict[int, Peak], events: pd.DataFrame, markers: Markers) -> pd.DataFrame:
    rows = events.to_dict("records")
    for row, peak in peaks.items():
        start, end = markers.limits(peak.start, peak.stop)
        rows[row] |= {"start": start, "end": end, "summit": peak.summit}
        rows[row]["stability"] = peak.stability
    return _table([rows[row] for row in peaks], PEAK_COLUMNS)


def _describe(events: list[Event], carriers: Carriers) -> pd.DataFrame:
    markers = carriers.cohort.markers
    names: dict[Event | None, str | float] = {None: np.nan}
    counts = {"gain": 0, "loss": 0}
    rows = []
    for event in events:
        direction = "gain" if event.sign == GAIN else "loss"
        counts[direction] += 1
        names[event] = f"{direction}_{counts[direction]}"
        start, end = markers.limits(event.start, event.stop)
        carried = carriers.amplitudes(event)[carriers.samples(event)]
        rows.append(
            {
                "event": names[event],
                "chrom": markers.chromosomes[markers.chromosome_of(event.start)],
                "start": start,
                "end": end,
                "direction": direction,
                "level": event.level,
                "parent": names[event.parent],
                "e_value": max(np.exp(event.log_e), LEAST_E_VALUE),
                "n_samples": len(carried),
                "n_patients": len(carriers.patients(event)),
                "extent": "broad" if event.broad else "focal",
                "scale": round(event.scale),
                "amplitude": round(carried.mean(), 4) if len(carried) else np.nan,
                "n_markers": event.n_markers,
            }
        )
    return _table(rows, COLUMNS)


def _table(rows: list[dict[str, object]], columns: dict[str, type]) -> pd.DataFrame:
    """With every column and its type, also where there is no row."""
    return pd.DataFrame(
        {
            name: pd.Series([row.get(name) for row in rows], dtype=kind)
            for name, kind in columns.items()
        }
    )
