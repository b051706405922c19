"""Targets at their fixed places in a second cohort."""

from functools import reduce

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from cohorts import Toy

import admire_bridge as ab
from admire_bridge.cli import main
from admire_bridge.numeric.exact_sums import upper_tail


@pytest.fixture(scope="module")
def second():
    """It has the first cohort's gain on 1, all of 2 lost in place of its focal loss, and no 3q."""
    return Toy(50, seed=1).add(1, 50, 51, 0.8, range(15)).add(2, 0, 100, -0.5, range(30))


def validated(targets, data, **options):
    with pytest.warns(ab.AdmireWarning, match="have the name of one in which"):
        return ab.validate(targets, data, **{"center": "none", "value_scale": "log2"} | options)


@pytest.mark.parametrize("n_terms", [1, 2, 7, 300])
def test_the_tail_of_a_sum_is_exact(n_terms):
    masses = np.random.default_rng(n_terms).dirichlet([20, 1, 0.3, 0.1], n_terms) * 0.996 + 0.001
    tails = reduce(np.convolve, masses)[::-1].cumsum()[::-1]
    for total in np.flatnonzero(tails > 1e-200)[:: 1 + n_terms // 10]:
        assert upper_tail(masses, total) == pytest.approx(tails[total], rel=1e-6, abs=0)


@pytest.mark.parametrize("platform", ["segments", "sparse probes"])
def test_a_target_holds_only_if_it_recurs_focally(result, second, platform):
    data = second.segments() if platform == "segments" else second.matrix(noise=0.1)[::4]
    data["chrom"] = "chr" + data["chrom"]
    found = validated(result, data)
    table = found.to_frame().set_index("chrom")
    strongest = table[~table.index.duplicated()]
    assert table["target"].tolist() == result.to_frame("targets")["target"].tolist()
    assert set(table.index[table["validated"]]) == {"chr1"}
    assert strongest.loc["chr1", "q_value"] < 1e-6
    assert strongest.loc["chr2", "frequency"] >= 0.6
    assert (found.target_calls.loc[strongest.loc["chr1", "target"], second.samples[:15]] > 0).all()
    assert (found.target_calls > 0).sum(axis=1).tolist() == table["n_patients"].tolist()


def test_p_values_are_uniform_where_nothing_recurs():
    """At the ends of chromosomes too, where a single breakpoint looks focal."""
    ends, inner = [], []
    for seed in range(15):
        starts = np.tile([1, 30_000_000, 60_000_000, 99_700_000], 8)
        chroms, directions = np.repeat([*"1234"], 8), np.tile(np.repeat(["gain", "loss"], 4), 4)
        regions = pd.DataFrame(
            {"chrom": chroms, "start": starts, "end": starts + 300_000, "direction": directions}
        )
        toy = Toy(30, seed)
        for column in toy.values.T:
            column[:] = 3 * np.concatenate(
                [np.roll(own, toy.rng.integers(1000)) for own in column.reshape(4, -1)]
            )
        found = ab.validate(regions, toy.segments(), markers=toy.markers, value_scale="log2")
        p = found.to_frame()["p_value"].to_numpy().reshape(-1, 4)
        ends += [*p[:, [0, 3]].ravel()]
        inner += [*p[:, 1:3].ravel()]
    for p in map(np.array, (ends, inner)):
        assert (p < 0.05).mean() < 0.09
        assert 0.35 < (p < 0.5).mean() < 0.6


def test_more_samples_of_a_patient_are_no_more_evidence(result):
    toy = Toy(30, seed=2).add(1, 50, 51, 1.0, range(10))
    sheet = pd.DataFrame({"sample": toy.samples, "patient": ["one"] * 10 + toy.samples[10:]})
    apart, joined = (
        validated(result, toy.segments(), sample_sheet=own).to_frame().query("chrom == '1'").iloc[0]
        for own in (None, sheet)
    )
    assert apart["p_value"] < 1e-6 < 1e-3 < joined["p_value"]
    assert joined["n_measured"] == 21


def test_a_bed_file_in_the_shell(second, tmp_path):
    rows = ["1 50000000 51000000 A_amp", "2 0 100000000 Any-DP1", "9 5 9 loss", "1 9 900000 loss"]
    bed, segments, folder = (tmp_path / name for name in ("t.bed", "new.seg", "out"))
    bed.write_text("track name=x\n" + "\n".join(rows).replace(" ", "\t"))
    second.segments().to_csv(segments, sep="\t", index=False)
    arguments = [str(own) for own in ("validate", bed, segments, "-o", folder)]
    run = CliRunner().invoke(main, [*arguments, "--center", "none"])
    assert "2 of 3 tested targets hold at FDR 0.05" in run.output
    loaded = ab.load(folder)
    table = loaded.to_frame()
    assert list(table)[:5] == ["target", "frequency", "focal_frequency", "p_value", "q_value"]
    assert table["target"].tolist() == ["A_amp", "Any-DP1", "loss 9:6-9", "loss 1:10-900000"]
    assert table["extent"][:2].tolist() == ["focal", "broad"]
    assert table.loc[2, ["frequency", "p_value"]].isna().all()
    assert loaded.record["changes"]["unmeasured_targets"]["count"] == 1
    assert loaded.targets.df["Start"].max() == 50_000_000
    calls = pd.read_csv(folder / "target_calls.tsv", sep="\t", index_col=0)
    np.testing.assert_array_equal(calls, loaded.target_calls)


def test_a_result_without_targets(analysed, second, tmp_path):
    found = validated(analysed(Toy().segments(), fwer=1e-9), second.segments())
    assert (
        ab.load(found.save(tmp_path)).summary().endswith("0 of 0 tested targets hold at FDR 0.05")
    )


@pytest.mark.parametrize(
    ("region", "options", "message"),
    [
        ({"strand": "+"}, {}, "must say gain or loss"),
        ({"direction": "up", "name": "gain_1"}, {}, "must say gain or loss"),
        ({"direction": "gain", "chrom": "scaffold_7"}, {}, "same names for the chromosomes"),
        ({"direction": "gain"}, {"target_genome": "hg38", "genome": "hg19"}, "builds differ"),
    ],
)
def test_faults_are_named(second, region, options, message):
    regions = pd.DataFrame([{"chrom": "1", "start": 10, "end": 1000} | region])
    with pytest.raises(ab.InputError, match=message):
        ab.validate(regions, second.segments(), value_scale="log2", **options)


def test_a_result_on_another_build_is_refused(toy, second):
    found = ab.admire(toy.segments(), genome="hg19", resamples=0)
    with pytest.raises(ab.InputError, match="is on hg19, and the new cohort on hg38"):
        ab.validate(found, second.segments(), genome="hg38", value_scale="log2")
