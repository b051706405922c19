"""The plots and the page of a copy-number result."""
