"""ADMIRE as published: one Gaussian null for the genome, and every event masked from it."""

import math
from collections.abc import Iterator

from admire_bridge.cnv.core.aggregate import aggregate, patient_profiles
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.event import Event, Fit, Region, Search
from admire_bridge.cnv.core.evidence import Evidence
from admire_bridge.cnv.core.intervals import Intervals, stretches
from admire_bridge.cnv.core.method import Method, Settings
from admire_bridge.cnv.core.null.gaussian import GaussianModel
from admire_bridge.runtime.parallel import Mapper


class Paper(Method):
    n_families = 1
    least_background = 0.1

    def __init__(self, cohort: Cohort, settings: Settings, mapper: Mapper) -> None:
        self.cap = settings.cap or math.inf
        profiles = patient_profiles(cohort, self.cap, mapper=mapper)
        total = aggregate(profiles, mapper)
        super().__init__(cohort.markers, total[None], settings, mapper)
        model = GaussianModel(cohort.markers, profiles, self.scales, mapper)
        both = Search(profiles, total, 0, model, cohort.directions, share=1 / 2)
        self.genome_search = self.own_search = both

    def family_of(self, event: Event) -> int:
        return 0

    def mask_level(self, level: float) -> float:
        return level

    def extents(self, evidence: Evidence, level: float) -> Intervals:
        return stretches(evidence.log_e <= math.log(level))

    def delimit(self, region: Region, fit: Fit, part: Evidence, level: float) -> Iterator[Event]:
        for first, last in self.extents(part, level).tolist():
            start, stop, sign = part.start + first, part.start + last, part.sign
            log_e, scale = part.strongest(first, last)
            broad = self.is_broad(start, stop)
            at_border = self.touches_border(region, start, stop, sign)
            yield Event(start, stop, sign, broad, log_e, scale, fit, region.parent, at_border)
