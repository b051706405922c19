"""The statistics of the dosage test, on arrays."""
