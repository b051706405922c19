"""What a cohort of millions of markers goes through, on small ones: the limits are lowered."""

import errno
import io
import os
import subprocess
import sys
from functools import partial
from itertools import pairwise

import dask.array
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import zarr
from click.testing import CliRunner
from cohorts import Toy, as_matrix, as_rows, as_runs, markers_at, random_steps
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import admire_bridge as ab
from admire_bridge.cli import main
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.long_gaps import with_gaps_copied
from admire_bridge.cnv.core.null.exact import ExactModel
from admire_bridge.cnv.core.null.gaussian import _LAG_EDGES
from admire_bridge.cnv.core.null.moments import moments
from admire_bridge.cnv.core.null.tiled_moments import SHORT, TiledMoments
from admire_bridge.folders.number_rows import write_rows
from admire_bridge.numeric.arrays import medians_in_place
from admire_bridge.runtime import scratch

PLACES = ["chrom", "start", "end", "direction", "level", "n_samples"]


@pytest.fixture(scope="module")
def toy():
    toy = Toy().add(1, 40, 42, 0.8, range(15)).add(2, 0, 60, -0.5, range(10, 35))
    toy.values += toy.rng.normal(0, 0.1, toy.values.shape).astype(np.float32)
    toy.values[toy.rng.random(toy.values.shape) < 0.01] = np.nan
    toy.values[2100:2700, 3] = np.nan
    return toy


@pytest.fixture(scope="module")
def plain(toy):
    return ab.admire(toy.values, markers=toy.markers)


def mapped(monkeypatch, block_values=None):
    monkeypatch.setattr(scratch, "MOST_BYTES_IN_MEMORY", 1000)
    if block_values:
        monkeypatch.setattr(scratch, "BLOCK_VALUES", block_values)


def npy(values, folder):
    np.save(folder / "matrix.npy", values)
    return folder / "matrix.npy"


def zarr_array(values, folder, name="matrix.zarr", chunks=(300, 7), **settings):
    zarr.create_array(folder / name, data=values, chunks=chunks, **settings)
    return folder / name


def zarr_group(values, folder):
    group = zarr.create_group(folder / "cohort")
    group.create_array("log2", data=values)
    group.create_array("ages", data=np.arange(values.shape[1]))
    return folder / "cohort"


FORMS = {
    "npy": npy,
    "npy by columns": lambda values, folder: npy(np.asfortranarray(values), folder),
    "npy of big-endian doubles": lambda values, folder: npy(values.astype(">f8"), folder),
    "memmap": lambda values, folder: np.load(npy(values, folder), mmap_mode="r"),
    "zarr 3": zarr_array,
    "zarr 2": lambda values, folder: zarr_array(values, folder, "no ending", zarr_format=2),
    "zarr group": zarr_group,
    "zarr object": lambda values, folder: zarr.open(zarr_array(values, folder, chunks=(4000, 1))),
    "dask": lambda values, _: dask.array.from_array(values, (1500, 16)),
}


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_array_gives_one_cohort(form, shuffled, toy, tmp_path, monkeypatch):
    chosen = [f"sample_{number}" for number in range(5, 30, 2)]
    wanted = ab.check(toy.values, markers=toy.markers, keep=chosen)
    mapped(monkeypatch, 2000)
    order = np.random.default_rng(1).permutation(4000) if shuffled else np.arange(4000)
    data = FORMS[form](toy.values[order], tmp_path)
    found = ab.check(data, markers=toy.markers.iloc[order], keep=chosen)
    pd.testing.assert_frame_equal(found.samples, wanted.samples, check_exact=True)


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_a_mapped_cohort_writes_the_same_files(method, toy, tmp_path, monkeypatch):
    patients = pd.DataFrame({"sample": toy.samples, "patient": [*range(38), 5, 20]})
    genes = pd.DataFrame({"gene": ["A", "B"], "chrom": 1, "start": [4e7, 7e7], "end": [41e6, 8e7]})
    options = {"markers": toy.markers, "sample_names": toy.samples, "sample_sheet": patients}
    options |= {"method": method, "annotation": genes, "exclude": [["1", 1e6, 3e6]]}
    ab.admire(toy.values, **options).save(tmp_path / "memory", gistic=True)
    mapped(monkeypatch)
    result = ab.admire(toy.values, **options)
    assert scratch.is_mapped(result.cohort.profiles.values)
    result.save(tmp_path / "mapped", gistic=True)
    loaded = ab.load(tmp_path / "mapped")
    assert scratch.is_mapped(loaded.cohort.profiles.values)
    loaded.save(tmp_path / "again", gistic=True, report=True)

    np.testing.assert_array_equal(
        pd.read_parquet(tmp_path / "mapped/cohort/values.parquet"),
        pd.read_parquet(tmp_path / "memory/cohort/values.parquet"),
    )
    texts = [f for f in (tmp_path / "memory").rglob("*.*") if f.suffix not in (".parquet", ".json")]
    assert len(texts) > 15
    for file in texts:
        for other in ("mapped", "again"):
            twin = tmp_path / other / file.relative_to(tmp_path / "memory")
            assert twin.read_bytes() == file.read_bytes(), twin


@pytest.mark.parametrize("method", ["calibrated", "paper"])
@pytest.mark.parametrize("segmented", [False, True])
def test_blocks_of_samples_give_the_same_events(method, segmented, toy, monkeypatch):
    steps = Toy().add(1, 40, 42, 0.8, range(15)).add(2, 0, 60, -0.5, range(10, 35))
    data = steps.segments() if segmented else toy.values
    whole = ab.admire(data, markers=toy.markers, method=method)
    mapped(monkeypatch, 200 if segmented else 9000)
    one, two = (ab.admire(data, markers=toy.markers, method=method, threads=n) for n in (1, 2))
    assert len(whole.events) >= 2
    pd.testing.assert_frame_equal(one.to_frame(), two.to_frame(), check_exact=True)
    pd.testing.assert_frame_equal(one.to_frame()[PLACES], whole.to_frame()[PLACES])
    pd.testing.assert_frame_equal(one.tables["peaks.tsv"], whole.tables["peaks.tsv"], atol=0.011)
    log_e = [np.log(result.to_frame()["e_value"]) for result in (one, whole)]
    np.testing.assert_allclose(*log_e, rtol=0.03, atol=0.05)


@pytest.mark.parametrize("noise", [0, 0.3])
def test_pooled_points_keep_the_null_and_its_tail(noise, monkeypatch):
    rng = np.random.default_rng(2)
    values = random_steps(rng, 30_000, 30, 20, sd=0.05) + rng.normal(0, noise, (30_000, 30))
    values[rng.integers(30_000, size=30), np.arange(30)] += 3
    model = ExactModel(markers_at(np.arange(30_000)), [as_rows(values)])
    background = intervals([(0, 9000), (9500, 30_000)])
    listed = model.fit(background)
    monkeypatch.setattr(scratch, "BLOCK_VALUES", 100_000)
    pooled = model.fit(background)
    for window in (3, 0, 1, 2, 5):
        a, b = listed.distribution(window), pooled.distribution(window)
        assert (b.sd, pooled.mean) == pytest.approx((a.sd, listed.mean), rel=1e-6)
        at = a.levels[(a.levels > a.sd) & (a.upcrossings > 1e-6)]
        ratio = np.interp(at, b.levels, b.upcrossings) / np.interp(at, a.levels, a.upcrossings)
        assert np.all(np.abs(np.log(ratio)) < 0.15), window
    assert not np.array_equal(
        listed.distribution(0).upcrossings, pooled.distribution(0).upcrossings
    )


@pytest.mark.parametrize(
    "pieces", [[(0, 70_001)], [(0, 300), (300, 20_000), (20_007, 20_100), (33_333, 69_900)]]
)
def test_moments_from_tiles_are_those_of_equation_3(pieces):
    rng = np.random.default_rng(3)
    values = random_steps(rng, 70_001, 12, 40) + rng.normal(0.2, 0.5, (70_001, 12))
    for (_, stop), (start, _) in pairwise(pieces):
        values[stop:start] += 5  # what is masked must leave no trace
    profiles, background, edges = as_rows(values), intervals(pieces), _LAG_EDGES[:27]
    kept = np.concatenate([profiles.rows[:, slice(*piece)] for piece in pieces], 1).astype(float)
    spectra = np.abs(np.fft.rfft(kept - kept.mean(axis=1, keepdims=True))) ** 2
    by_lag = np.fft.irfft(spectra.sum(axis=0), kept.shape[1]) / kept.shape[1]
    wanted = np.add.reduceat(by_lag[: edges[-1]], edges[:-1]) / np.diff(edges)

    direct = moments(profiles, background, edges)
    tiled = TiledMoments(profiles, _LAG_EDGES, map).moments(background, edges, map)
    assert [direct[0], tiled[0]] == pytest.approx([kept.mean(axis=1).sum()] * 2)
    np.testing.assert_allclose(direct[1], wanted, atol=1e-9)
    short = edges[1:] <= SHORT
    np.testing.assert_allclose(tiled[1][short], wanted[short], atol=1e-9)
    np.testing.assert_allclose(tiled[1], wanted, atol=0.01 * wanted[1])


@pytest.mark.parametrize("form", [as_runs, as_rows])
@given(arrays(np.float32, 30, elements=st.sampled_from([np.nan, np.nan, 0, 1, 2])))
def test_long_gaps_repeat_the_measured_markers(form, values):
    missing, wanted = np.isnan(values), values.copy()
    if 3 < missing.sum() < 30:
        wanted[missing] = np.resize(np.roll(values[~missing], -missing.argmax()), missing.sum())
    profiles = form(np.append(np.ones(5, np.float32), values)[:, None])
    markers = markers_at(np.arange(5), np.arange(30))
    cohort = Cohort(markers, ("a",), profiles, True, np.zeros(1, int), ("a",))
    np.testing.assert_array_equal(as_matrix(with_gaps_copied(cohort, map).profiles)[5:, 0], wanted)


@pytest.mark.filterwarnings("ignore:All-NaN")
@pytest.mark.parametrize("width", [50, 5000, 5001])
def test_medians_pass_over_missing_values(width):
    rng = np.random.default_rng(4)
    rows = rng.standard_normal((40, width), np.float32)
    rows[rng.random(rows.shape) < np.linspace(0, 1, 40)[:, None]] = np.nan
    rows[-2:, 7] = 1, np.nan
    np.testing.assert_array_equal(medians_in_place(rows.copy()), np.nanmedian(rows, axis=1))


@given(arrays(float, (3, 4), elements=st.floats(-1e30, 1e30) | st.just(np.nan)), st.integers(0, 6))
def test_numbers_are_written_as_python_rounds_them(values, decimals):
    values, stream = values.round(decimals), io.BytesIO()
    write_rows(stream, pa.array(["", "a\tb", "é"]), values.__getitem__, 4, decimals, map)
    lines = [line.rsplit("\t", 4) for line in stream.getvalue().decode().split("\n")[:-1]]
    assert [line[0] for line in lines] == ["", "a\tb", "é"]
    for cell, value in zip(np.array(lines)[:, 1:].ravel(), values.ravel(), strict=True):
        if abs(value) < 1e9:
            assert cell == np.format_float_positional(value + 0, decimals, trim="-")
        else:
            assert float(cell or "nan") == pytest.approx(value, rel=1e-12, nan_ok=True)


def test_lines_that_repeat_cells_of_the_line_above_are_as_each_is_alone():
    rng = np.random.default_rng(5)
    values = rng.choice([np.nan, 0, -1, 0.25, -12.125, 1e20], (200, 9))
    for row in range(1, len(values)):
        values[row] = np.where(rng.random(9) < row / 150, values[row - 1], values[row])
    labels = pa.array(["x" * (row % 4) for row in range(len(values))])
    together, apart = io.BytesIO(), io.BytesIO()
    write_rows(together, labels, values.__getitem__, 9, 3, map)
    for row in range(len(values)):
        write_rows(apart, labels[row : row + 1], values[row:].__getitem__, 9, 3, map)
    assert together.getvalue() == apart.getvalue()


def test_the_shell_takes_an_array_and_its_names(toy, plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.markers.to_csv("markers.csv", index=False)
    (tmp_path / "names.txt").write_text("\n".join(toy.samples))
    for path in (npy(toy.values, tmp_path), zarr_array(toy.values, tmp_path)):
        flags = [
            "--markers",
            "markers.csv",
            "--sample-names",
            "names.txt",
            "--no-report",
            "-o",
            "out",
        ]
        assert CliRunner().invoke(main, ["cnv", path.name, *flags]).exit_code == 0
        result = ab.load("out")
        pd.testing.assert_frame_equal(result.to_frame(), plain.to_frame(), check_dtype=False)
        assert list(result.samples["sample"]) == toy.samples
        assert path.name in [entry["file"] for entry in result.record["inputs"]]


@pytest.mark.parametrize("mode", ["r+", "c"])
def test_a_mapped_input_keeps_its_owners_changes(mode, toy, tmp_path, monkeypatch):
    mapped(monkeypatch, 2000)
    values = np.load(npy(np.zeros_like(toy.values), tmp_path), mmap_mode=mode)
    values[:] = toy.values
    assert len(ab.admire(values, markers=toy.markers, resamples=0).events)
    np.testing.assert_array_equal(values, toy.values)


def cut_short(values, folder):
    os.truncate(path := npy(values, folder), 5000)
    return path


def damaged_chunk(values, folder):
    path = zarr_array(values, folder, compressors=zarr.codecs.GzipCodec())
    os.truncate(path / "c/1/0", 100)
    return path


def two_matrices(values, folder):
    zarr.open(path := zarr_group(values, folder)).create_array("baf", data=values)
    return path


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (cut_short, "Cannot read matrix.npy"),
        (lambda values, folder: folder / "absent.npy", "Cannot read absent.npy"),
        (lambda values, folder: npy(values.astype(object), folder), "Cannot read matrix.npy"),
        (lambda values, folder: npy(values.T, folder), "40 rows, but there are 4,000 markers"),
        (lambda values, folder: npy(values[:, 0], folder), "must hold numbers, probes x samples"),
        (lambda values, folder: [npy(values, folder)] * 2, "must be the only input"),
        (damaged_chunk, "Cannot read the array"),
        (partial(zarr_array, fill_value=-9), "but it has fill_value -9"),
        (partial(zarr_array, attributes={"scale_factor": 0.1}), "but it has scale_factor"),
        (two_matrices, r"has 2 \(baf, log2\)"),
    ],
)
def test_a_bad_array_names_the_cause(make, message, toy, tmp_path):
    with pytest.raises(ab.InputError, match=message):
        ab.check(make(toy.values, tmp_path), markers=toy.markers)


@pytest.mark.parametrize(
    "layout",
    [
        "{name}",
        "sample\n{name}",
        '"","x"\n"{number}","{name}"',
        ",0\n{row},{name}",
        "age,id\n7,{name}",
    ],
)
def test_sample_names_are_taken_in_order(layout, toy, tmp_path):
    *header, line = layout.split("\n")
    names = toy.samples[::-1]
    lines = [line.format(name=name, row=row, number=row + 1) for row, name in enumerate(names)]
    (tmp_path / "names.csv").write_text("\n".join(header + lines))
    found = ab.check(toy.values[:, ::-1], markers=toy.markers, sample_names=tmp_path / "names.csv")
    wanted = ab.check(toy.values, markers=toy.markers, sample_names=toy.samples)
    pd.testing.assert_frame_equal(found.samples, wanted.samples)


def test_sample_names_must_fit_the_array(toy):
    for names, message in [
        (toy.samples[1:], "40 columns, but --sample-names has 39"),
        (["x", *toy.samples], "has 41"),
        (["x", *toy.samples[1:], "s1"], "a name of its own"),
        (set(toy.samples), "which a set lacks"),
    ]:
        with pytest.raises(ab.InputError, match=message):
            ab.check(toy.values, markers=toy.markers, sample_names=names)
    with pytest.raises(ab.InputError, match="is for an array"):
        ab.check(toy.matrix(), sample_names=toy.samples)


def test_a_lost_chunk_is_counted(toy, tmp_path):
    for name, fill in (("zeros", 0), ("gaps", np.nan)):
        (zarr_array(toy.values, tmp_path, name, fill_value=fill) / "c/1/0").unlink()
    with pytest.warns(ab.AdmireWarning, match="1 chunks that the Zarr array lacks read as 0"):
        ab.check(tmp_path / "zeros", markers=toy.markers)
    assert "1 chunks that the Zarr array lacks read as missing" in str(
        ab.check(tmp_path / "gaps", markers=toy.markers)
    )


def test_many_cohorts_read_an_array_once(toy):
    cells = []

    class Watched:
        ndim, shape, dtype, chunks = 2, toy.values.shape, toy.values.dtype, (1000, 10)

        def __getitem__(self, part):
            cells.append(toy.values[part].size)
            return toy.values[part]

    sheet = pd.DataFrame({"sample": toy.samples, "type": list("abcd") * 10})
    options = {"sample_names": toy.samples, "sample_sheet": sheet, "resamples": 0}
    assert len(ab.admire(Watched(), markers=toy.markers, by="type", **options)) == 4
    assert sum(cells) == toy.values.size


def test_a_terminated_run_leaves_nothing_half_written(toy, tmp_path):
    script = (
        "import os, signal, time; from admire_bridge.cli import main\n"
        "from admire_bridge.cnv import files\n"
        "def write(*_): os.kill(os.getpid(), signal.SIGTERM); time.sleep(60)\n"
        "files._ALWAYS['events.bed'] = write; main()"
    )
    toy.matrix().to_csv(tmp_path / "matrix.csv", index=False)
    command = [sys.executable, "-c", script, "cnv", "matrix.csv", "-o", "out", "--no-report"]
    assert subprocess.run(command, cwd=tmp_path).returncode == 143
    assert not list(tmp_path.glob("out/*"))


def test_a_full_disk_is_explained(toy, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    mapped(monkeypatch)
    monkeypatch.setattr(os, "posix_fallocate", full, raising=False)
    with pytest.raises(ab.InputError, match=r"No space left.*TMPDIR"):
        ab.admire(toy.values, markers=toy.markers)
