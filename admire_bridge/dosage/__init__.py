"""Which genes of an event follow their copy number."""
