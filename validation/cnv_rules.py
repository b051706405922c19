"""What each rule of the default method earns: the same cohorts, with one rule taken out."""

import math
import warnings
from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch

import cnv_artefacts
import numpy as np
import pandas as pd
from cnv_cohorts import (
    GLIOMA_OPTIONS,
    SEGMENT_FILES,
    TCGA_FILES,
    cohort,
    target_widths,
    with_shared_gaps,
)
from cnv_simulations import NO_NOISE, judged
from cnv_study import arguments, show
from cnv_targets import scored

import admire_bridge as ab
from admire_bridge.cnv.analysis import analyse
from admire_bridge.cnv.core import borders, calibrated
from admire_bridge.cnv.core.artefacts import cleaning
from admire_bridge.cnv.core.calibrated import Calibrated
from admire_bridge.cnv.core.null import exact
from admire_bridge.cnv.core.targets import confidence, peeling, weighing
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.study import StudyReader, read_cohort
from admire_bridge.runtime.audit import Audit

_beside = Calibrated._beside


def _nowhere(changes, *_):
    return np.zeros(len(changes.start), bool)


# Each rule: what to put in the place of what, or the options that turn it off.
EVENT_RULES = {
    "mask only strong events": (Calibrated, "mask_level", lambda _, level: level),
    "keep half of the null": (Calibrated, "least_background", 0.1),
    "E-value before masking": (calibrated, "_log_e_when_masked", lambda *_: -math.inf),
    "gains and losses apart": (calibrated, "_sides", lambda _: [0]),
    "broad and focal FDR apart": (
        Calibrated,
        "family_of",
        lambda self, e: 2 * bool(self.artefact(e)),
    ),
    "border: prominence": (
        Calibrated,
        "extents",
        lambda _, e, level: calibrated.stretches(e.log_e <= math.log(level)),
    ),
    "border: half height": (borders, "grown_to_half_height", lambda extents, *_: extents),
    "border: overshoot": (borders, "without_overshoot", lambda heights, *_: (0, len(heights))),
    "drop a broad event's rest": (
        Calibrated,
        "_beside",
        lambda *given: [replace(region, borders={}) for region in _beside(*given)],
    ),
    "drop a gap in a gain": (calibrated, "_is_only_a_gap", lambda _: False),
    "probe bias in the null": (calibrated, "probe_bias", lambda *_: []),
    "gaps repeated in the null": (calibrated, "with_gaps_copied", lambda own, _: own),
    "cap rises with noise": (calibrated, "probe_noise", lambda _: 0),
    "no commonplace height": (exact, "COMMONPLACE", 0.5),
    "cap": {"cap": 100},
    "two carriers": {"min_patients": 0},
    "join short segments": {"join": 0},
}
TARGET_RULES = {
    "long changes count less": (
        weighing,
        "_focality",
        lambda length, span: 1.0 * (length < span / 2),
    ),
    "short changes count less": (weighing, "LEAST_SHORT_WEIGHT", 1),
    "telomeric changes count less": (weighing, "TELOMERE_WEIGHT", 1),
    "telomeric peaks are likelier": (peeling, "TELOMERE_E", 1),
    "whole arms do not count": (weighing, "_are_arms", _nowhere),
    "small steps do not count": (weighing, "LEAST_HEIGHT", 0),
    "unstable genomes count less": (weighing, "_patient_weights", lambda _, n: np.ones(n)),
    "the usual pile at telomeres": (peeling, "_usual_pile", lambda *_: 0),
    "uneven passengers": (peeling, "UNEVENNESS", 0),
    "genes: distance": (confidence, "DISTANCE_COST", 0),
    "genes: spread": (confidence, "SPREADS", 0),
    "genes: margin": (confidence, "MARGIN", 0),
}
ARTEFACT_RULES = {
    "dropouts": (cleaning, "_dropouts", _nowhere),
    "germline variants": (cleaning, "germline_loci", lambda *_: np.zeros((0, 2), int)),
    "oversegmented samples": (
        cleaning,
        "oversegmented",
        lambda own: np.zeros(len(own.samples), bool),
    ),
    "shared noise": (cleaning, "_noise_of", _nowhere),
    "where an artefact prevails": (cleaning, "PREVAILS", 2),
}


class Prepared:
    """A cohort that is read once for all the rules."""

    def __init__(self, data, **options):
        self.data, self.options = data, {"threads": 1, "resamples": 0} | options

    @cache  # noqa: B019
    def _read(self, join):
        options, audit = CnvOptions(**self.options, join=join), Audit()
        own, annotations = read_cohort(self.data, options, audit)
        study = StudyReader(options).study(own, annotations, options, audit)
        return study, study.marked(own)

    def analysis(self, join=None, **options):
        study, own = self._read(join)
        return study, own, analyse(own, replace(study.options, **options))

    def events(self, **options):
        with patch.object(peeling, "focal_peaks", lambda *_: []):
            return self.analysis(**options)[2].events


@cache
def event_cohorts(repeats):
    def shifts(names, times=1, **how):
        sources = [(cohort(name), seed) for name in names for seed in range(times * repeats)]
        return [(s.shifted(np.random.default_rng(seed), **how), s.options) for s, seed in sources]

    def simulated(**design):
        made = [ab.simulate_cohort(seed=seed, focal=50, **design) for seed in range(repeats)]
        markers = [{"markers": own.markers} if design["snr"] is None else {} for own in made]
        return [(Prepared(s.data, fdr=0.05, **m), s) for s, m in zip(made, markers, strict=True)]

    def prepared(pairs):
        return [Prepared(data, **options) for data, options in pairs]

    gappy = [(with_shared_gaps(data), {"gaps": "missing"}) for data, _ in shifts(["laml"])]
    return {
        "genome": prepared(shifts(["glioma", "laml", "nakao"])),
        "small": prepared(shifts(["glioma", "laml"], n_samples=20, times=5)),
        "gaps": prepared(gappy),
        "chromosome": prepared(shifts(["glioma", "nakao"], within_chromosomes=True)),
        "real": {
            n: Prepared(SEGMENT_FILES[n], **GLIOMA_OPTIONS if n == "glioma" else {})
            for n in ("glioma", "luad", "acc")
        },
        "matrix": Prepared(cohort("neve2006").matrix),
        "probes": [
            *simulated(samples=100, snr=NO_NOISE),
            *simulated(samples=50, snr=1),
            *simulated(samples=200, snr=0.1),
            *simulated(samples=10, snr=9),
        ],
        "segments": simulated(samples=100, snr=None),
    }


def event_figures(repeats, **options):
    cohorts = event_cohorts(repeats)
    real = {name: own.events(**options) for name, own in cohorts["real"].items()}
    row = {
        f"{kind}_shifts": np.mean([len(own.events(**options)) for own in cohorts[kind]])
        for kind in ("genome", "gaps")
    }
    least = [own.events(**options)["q_value"].min() for own in cohorts["genome"] + cohorts["small"]]
    row["least_null_q"] = np.nanmin([*least, 1])
    shifted = [own.events(**options) for own in cohorts["chromosome"]]
    row["chromosome_shifts"] = np.mean([(own["extent"] == "focal").sum() for own in shifted])
    row["known"] = sum((target_widths(own, name) <= 5).sum() for name, own in real.items())
    row["real_events"] = sum(map(len, real.values()))
    row["matrix_events"] = len(cohorts["matrix"].events(**options))
    for kind in ("probes", "segments"):
        found = [(own.events(**options), truth) for own, truth in cohorts[kind]]
        means = pd.DataFrame([judged(*pair) | {"events": len(pair[0])} for pair in found]).mean()
        row |= {f"{kind}_{name}": means[name] for name in ("strict", "power", "events")}
    return row


@cache
def tcga_cohorts():
    return {name: Prepared(path, genome="hg19") for name, path in TCGA_FILES.items()}


def target_figures(_):
    tables = {}
    with patch("admire_bridge.cnv.analysis.control_fdr", lambda *_: []):  # no events are needed
        for name, prepared in tcga_cohorts().items():
            study, own, found = prepared.analysis()
            tables[name] = study.findings(own, found).to_frame("targets")
    return scored(tables)["ours"]


def artefact_figures(repeats):
    trial = partial(cnv_artefacts.trial, "laml", 191, cnv_artefacts.KINDS)
    runs = pd.DataFrame([row for seed in range(repeats) for row in trial(seed)])
    return runs.query("fdr == 0.05")[["realised", "power"]].mean().to_dict()


def without(rule, figures, repeats):
    if isinstance(rule, dict):
        return figures(repeats, **rule)
    with patch.object(*rule):
        return figures(repeats)


STUDIES = {
    "events": (EVENT_RULES, event_figures),
    "targets": (TARGET_RULES, target_figures),
    "artefacts": (ARTEFACT_RULES, artefact_figures),
}


def main():
    given = arguments(__doc__, 8, STUDIES)
    warnings.simplefilter("ignore", ab.AdmireWarning)
    for part in given.parts:
        rules, figures = STUDIES[part]
        rows = {
            name: without(rule, figures, given.repeats)
            for name, rule in ({"all rules": {}} | rules).items()
        }
        show(f"{part}: without each rule", pd.DataFrame.from_dict(rows, orient="index"))


if __name__ == "__main__":
    main()
