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
    )
)
# As a group, these say something: no treatment, a negative test, a null allele, sodium.
_GROUPS = ("None", "-", "null", "na")


def names_no_one(cell: str) -> bool:
    """Whether a cell that should give a patient or a sex says that it is unknown, as "?" does."""
    return re.sub(r"[\W_]+", "", cell.casefold()) in _UNKNOWN


def names_no_group(cell: str) -> bool:
    return cell in MISSING and cell not in _GROUPS
