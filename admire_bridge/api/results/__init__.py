"""The public result objects: an analysis's findings, which can also be drawn and saved."""
