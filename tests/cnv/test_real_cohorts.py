"""The analysis on real cohorts: what is known to recur in them, and what shifts leave."""

import numpy as np
import pytest
from cnv_cohorts import (
    DATA,
    GLIOMA_OPTIONS,
    SEGMENT_FILES,
    cohort,
    narrowest_at,
    normal_arrays,
    target_widths,
)

import admire_bridge as ab

pytestmark = pytest.mark.usefixtures("shared")


def gliomas(**options):
    return ab.admire(SEGMENT_FILES["glioma"], **GLIOMA_OPTIONS | options).to_frame()


def test_glioma_targets():
    events = gliomas()
    whole = events.query("end - start > 120e6")
    assert {("7", "gain"), ("10", "loss")} <= set(zip(whole.chrom, whole.direction, strict=True))
    assert (target_widths(events, "glioma") <= 5).sum() >= 10


def test_luad_and_acc_targets():
    widths = [target_widths(ab.admire(SEGMENT_FILES[n]).to_frame(), n) for n in ("luad", "acc")]
    assert sum((own <= 5).sum() for own in widths) >= 20


def test_paper_method_reproduces_the_paper():
    events = gliomas(method="paper")
    assert 150 <= len(events) <= 300
    for gene in ("NF1", "CDKN2C"):
        assert narrowest_at(events, "hg16", gene, "loss")["mb"].item() <= 2
    assert narrowest_at(events, "hg16", "CHD5", "loss")["level"].item() > 1


def test_normal_arrays_give_nothing():
    assert len(normal_arrays()) == 20
    assert gliomas(keep=normal_arrays(), fdr=0.05).empty


@pytest.mark.parametrize(("name", "chrom"), [("nakao", "20"), ("neve2006", "8")])
@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_probe_matrices_show_their_common_gain(name, chrom, method):
    events = ab.admire(DATA / f"matrices/{name}.tsv.gz", method=method).to_frame()
    assert len(events.query(f"chrom == '{chrom}' and direction == 'gain' and q_value < 1e-3"))


def test_shifted_laml_fools_the_paper_method_only():
    shifts = [
        cohort("laml").shifted(np.random.default_rng(seed), n_samples=60) for seed in range(16)
    ]
    assert sum(len(ab.admire(s, fdr=0.05).to_frame()) > 0 for s in shifts) <= 3
    assert all(len(ab.admire(s, method="paper", min_patients=0).to_frame()) for s in shifts[:2])


def test_centring_x_on_itself_makes_no_event_at_its_ends():
    """Tested apart, gains and losses both piled up there, in every shift of a large cohort."""
    shifts = [cohort("crc").shifted(np.random.default_rng(seed)) for seed in range(4)]
    events = [ab.admire(shift, fdr=0.05, resamples=0).to_frame() for shift in shifts]
    assert sum((own["chrom"] == "X").any() for own in events) <= 1


def test_a_shifted_panel_has_no_targets_where_its_markers_are_dense():
    shifts = [cohort("crc").shifted(np.random.default_rng(seed)) for seed in range(3)]
    targets = [ab.admire(own, resamples=0).to_frame("targets") for own in shifts]
    assert sum((own["q_value"] <= 0.05).sum() for own in targets) <= 1
