"""The words for a value that is not there."""

import re

# In any column, spelt exactly so.
MISSING = (
    *("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "None", "<NA>", ".", "-"),
    *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "#NULL!"),
)
# In a column that describes samples, in any letter case and with any punctuation.
_UNKNOWN = frozenset(
    (
        *("", "unknown", "unk", "na", "nan", "none", "null", "missing", "notknown", "notreported"),
        *("notavailable", "notapplicable", "notspecified", "unspecified", "unassigned", "tbd"),
        *("notevaluated", "discrepancy", "pending", "notcollected", "notallowedtocollect"),
    )
)
# As a group, these say something: no treatment, a negative test, a null allele, sodium.
_GROUPS = ("None", "none", "NONE", "-", "null", "Null", "na", "Na")


def names_no_one(cell: str) -> bool:
    """Whether a cell that should give a patient or a sex says that it is unknown, as "?" does."""
    return _letters(cell) in _UNKNOWN


def names_no_group(cell: str) -> bool:
    """Whether a cell of a sample sheet is missing, or says so in words, as [Not Available] does."""
    says_unknown = cell in MISSING or cell in ("?", "'--") or _letters(cell) in _UNKNOWN - {""}
    return says_unknown and cell not in _GROUPS


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell.casefold())
