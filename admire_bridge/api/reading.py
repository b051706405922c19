"""Segments as one tidy table. Apart from `checking`, which loads the compiled kernels."""

from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.cnv.read import segments

read_segments = accepting_r_objects(segments.read_segments)
