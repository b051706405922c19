"""From what the user has to the `Cohort` that the analysis starts from."""

from admire_bridge.cnv.prepare.pipeline import build_cohort

__all__ = ["build_cohort"]
