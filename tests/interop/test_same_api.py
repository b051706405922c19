"""R has all that Python has. These tests need no R."""

import inspect
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import admire_bridge as ab

PACKAGE = Path(__file__).parents[2] / "r_wrapper"
generator = SimpleNamespace(**runpy.run_path(str(PACKAGE / "tools/generate.py")))
EXPORTS = re.findall(
    r"^(?:export|exportMethods|exportClasses|S3method)\(([\w.]+)",
    (PACKAGE / "NAMESPACE").read_text(),
    re.MULTILINE,
)
PUBLIC = {name: getattr(ab, name) for name in ab.__all__}

BY_HAND = {"load": "loadResult"}
ONLY_FOR_PYTHON = {"from_granges", "seqinfo_of", "to_granges"}
# The R function that gives each part of a result.
OF_ANY_RESULT = {
    "loadResult": "from_saved",
    "saveResult": "save",
    "show": "summary",
    "as.data.frame": "to_frame",
    "plot": "plot",
    "plotNames": "plots",
    "exportPlot": "save_plot",
}
PARTS = {
    "CnvResult": {
        "cnvTargets": "targets",
        "cnvArtefacts": "artefacts",
        "cnvByTarget": "target_calls target_values target_focal_calls target_states",
        "runInfo": "builds",
        "cnvEvents": "events",
        "cnvPeaks": "peaks",
        "cnvEventGenes": "event_genes",
        "cnvGenes": "genes",
        "cnvBands": "bands",
        "cnvArms": "arms",
        "cnvGroups": "groups",
        "cnvTargetGroups": "target_groups",
        "cnvCooccurrence": "cooccurrence",
        "cnvByEvent": "event_amplitudes event_calls samples sample_sheet aneuploidy",
        "cnvByGene": "gene_values gene_calls gene_copies gene_minor_copies gene_loh",
        "cnvByArm": "arm_loh arm_values arm_calls",
        "cnvCarriers": "carriers",
    },
    "CnvCohorts": {"cnvTargets": "targets", "cnvEvents": "events", "resultTable": "cohorts"},
    "TwilightResult": {
        "resultTable": "genes effect_sizes permutation_map permutations",
        "twilightPi0": "pi0",
        "hiddenFactors": "hidden_factors",
        "runInfo": "pi0_interval penalty baseline case comparison null s0 confidence_line",
    },
    "GisticResult": {
        "gisticPeaks": "peaks narrow_peaks regions",
        "gisticScores": "scores",
        "gisticByPeak": "calls copy_changes",
        "resultTable": "arms peak_genes",
    },
    "ValidationResult": {"validatedByTarget": "targets target_calls samples"},
    "GisticComparison": {"gisticMatches": "ranges"},
    "DosageResult": {
        "dosageGenes": "genes gene",
        "dosagePoints": "points",
        "resultTable": "events samples left_out",
        "dosageTargets": "targets",
        "runInfo": "pi0",
    },
}
# The kind of PyRanges, and the arrays that the engine computes on.
INTERNAL_PARTS = {"flavour", "cohort"}
# In R, the cohorts are a list.
INTERNAL_PARTS |= {"of", "cohort_records", "get", "items", "keys", "values"}


def test_every_function_is_in_r():
    functions = {name for name, value in PUBLIC.items() if inspect.isfunction(value)}
    assert functions - ONLY_FOR_PYTHON == {*generator.R_NAMES, *BY_HAND}, "see tools/generate.py"
    assert {*generator.R_NAMES.values(), *BY_HAND.values()} <= set(EXPORTS)


def test_options_defaults_and_help_are_current():
    assert generator.TARGET.read_text() == generator.source(), "run r_wrapper/tools/generate.py"


@pytest.mark.parametrize("name", [n for n, kind in PUBLIC.items() if hasattr(kind, "from_saved")])
def test_every_part_of_a_result_is_in_r(name):
    givers = OF_ANY_RESULT | PARTS[name]
    parts = {part for part in dir(PUBLIC[name]) if not part.startswith("_")}
    assert parts - INTERNAL_PARTS - set(" ".join(givers.values()).split()) == set()
    assert {name, *givers} <= set(EXPORTS)


def test_the_versions_agree():
    assert f"\nVersion: {ab.__version__}\n" in (PACKAGE / "DESCRIPTION").read_text()
