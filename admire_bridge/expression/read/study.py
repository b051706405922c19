"""Match what is known of the samples to the matrix, and make the design of the test."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.options import PermutationOptions
from admire_bridge.expression.read.columns import Column, ColumnFinder
from admire_bridge.expression.read.covariates import nuisance_of
from admire_bridge.expression.read.matrix import has_names, on_log_scale, read_expression
from admire_bridge.expression.read.pairs import blocks_of, whole_pairs
from admire_bridge.expression.read.patients import NO_PATIENTS, by_patient, find_patients
from admire_bridge.expression.read.questions import read_question
from admire_bridge.expression.study import Study
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.amounts import kind_of, without_kind


def read_study(
    matrix: object,
    labels: object,
    own_columns: Mapping[str, object],
    given: PermutationOptions,
    audit: Audit,
) -> Study:
    _refuse_conflicts(given)
    expression, obs = read_expression(matrix, audit)
    adjust = given.adjust or []
    covariates = [name if name in own_columns else without_kind(name) for name in adjust]
    name = labels if isinstance(labels, str) else str(getattr(labels, "name", None) or "labels")
    labels = without_kind(labels) if isinstance(labels, str) else labels
    source = obs if given.sample_sheet is None else given.sample_sheet
    wanted = [labels, given.block, given.interaction, *covariates]
    finder = ColumnFinder(expression, has_names(matrix), source, wanted, audit)

    def column(name: str, argument: str) -> Column:
        return finder.column(own_columns.get(name, name), name, argument)

    label = finder.column(labels, without_kind(name), "labels")
    block = column(given.block, "block") if given.block else None
    second = column(given.interaction, "interaction") if given.interaction else None
    nuisance = [column(covariate, "adjust") for covariate in covariates]
    patient = (
        None if given.patient in (None, NO_PATIENTS) else column(str(given.patient), "patient")
    )
    patients = find_patients(patient, finder, label, given.patient == NO_PATIENTS, audit)

    samples = np.array(expression.samples, object)
    unseen = sorted(set(label.sheet.samples) - set(label.listed))
    audit.count("samples_not_in_matrix", len(unseen), "samples are not in the matrix", unseen)
    used = (label.text != "") & (second is None or second.text != "")
    audit.count("unlabelled", (~used).sum(), "samples left out for lack of a label", samples[~used])
    question, variable = read_question(label, kind_of(name), second, used, given)
    other = used & np.isnan(variable)
    audit.count("other_groups", other.sum(), "samples of other groups left out", samples[other])
    used &= ~other
    if given.paired and block is None and len(set(patients[used])) < used.sum():
        audit.understood["pairs"], blocks = "by patient", patients
    else:
        blocks = blocks_of(block, label, variable, given.paired, audit)
    for known in nuisance + ([block] if block else []):
        lacking = used & (known.text == "")
        what = "samples left out for lack of a covariate or block"
        audit.count("no_covariate", lacking.sum(), what, samples[lacking])
        used &= ~lacking
    if given.paired:
        used &= whole_pairs(blocks, variable, used, samples, audit)
    if used.sum() < 3:
        changes = "".join(f" {line}." for line in audit.lines())
        raise InputError(f"A test takes at least 3 samples, and {used.sum()} are left.{changes}")

    regressors = nuisance_of(zip(adjust, nuisance, strict=True), used, audit)
    of_samples = Design(variable[used], pd.factorize(blocks[used])[0], regressors)
    design, units, matched = by_patient(of_samples, patients[used], samples[used], audit)
    design = question.put_to(design, matched | given.paired)
    _refuse_untestable(design, question.name)
    expression = on_log_scale(expression.of_samples(used), given.transform, audit)
    study = Study(expression, design, question, units, math.ceil(given.min_present * used.sum()))
    return study.centred() if expression.transform == "log-cpm" else study


def _refuse_conflicts(given: PermutationOptions) -> None:
    asked = [name for name in ("contrast", "interaction") if getattr(given, name) is not None]
    if asked and given.score != "moderated":
        raise InputError(f"{asked[0]} takes the moderated score. Leave out score and s0.")
    if asked and given.paired:
        raise InputError(f"Leave out paired: with {asked[0]}, name the patients with patient.")
    if given.contrast is not None and (len(asked) > 1 or given.baseline or given.case):
        raise InputError(
            "contrast says what is compared. Leave out baseline, case and interaction."
        )


def _refuse_untestable(design: Design, name: str) -> None:
    if np.ptp(design.variable) == 0:
        raise InputError(f"{name} is the same in all {len(design.variable)} samples that are left.")
    if design.confounded:
        raise InputError(
            f"{name} cannot be told from the blocks and covariates: they determine it. Leave out "
            "the one that does. Patients whose samples are all in one group are no blocks: name "
            "their column with patient."
        )
    if design.degrees_of_freedom < 1:
        raise InputError(
            f"{len(design.variable)} samples are too few for these blocks and covariates: nothing "
            "is left to estimate the variance from. Adjust for less. A patient's samples in one "
            "group count as one."
        )
