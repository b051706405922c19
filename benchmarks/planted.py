"""Score a saved result against the events that were planted in its input."""

import pandas as pd

import admire_bridge as ab
from validation.large_cohorts import found_and_false


def score(result: str, truth: str) -> str:
    events, planted = ab.load(result).to_frame(), pd.read_csv(truth, sep="\t")
    found, false = found_and_false(events, planted)
    return f"{found} of {len(planted)} found; {false} of {len(events)} reported are false"
