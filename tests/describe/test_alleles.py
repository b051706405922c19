"""Calls from absolute copies, both alleles, purity and ploidy."""

import numpy as np
import pandas as pd
import pytest

import admire_bridge as ab

MB = 1_000_000
# One in each fifth of chromosome 1, and one on X.
GENES = pd.DataFrame(
    [(f"G{n}", "1", (10 * n + 4) * MB, (10 * n + 6) * MB) for n in range(5)]
    + [("GX", "X", 20 * MB, 21 * MB)],
    columns=["gene", "chrom", "start", "end"],
)
# The major and the minor copies at G0 to G4, on the other autosomes, and on X.
TUMOURS = {
    "diploid": [(0, 0), (1, 0), (2, 0), (3, 1), (4, 1), (1, 1), (1, 1)],
    "doubled": [(0, 0), (1, 0), (4, 0), (6, 2), (7, 2), (2, 2), (2, 2)],
    "man": [(1, 1), (1, 1), (1, 1), (2, 1), (1, 1), (1, 1), (1, 0)],
}
SEXES = pd.DataFrame({"sample": list(TUMOURS), "sex": ["F", "F", "M"]})
CALLS = [[-2, -1, 0, 1, 2, 0], [-2, -1, 0, 1, 2, 0], [0, 0, 0, 1, 0, 0]]
LOH = [[1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 0, np.nan]]
PLACES = ["sample", "chrom", "start", "end"]


def segments():
    rows = []
    for name, (*at_genes, rest, x) in TUMOURS.items():
        rows += [
            (name, "1", 10 * n * MB + 1, 10 * (n + 1) * MB, *a) for n, a in enumerate(at_genes)
        ]
        rows += [(name, chrom, 1, 200 * MB, *rest) for chrom in "23"]
        rows.append((name, "X", 5 * MB, 50 * MB, *x))
    table = pd.DataFrame(rows, columns=[*PLACES, "major", "minor"])
    total = table["major"] + table["minor"]
    neutral = np.where(table["sample"] == "doubled", 4, 2)
    return table.assign(total=total, log2=np.log2((total + 1) / (neutral + 1)))


def run(data, **options):
    options = {"annotation": GENES, "sample_sheet": SEXES, "resamples": 0} | options
    return ab.admire(data, merge_replicates=False, **options)


def written(header, columns):
    table = segments().assign(one=1, nothing=np.nan, call="HET", ratio=lambda t: 2 ** t["log2"])
    return table[PLACES + columns.split()].set_axis(["sample", *header.split()], axis=1)


DIALECTS = {
    "ascat": ("chr startpos endpos nMajor nMinor", "major minor"),
    "facets": ("chrom start end cnlr.median tcn.em lcn.em", "log2 total minor"),
    "sequenza": ("chromosome start.pos end.pos depth.ratio CNt A B", "ratio total major minor"),
    "purple": ("chromosome start end copyNumber bafCount minorAlleleCopyNumber", "total one minor"),
    "battenberg": (
        "chr startpos endpos LogR ntot nMaj1_A nMin1_A frac1_A nMaj2_A nMin2_A frac2_A",
        "log2 total major minor one nothing nothing nothing",
    ),
    "absolute": ("Chromosome Start.bp End.bp modal_total_cn modal.a1", "total minor"),
    "titancna": (
        "Chromosome Start End Median_logR TITAN_call Copy_Number MinorCN",
        "log2 call total minor",
    ),
    "major only": (
        "chrom start end GDC_Aliquot Copy_Number Major_Copy_Number",
        "sample total major",
    ),
    "any table": ("chrom start end major_cn minor_cn", "major minor"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_calls_and_loh_are_those_of_the_callers_copies(dialect):
    result = run(written(*DIALECTS[dialect]))
    np.testing.assert_array_equal(result.gene_calls.T, CALLS)
    np.testing.assert_array_equal(result.gene_loh.T, LOH)
    assert result.gene_copies["doubled"].tolist() == [0, 1, 4, 8, 9, 4]
    assert result.samples["genome_doubled"].tolist() == [0, 1, 0]
    assert result.arm_loh.loc["1"].tolist() == pytest.approx([0.6, 0.6, 0], abs=0.01)


def test_fitted_copies_count_without_alleles_and_rounded_ratios_do_not():
    fitted = run(written("chrom start end cnlr.median tcn.em", "log2 total"))
    np.testing.assert_array_equal(fitted.gene_calls.T, CALLS)
    rounded = run(written("chromosome start end gene log2 cn", "call log2 total"))
    assert rounded.gene_copies.isna().all(axis=None)


def test_copies_survive_read_segments_and_saving(tmp_path):
    result = run(ab.read_segments(written(*DIALECTS["facets"])))
    loaded = ab.load(result.save(tmp_path / "out"))
    np.testing.assert_array_equal(loaded.gene_calls.T, CALLS)
    saved = pd.read_csv(tmp_path / "out/gene_loh.tsv", sep="\t", index_col=0)
    np.testing.assert_array_equal(saved.T, LOH)
    pd.testing.assert_frame_equal(loaded.samples, result.samples)


def test_a_gene_has_the_fewest_copies_of_any_part_however_short():
    table = segments()[[*PLACES, "total"]].rename(columns={"total": "copies"}).assign(n_markers=900)
    table.loc[len(table)] = ("man", "1", 5 * MB, 5 * MB + 5000, 0, 2)
    result = run(table)
    assert result.gene_calls.loc["G0", "man"] == -2
    assert result.gene_loh.isna().all(axis=None)


def test_samples_with_and_without_copies_are_each_called_their_way():
    table = written(*DIALECTS["facets"])
    is_man = table["sample"] == "man"
    result = run([table[~is_man], table[is_man].iloc[:, :5]])
    assert result.samples["called_from"].tolist() == ["copies", "copies", "ratios"]
    np.testing.assert_array_equal(result.gene_calls.T[:2], CALLS[:2])
    assert result.gene_calls.loc["G3", "man"] > 0


@pytest.mark.parametrize("purity", [0.35, 0.6, 0.95])
def test_ratios_are_corrected_for_purity_and_ploidy(purity):
    table = segments().query("chrom != 'X'")
    length = table["end"] - table["start"] + 1
    ploidy = (table["total"] * length).groupby(table["sample"]).sum() / (450 * MB)
    mixed = purity * table["total"] + 2 * (1 - purity)
    ratios = table[PLACES].assign(
        log2=np.log2(mixed / mixed.groupby(table["sample"]).transform("median"))
    )
    sheet = pd.DataFrame({"ploidy": ploidy, "Purity": purity})
    options = {"annotation": GENES[:5], "sample_sheet": sheet, "gaps": "missing"}
    corrected, wanted = run(ratios, **options), np.array(CALLS)[:, :5]
    np.testing.assert_array_equal(corrected.gene_calls.T, wanted)
    assert corrected.samples["neutral_copies"].tolist() == [2, 4, 2]
    plain = run(ratios, calls="ratios", **options)
    assert (wanted != plain.gene_calls.T).any(axis=None)
    pd.testing.assert_frame_equal(plain.gene_values, corrected.gene_values)


def test_loh_needs_alleles():
    with pytest.raises(ab.InputError, match="needs the copies of both alleles"):
        run(segments()[[*PLACES, "log2"]], signal="loh")


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_copy_neutral_loh_is_found(method, tmp_path):
    rng, rows = np.random.default_rng(0), []
    for sample in range(30):
        for chrom in "1234":
            middle = 25 * MB if chrom == "1" and sample % 3 else rng.integers(10 * MB, 90 * MB)
            first, last = middle - rng.integers(MB, 3 * MB), middle + rng.integers(MB, 3 * MB)
            pieces = [(1, first - 1, 1), (first, last, 0), (last + 1, 100 * MB, 1)]
            rows += [(f"s{sample}", chrom, start, end, 2, minor) for start, end, minor in pieces]
    table = pd.DataFrame(rows, columns=[*PLACES, "total_cn", "minor_cn"])
    found = run(table, sample_sheet=None, annotation=GENES[:5], signal="loh", method=method)
    result = ab.load(found.save(tmp_path / "out", gistic=True))
    assert set(result.to_frame()["direction"]) == {"loss"}
    assert result.to_frame("targets")["gene"][0] == "G2"
    carriers = result.target_calls.iloc[0] == 1
    assert carriers.sum() >= 15 and result.gene_loh.loc["G2", carriers].all()
    with pytest.warns(ab.AdmireWarning):  # of the same samples
        again = ab.validate(result, table, merge_replicates=False).to_frame()
    assert again["frequency"][0] > 0.5


@pytest.fixture(scope="module")
def ovarian(shared):
    table = pd.read_csv(shared / "data/cohorts/ov_alleles_hg19/segments.tsv.gz", sep="\t")
    table = table[table["sample"].isin(table["sample"].unique()[:120])]
    sheet = shared / "data/cohorts/tcga_hg19/clinical.tsv.gz"
    with pytest.warns(ab.AdmireWarning, match="one copy of each allele"):
        return table, ab.admire(table, genome="hg19", sample_sheet=sheet, resamples=0)


def test_ovarian_calls_equal_the_input_at_every_gene_in_one_segment(ovarian):
    table, result = ovarian
    genes, checked = result.genes, 0
    calls, copies, loh = result.gene_calls, result.gene_copies, result.gene_loh
    offset = genes["chrom"].str[3:].astype(int).to_numpy() * 10**9
    for sample, own in table.groupby("sample"):
        start, end = (own["chr"].str[3:].astype(int) * 10**9 + own[c] for c in own.columns[2:4])
        row = start.searchsorted(offset + genes["start"], "right") - 1
        inside = (row >= 0) & (offset + genes["end"] <= end.to_numpy()[row]).to_numpy()
        major, minor = own[["nMajor", "nMinor"]].to_numpy()[row[inside]].T
        np.testing.assert_array_equal(copies[sample][inside], major + minor)
        np.testing.assert_array_equal(loh[sample][inside], minor == 0)
        np.testing.assert_array_equal(calls[sample][inside] == -2, major == 0)
        checked += inside.sum()
    assert checked > 1_000_000


def test_ovarian_doublings_and_targets(ovarian):
    _, result = ovarian
    samples = result.samples.dropna(subset="doublings")
    assert (samples["genome_doubled"] == (samples["doublings"] > 0)).mean() > 0.95
    targets = result.to_frame("targets").set_index("gene")
    high = result.target_calls.loc[targets.loc["RB1", "target"]] == 2
    assert high.any() and (result.gene_calls.loc["RB1", high] == -2).all()
