"""The statistics of ADMIRE, on arrays."""
