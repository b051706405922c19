"""What recurs in a cohort without being cancer's doing, and the cohort without it."""
