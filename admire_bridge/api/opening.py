"""The copy-number result that a further analysis starts from."""

import os
from pathlib import Path

from admire_bridge.api.loading import load
from admire_bridge.api.results.cnv import CnvResult
from admire_bridge.api.results.cohorts import ANALYSIS, CnvCohorts
from admire_bridge.folders.format import RECORD, read_record
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few


def open_result(source: object, audit: Audit, role: str) -> CnvResult:
    """One cohort's result, or its folder, which the audit then records under `role`."""
    if isinstance(source, str | os.PathLike):
        folder = Path(source).expanduser()
        _refuse_cohorts(folder)
        source = load(folder)
        audit.read(role, folder / RECORD)
    if isinstance(source, CnvCohorts):
        name = repr(next(iter(source)))
        raise InputError(
            f"The {role} holds a result for each cohort ({first_few(source)}). Give one, "
            f"such as results[{name}], or in R results[[{name}]]."
        )
    if not isinstance(source, CnvResult):
        raise InputError(
            f"The {role} must be a copy-number result or its folder, from `admire cnv` or "
            f"`ab.admire`, not a {type(source).__name__}."
        )
    return source


def _refuse_cohorts(folder: Path) -> None:
    """By the record alone: loading them all can take minutes."""
    record = read_record(folder)
    if record["analysis"] == ANALYSIS:
        inner = [(folder / name).parent for name in record["files"] if name.endswith(RECORD)]
        raise InputError(
            f"{folder} holds a result for each cohort. Give the folder of one: {first_few(inner)}"
        )
