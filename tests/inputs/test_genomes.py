import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import cohort_of, counts, dense, seg

import admire_bridge as ab
from admire_bridge.genome.builds import sizes

# PAR1, the X-transposed region and PAR2 of GRCh37 and GRCh38.
SHARED_WITH_Y = {
    "hg19": [(1, 2_699_520), (88_400_000, 92_400_000), (154_931_044, 155_270_560)],
    "hg38": [(1, 2_781_479), (89_140_000, 93_330_000), (155_701_383, 156_040_895)],
}


def whole(build, names=None):
    return seg(
        *[("a", (names or {}).get(name, name), 1, size, 0) for name, size in sizes(build).items()]
    )


def chromosomes(table, **options):
    return list(dict.fromkeys(ab.read_segments(table, **options)["chrom"]))


def test_names_take_the_prevailing_style_and_natural_order():
    labels = [
        "chr10",
        "Chr2",
        "1",
        "chrx",
        "chrM",
        "chr1_KI270706v1_random",
        "GL000192.1",
        "chr6_cox_hap2",
    ]
    table = seg(*[("a", label, 1, 9, 0) for label in labels])
    assert chromosomes(table) == ["chr1", "chr2", "chr10", "chrX"]
    assert counts(cohort_of(table)[1])["minor_contigs"] == 4


def test_23_is_x_in_human_data_only():
    assert chromosomes(whole("hg19", {"X": 23, "Y": 24}))[-2:] == ["X", "Y"]
    assert chromosomes(seg(("a", 23, 1, 9, 0)), genome="GRCh38") == ["X"]
    assert chromosomes(whole("danRer11"))[-3:] == ["23", "24", "25"]
    assert chromosomes(seg(*[("a", n, 1, 10**7, 0) for n in range(1, 25)]))[-2:] == ["23", "24"]


def test_the_tenth_chromosome_of_yeast_is_no_sex_chromosome():
    markers = cohort_of(whole("sacCer3"))[0].markers
    assert markers.chromosomes[7:11] == ("VIII", "IX", "X", "XI")
    assert not markers.own_background.any()


@pytest.mark.parametrize(
    ("build", "given"),
    [("hg19", "hg38"), ("hg38", "hg19"), ("hg18", "hg19"), ("hg19", "mm10"), ("mm10", "hg38")],
)
def test_a_wrong_genome_names_the_likely_one(build, given):
    assert cohort_of(whole(build))[1].understood["genome"] == build
    with pytest.raises(ab.InputError, match=f"likely build is {build}"):
        cohort_of(whole(build), genome=given)


def test_a_last_bin_may_run_past_the_end_but_nothing_far():
    table = whole("hg38")
    table.loc[0, "end"] = 249_000_000
    assert cohort_of(table, genome="hg38")[0].markers.positions.max() == 249_000_000
    many = pd.concat([table.assign(sample=name) for name in "abc"], ignore_index=True)
    many.loc[0, "end"] = 9 * 10**9
    with pytest.raises(ab.InputError, match="1 reaches 9,000,000,000"):
        cohort_of(many)


def mixed_sexes(build, levels, n=30, x_gain=0.0, focal_loss=False):
    """Noise on the autosomes; X and Y at the `levels` that a reference gives women and men."""
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"sample": [f"s{s}" for s in range(n)], "Sex": ["F", "male"] * (n // 2)})
    rows = []
    for number, sample in enumerate(sheet["sample"]):
        for name, size in sizes(build).items():
            level = levels[name][number % 2] if name in levels else 0
            level += x_gain * (name == "X" and number % 5 < 2)
            special = (
                [(*region, 0) for region in SHARED_WITH_Y[build]] if name == "X" and level else []
            )
            if name == "X" and focal_loss and number % 3 == 0:
                special = sorted(
                    [*special, (31_000_000 - 9999 * number, 32_000_000 + 7777 * number, level - 1)]
                )
            start = 1
            for first, last, value in special:
                # Callers place a border only roughly.
                first, last = (
                    max(1, first - rng.integers(50_000)),
                    min(size, last + rng.integers(50_000)),
                )
                rows += [(sample, name, start, first - 1, level)] * int(first > start) + [
                    (sample, name, first, last, value)
                ]
                start = last + 1
            rows += [(sample, name, start, size, level)] * int(start <= size)
    table = seg(*rows)
    table["n_markers"] = (table.end - table.start) // 100_000 + 4
    return table.assign(log2=table.log2 + rng.normal(0, 0.02, len(table))), sheet


REFERENCES = {
    "female": {"X": (0, -1), "Y": (-5, 2)},
    "male": {"X": (1, 0), "Y": (-5, 0)},
    "pooled, on an array": {"X": (0.25, -0.35), "Y": (-2, 0.6)},
    "two copies": {"X": (0, -1), "Y": (-5, -1)},
}


@pytest.mark.parametrize("build", SHARED_WITH_Y)
@pytest.mark.parametrize("reference", REFERENCES)
def test_a_mix_of_sexes_makes_no_event(build, reference):
    table, sheet = mixed_sexes(build, REFERENCES[reference])
    for options in ({}, {"sample_sheet": sheet}):
        cohort, _ = cohort_of(table, **options)
        assert np.nanmax(np.abs(dense(cohort))) < 0.15
        assert cohort.markers.chromosomes[-1] == ("Y" if options else "X")
        assert cohort.markers.own_background.sum() == (0 if options else 1)
        assert not ab.admire(table, **options).to_frame()["chrom"].isin(["X", "Y"]).any()


def test_x_alone_hides_its_pseudoautosomal_regions():
    table, _ = mixed_sexes("hg38", REFERENCES["female"])
    assert np.nanmax(np.abs(dense(cohort_of(table[table.chrom == "X"])[0]))) < 0.15


def test_focal_events_on_x_need_no_sexes_and_whole_x_events_do():
    table, sheet = mixed_sexes("hg19", REFERENCES["female"], x_gain=0.58, focal_loss=True)

    def on_x(**options):
        events = ab.admire(table, fdr=0.05, **options).to_frame().query("chrom == 'X'")
        return set(zip(events.direction, events.end - events.start > 5e7, strict=True))

    assert on_x() == {("loss", False)}
    assert {("loss", False), ("gain", True)} <= on_x(sample_sheet=sheet)


def test_sexes_as_numbers_are_refused():
    table, sheet = mixed_sexes("hg19", REFERENCES["female"], n=4)
    with pytest.raises(ab.InputError, match="female, male"):
        cohort_of(table, sample_sheet=sheet.assign(Sex=[1, 2, 1, 2]))
