"""Which rows of a matrix name which genes of the annotation."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

_ENSEMBL_VERSION = re.compile(r"(?i)^(ENS[A-Z]*G\d+)\.\d+(_\d+)?$")
_FLOAT_ID = re.compile(r"^(\d+)\.0$")


def match_genes(genes: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Pairs of a `gene`, by its place in the annotation, and a `row` of the matrix that names it.

    A name is a symbol, an Entrez ID, an Ensembl ID, or several with | between them. IDs count
    before symbols, and a symbol as written before one in another letter case.
    """
    places: list[defaultdict[str, list[int]]] = [defaultdict(list) for _ in range(3)]
    by_id, by_symbol, by_any_case = places
    for column in ("ensembl", "entrez", "gene"):
        for place, name in enumerate(genes[column].astype(object)):
            if not pd.isna(name) and (key := _gene_key(str(name))):
                (by_symbol if column == "gene" else by_id)[key].append(place)
                by_any_case[key.casefold()].append(place)
    pairs = []
    for row, name in enumerate(names):
        keys = [_gene_key(part) for part in name.split("|")]
        found = [by_id.get(key) for key in keys] + [by_symbol.get(key) for key in keys]
        found += [by_any_case.get(key.casefold()) for key in keys]
        pairs += [(place, row) for place in next(filter(None, found), [])]
    matched = np.array(pairs, np.int64).reshape(-1, 2)
    return pd.DataFrame(matched, columns=["gene", "row"]).drop_duplicates()


def _gene_key(name: str) -> str:
    versioned = _ENSEMBL_VERSION.match(name := name.strip()) or _FLOAT_ID.match(name)
    return versioned[1] if versioned else name
