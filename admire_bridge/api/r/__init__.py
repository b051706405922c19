"""The way in for R: the R package's calls, and R's objects as arguments."""
