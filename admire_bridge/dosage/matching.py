"""Which rows of a matrix name which genes of the annotation."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

_ENSEMBL_VERSION = re.compile(r"(?i)^(ENS[A-Z]*G\d+)\.\d+(_\d+)?$")
_FLOAT_ID = re.compile(r"^(\d+)\.0$")


def match_genes(genes: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Pairs of a `gene`, by its place in the annotation, and a `row` of the matrix that names it.

    A name is a symbol, an Entrez ID, an Ensembl ID, or several with | between them. IDs count
    before symbols, and a symbol as written before one in another letter case.
    """
    ensembl, entrez, symbols = (_keys(genes[column]) for column in ("ensembl", "entrez", "gene"))
    by_id, by_symbol = _places(ensembl + entrez), _places(symbols)
    by_any_case = _places((key.casefold(), place) for key, place in ensembl + entrez + symbols)
    pairs = []
    for row, name in enumerate(names):
        keys = list(map(_gene_key, name.split("|")))
        found = chain(
            map(by_id.get, keys),
            map(by_symbol.get, keys),
            map(by_any_case.get, map(str.casefold, keys)),
        )
        for place in next(filter(None, found), ()):
            pairs.append((place, row))
    matched = np.array(pairs, np.int64).reshape(-1, 2)
    return pd.DataFrame(matched, columns=["gene", "row"]).drop_duplicates()


def _keys(names: pd.Series) -> list[tuple[str, int]]:
    """The key of each name that there is, and its place."""
    keys = map(_gene_key, map(str, names.astype(object).fillna("")))
    return [(key, place) for place, key in enumerate(keys) if key]


def _places(keys: Iterable[tuple[str, int]]) -> dict[str, tuple[int, ...]]:
    places: dict[str, tuple[int, ...]] = {}
    for key, place in keys:
        places[key] = (*places.get(key, ()), place)
    return places


def _gene_key(name: str) -> str:
    name = name.strip()
    versioned = "." in name and (_ENSEMBL_VERSION.match(name) or _FLOAT_ID.match(name))
    return versioned[1] if versioned else name
