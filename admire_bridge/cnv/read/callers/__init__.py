"""What each copy-number caller writes. A new caller is a new entry in its family's file."""

from admire_bridge.cnv.read.callers import allelic, depth, general

# A table is of the first caller whose columns it has.
CALLERS = (*allelic.CALLERS, *depth.CALLERS, *general.CALLERS)
CALLER_NAMED = {caller.name: caller for caller in CALLERS}
ANY_TABLE = CALLERS[-1]
MATRIX = "matrix"
