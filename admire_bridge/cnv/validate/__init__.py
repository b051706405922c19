"""Whether targets that were found elsewhere hold in a new cohort."""
