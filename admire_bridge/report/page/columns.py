"""How the columns of the results' tables are titled and shown. One that is not listed shows too."""

from typing import Literal, NamedTuple

import pandas as pd

Kind = Literal["text", "truth", "count", "number", "share", "chance"]

# The title, and the meaning.
_WORDS = {
    "chrom": ("Chr", ""),
    "start": ("Start", "1-based"),
    "p_value": ("p-value", ""),
    "q_value": ("q-value", "False discovery rate of the list that ends here"),
    "e_value": ("E-value", "How many findings this strong chance alone would give"),
    "n_patients": ("Patients", ""),
    "n_carriers": ("Carriers", ""),
    "n_samples": ("Samples", ""),
    "frequency": ("Frequency", "Share of the patients who have the change"),
    "focal_frequency": ("Focal", "Share of the patients who have it beyond their surroundings"),
    "high_frequency": ("High level", "Share of the patients with an amplification or a deep loss"),
    "other_frequency": ("In the others", ""),
    "n_other_carriers": ("Carriers of the other", ""),
    "n_both": ("Both", "Patients who carry both"),
    "expected_both": ("Both, expected", "From each tumour's overall amount of change"),
    "aneuploidy": ("Aneuploidy", "Number of autosomal arms that are gained or lost"),
    "flag": ("Flag", "A reason to doubt that the change is selected for"),
    "parent": ("Within", "The event that this one is nested in"),
    "amplitude": ("log2", "Carriers' mean log2 ratio, against the background if nested or focal"),
    "stability": ("Stability", "Share of resampled cohorts in which it is found"),
    "covered": ("Measured", "Share of the markers"),
    "gained": ("Gained", "Share of the measured markers"),
    "lost": ("Lost", "Share of the measured markers"),
    "noise": ("Noise", "Standard deviation from one probe to the next"),
    "local_fdr": ("Local FDR", "Chance that this gene is not differential"),
    "copy_rank": ("By copies alone", "Its rank by copy number alone"),
    "slope": ("Slope", "Change in expression per log2 ratio of copy number"),
}
_SHARES = ("frequency", "_expected", "covered", "gained", "lost", "stability")
_CHANCES = ("p_value", "q_value", "e_value", "local_fdr")


class Column(NamedTuple):
    title: str
    kind: Kind
    meaning: str


def column_for(name: str, cells: pd.Series) -> Column:
    plain = name.replace("_value", "-value").replace("_", " ")
    title, meaning = _WORDS.get(name, (plain[:1].upper() + plain[1:], ""))
    return Column(title, _kind(name, cells), meaning)


def _kind(name: str, cells: pd.Series) -> Kind:
    if pd.api.types.is_bool_dtype(cells):
        return "truth"
    if pd.api.types.is_integer_dtype(cells):
        return "count"
    if not pd.api.types.is_numeric_dtype(cells):
        return "text"
    if name.endswith(_SHARES) and not (cells.abs() > 1).any():
        return "share"
    return "chance" if name.endswith(_CHANCES) else "number"
