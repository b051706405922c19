"""report.html, whichever analysis it describes."""
