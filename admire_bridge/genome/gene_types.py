"""Which genes code for a protein."""

from functools import cache
from importlib.resources import files

import pandas as pd

from admire_bridge.numeric.types import Bools

# What the nomenclatures of human and mouse reserve for other genes, and for those without a name.
_NON_CODING_NAME = (
    r"(?i)(LOC|LINC|MIR|GM|FLJ|ENS[A-Z]*G)\d|MIRLET|HSA-|SNOR|RNU|RN7S|.*(-AS\d*|-IT\d*|-DT|RIK)$"
)


def are_coding(genes: pd.DataFrame) -> Bools:
    """As the human gene of that name does, and otherwise by the form of the name."""
    names = genes["gene"].astype(str)
    types = _human_types()
    rows = types.index.get_indexer(names.str.upper())
    coding: Bools = types.to_numpy(bool)[rows]
    coding[rows < 0] = ~names[rows < 0].str.match(_NON_CODING_NAME).to_numpy(bool)
    return coding


@cache
def _human_types() -> pd.Series:
    with files(__package__).joinpath("data", "gene_types.tsv.gz").open("rb") as stream:
        table = pd.read_csv(stream, sep="\t", compression="gzip", na_filter=False)
    return table.set_index("gene")["coding"]
