"""From the callers' files to segments or probes."""
