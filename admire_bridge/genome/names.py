"""The names of chromosomes."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

_PREFIX = re.compile(r"(?i)^chr(om(osome)?)?[_ ]?(?=.)")
# NCBI numbers the human chromosomes from NC_000001, and the mouse's from NC_000067.
_ACCESSION = re.compile(r"NC_0000(\d\d)\.\d+")
_OF_MOUSE = {str(66 + n): str(n) for n in range(1, 20)} | {"86": "X", "87": "Y"}
_NUMBER = re.compile(r"\d{1,9}([.,]\d*)?([eE][-+]?\d{1,2})?")
_MINOR_CONTIG = re.compile(
    r"(?i)^(M|MT|mito\w*|XY|PAR[12]?|0|EBV|hs37d5|Un|U|Uextra|NC_007605.*|NC_012920.*)$"
    r"|^(Un_|HLA-|HSCHR|HG\d+.*PATCH|N[TW]_\d|(GL|KI|JH|KN|KQ|KV|KZ|ML|MU)\d{6})"
    r"|^(HPV-?m?\w+|CMV|H[BC]V(-\d)?|HIV-\d|HTLV-\d|KSHV|MCV|SV40)$"
    r"|_(random|alt|fix|decoy|hap\d*)$"
)
_ROMAN = [
    tens + ones
    for tens in ("", "X", "XX")
    for ones in ["", *["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]]
]


def bare_name(label: str) -> str:
    """The one name of chr1, Chr1, 01 and 1.0."""
    name = _PREFIX.sub("", unicodedata.normalize("NFKC", label)).rstrip(".")
    if accession := _ACCESSION.fullmatch(name):
        name = _OF_MOUSE.get(accession[1], accession[1])
    if _NUMBER.fullmatch(name) and (number := float(name.replace(",", "."))).is_integer():
        return str(int(number))
    return name.upper() if re.fullmatch(r"(?i)\d?[a-z]|[ivx]+|mt|xy", name) else name


def has_prefix(label: str) -> bool:
    return _PREFIX.match(label) is not None


def is_minor_contig(name: str) -> bool:
    """Alternate and unplaced contigs, decoys, viruses and the mitochondrion."""
    return _MINOR_CONTIG.search(name) is not None


def sex_chromosomes(names: Collection[str]) -> tuple[str | None, str | None]:
    """The chromosome that both sexes have and the one that only one has: X and Y, or Z and W."""
    if "IX" in names or "XI" in names:
        return None, None  # X is the tenth
    shared, single = "ZW" if "Z" in names and "X" not in names else "XY"
    return shared if shared in names else None, single if single in names else None


def are_autosomes(labels: Collection[str]) -> NDArray[np.bool_]:
    names = [bare_name(label) for label in labels]
    return np.array([name not in sex_chromosomes(names) for name in names], bool)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts S2 before S10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def in_genome_order(names: Collection[str]) -> list[str]:
    if "II" in names and all(name in _ROMAN for name in names):
        return sorted(names, key=_ROMAN.index)
    return sorted(names, key=natural_key)
