"""Many cohorts in one run: the option `by`."""
