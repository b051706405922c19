"""From events to answers: which genes and bands, in which samples, arms and groups."""
