"""On a real Dask cluster of several processes, results are those of a local run."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import pytest
import threadpoolctl
from distributed import Client, LocalCluster
from numba.extending import is_jitted

import admire_bridge as ab
from admire_bridge.runtime import scratch
from admire_bridge.runtime.cluster import connection
from admire_bridge.runtime.cluster import mapper as cluster_mapper
from admire_bridge.runtime.options import AnalysisOptions
from admire_bridge.runtime.progress import listener
from admire_bridge.runtime.workers import workers

WORKERS = 2


def start(n_workers):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=2,
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def running():
    # Otherwise a worker that is down again 15 s after a first kill is never restarted.
    patient = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patient, start(WORKERS) as cluster, Client(cluster, set_as_default=False) as own:
        yield own


@pytest.fixture
def client(running):
    """After each test, the cluster must be up, with nothing left on it."""
    running.wait_for_workers(WORKERS, 120)
    yield running
    scheduler = running.cluster.scheduler
    until(lambda: not scheduler.tasks and set(scheduler.clients) <= {running.id, "fire-and-forget"})
    assert running.submit(abs, -1, pure=False).result() == 1


@pytest.fixture
def mapper(client):
    with workers_of(client) as mapper:
        yield mapper


def workers_of(scheduler):
    return workers(AnalysisOptions(scheduler=scheduler))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def compiled(client):
    """The kernels with their argument types, on the workers and here."""

    def signatures():
        modules = [m for name, m in sys.modules.copy().items() if name.startswith("admire_bridge")]
        kernels = filter(
            is_jitted, [value for module in modules for value in vars(module).values()]
        )
        return {(k.py_func.__name__, str(types)) for k in kernels for types in k.signatures}

    return set().union(*client.run(lambda: list(signatures())).values()), signatures()


def assert_same(result, expected):
    assert result.record == expected.record
    assert result.tables.keys() == expected.tables.keys()
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(result.tables[name], table, check_exact=True, obj=name)


def twilight():
    data = ab.simulate_expression(genes=1500)
    data.matrix.iloc[::40, 3] = np.nan
    options = {"filter": True, "permutations": 150, "filter_draws": 300, "bootstrap": 40}
    return partial(ab.twilight, data.matrix, [0] * 10 + [1] * 10, **options)


def dosage():
    data = ab.simulate_dosage(samples=40, genes=1500)
    data.matrix.iloc[::40, 3] = np.nan
    events = ab.admire(data.segments, annotation=data.annotation, resamples=0)
    options = {"adjust": data.samples["purity"], "permutations": 300}
    return partial(ab.dosage_test, events, data.matrix, **options)


def copy_number(method, snr=None):
    cohort = ab.simulate_cohort(samples=40, probes=4000, chromosomes=6, snr=snr)
    return partial(ab.admire, cohort.data, method=method, resamples=30)


ANALYSES = {
    "twilight": twilight,
    "dosage": dosage,
    "segments": partial(copy_number, "calibrated"),
    "matrix": partial(copy_number, "paper", snr=1),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_results_equal_a_local_run(client, name):
    analyse, before = ANALYSES[name](), tasks_done(client)
    expected = analyse()  # first, so that the workers find the kernels compiled
    assert_same(analyse(scheduler=client.scheduler.address), expected)
    done = [count - before[worker] for worker, count in tasks_done(client).items()]
    assert sum(done) > 1  # the first only checks the version
    there, here = compiled(client)
    assert there and there <= here


def test_results_are_the_same_when_workers_are_killed_half_way(client, monkeypatch):
    # So that most tasks are yet to be submitted when the first result is in.
    monkeypatch.setattr(cluster_mapper, "MOST_BATCHES_PER_THREAD", 1)
    analyse, pids, killed, steps_left = twilight(), client.run(os.getpid), [], []

    def kill_whoever_holds_data(step, done, total):
        if (step, done) == ("Bootstrap", 1):
            steps_left.append(total - done)
            for worker, keys in client.has_what().items():
                if keys:
                    os.kill(pids[worker], signal.SIGKILL)
                    killed.append(worker)

    token = listener.set(kill_whoever_holds_data)
    try:
        result = analyse(scheduler=client)
    finally:
        listener.reset(token)
    assert killed and steps_left[0] > 2
    assert not set(killed) & set(client.nthreads())
    assert_same(result, analyse())


@pytest.fixture
def small_memory(monkeypatch, tmp_path):
    """Any matrix is mapped, and goes to the workers in several blocks, through tmp_path."""
    monkeypatch.setattr(scratch, "MOST_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(scratch, "BLOCK_VALUES", 50_000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_a_mapped_matrix_goes_through_a_file(client, small_memory, tmp_path, monkeypatch):
    analyse, files = copy_number("calibrated", snr=1), set()

    def look_and_wait(*arguments):
        files.update(tmp_path.glob("*/*.npy"))
        return connection.wait_for(*arguments)

    monkeypatch.setattr(cluster_mapper, "wait_for", look_and_wait)
    result = analyse(scheduler=client)
    assert files and not list(tmp_path.iterdir())
    assert_same(result, analyse())


def admire(*arguments):
    command = [sys.executable, "-m", "admire_bridge", *map(str, arguments), "--no-report"]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_shell_writes_the_same_files(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ab.simulate_cohort(samples=30).data.to_csv("cohort.seg", sep="\t", index=False)
    Path("scheduler.json").write_text(json.dumps({"address": client.scheduler.address}))
    before = sum(tasks_done(client).values())
    for folder, flags in {"local": [], "remote": ["--scheduler", "scheduler.json"]}.items():
        done = admire("cnv", "cohort.seg", "--resamples", 20, "-o", folder, *flags)
        assert done.returncode == 0, done.stderr
        assert all(line.startswith("Compiling") for line in done.stderr.splitlines())
    assert sum(tasks_done(client).values()) > before + 1
    assert files_in(Path("remote")) == files_in(Path("local"))


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_function_is_sent_once_and_its_tasks_in_batches(client, mapper):
    def large_things():
        return {key for key, size in client.nbytes(summary=False).items() if size > 10**7}

    before, seen = sum(tasks_done(client).values()), set()
    for number, result in enumerate(mapper(partial(np.take, np.arange(2e6)), range(320))):
        assert result == number
        if number % 20 == 0:
            seen |= large_things()
    assert len(seen) == 1 and sum(tasks_done(client).values()) - before <= 32
    until(lambda: not large_things())
    assert list(mapper(abs, [])) == []


def test_all_workers_share_the_tasks(mapper):
    assert len(set(mapper(lambda _: time.sleep(0.05) or os.getpid(), range(16)))) == WORKERS


@pytest.mark.parametrize("writeable", [True, False])
def test_arrays_keep_their_type_for_numba(mapper, small_memory, writeable):
    def traits(array):
        return array.strides, array.flags.writeable, scratch.is_mapped(array), array.tobytes()

    arrays = []
    for whole in (np.empty((4, 5)), np.empty((300, 400)), scratch.empty((300, 400), np.float32)):
        whole[:] = np.random.default_rng(1).random(whole.shape)
        arrays += [whole.view(), whole.T, whole[1:], whole[::-2, 1:], whole[:, 2]]
    for array in arrays:
        array.flags.writeable = writeable
    # Enough tasks that each worker gets the arrays, one of them from another worker.
    results = mapper(lambda _: time.sleep(0.1) or list(map(traits, arrays)), range(4 * WORKERS))
    assert all(result == list(map(traits, arrays)) for result in results)


def test_arrays_arrive_aligned(mapper):
    # Where an array lies in Dask's message varies with the sizes that its header states.
    assert all(mapper(lambda array: array.flags.aligned, [np.ones(4**n) for n in range(2, 11)]))


def test_workers_that_do_not_share_the_temporary_folder(mapper, small_memory, tmp_path):
    array = scratch.empty((10_000,), float)
    list(mapper(len, [array]))
    (file,) = tmp_path.glob("*/*.npy")
    file.unlink()
    with pytest.raises(ab.InputError, match="Set TMPDIR to a folder that all workers share"):
        list(mapper(len, [array]))


def test_results_do_not_pile_up(client, mapper):
    for number, result in enumerate(mapper(abs, range(5000))):
        assert result == number
        if number % 500 == 0:
            assert len(client.cluster.scheduler.tasks) < 100  # of 157 batches


def test_blas_has_one_thread_in_a_task_and_its_own_number_afterwards(client, mapper):
    def blas_threads(_=None):
        pools = threadpoolctl.threadpool_info()
        return max(pool["num_threads"] for pool in pools if pool["user_api"] == "blas")

    def allow_two():
        with ThreadPoolExecutor(1) as thread:  # the limit belongs to its thread until that ends
            thread.submit(threadpoolctl.threadpool_limits, 2, "blas")

    list(mapper(abs, range(40)))
    client.run(allow_two)
    assert set(mapper(lambda n: time.sleep(n % 3 / 50) or blas_threads(), range(40))) == {1}
    until(lambda: set(client.run(blas_threads).values()) == {2})


def test_warnings_and_errors_come_in_order_and_cancel_the_rest(client, tmp_path):
    def task(number):
        (tmp_path / str(number)).touch()
        warnings.warn(f"doubt {number // 2}", ab.AdmireWarning, stacklevel=1)
        if number == 3:
            raise ab.InputError("refused")
        time.sleep(0.05 * (number > 3))

    with (
        pytest.warns(ab.AdmireWarning) as caught,
        pytest.raises(ab.InputError, match=r"^refused$"),
        workers_of(client) as mapper,
    ):
        list(mapper(task, range(120)))
    assert [str(w.message) for w in caught] == ["doubt 0", "doubt 0", "doubt 1", "doubt 1"]
    until(lambda: not client.cluster.scheduler.tasks)
    assert len(list(tmp_path.iterdir())) < 120


def test_a_bug_in_a_task_is_not_taken_for_bad_input(mapper):
    with pytest.raises(ZeroDivisionError):
        list(mapper(lambda number: 1 / number, [1, 0]))
    with pytest.raises(TimeoutError, match="its own"):
        list(mapper(exec, ["raise TimeoutError('its own')"]))


def test_ctrl_c_leaves_the_cluster_clean(client, tmp_path):
    (tmp_path / "p.txt").write_text("\n".join(map(str, np.linspace(0, 1, 3000) ** 2)))
    command = [sys.executable, "-m", "admire_bridge", "twilight", "--p-values", "p.txt", "-o", "o"]
    command += ["--bootstrap", "100000", "--scheduler", client.scheduler.address]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=heed) as run:
        try:
            until(lambda: len(client.cluster.scheduler.tasks) > 30)
            run.send_signal(signal.SIGINT)
            complaint = run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert complaint.endswith(b"Aborted!\n") and b"Traceback" not in complaint
    assert not (tmp_path / "o").exists()


def test_a_task_that_kills_every_worker(client, monkeypatch):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 1)
    monkeypatch.setattr(cluster_mapper, "MOST_LOSSES_IN_A_ROW", 1)
    with pytest.raises(ab.InputError, match=r"2 workers.*memory"), workers_of(client) as mapper:
        list(mapper(signal.raise_signal, [signal.SIGKILL]))


@pytest.mark.parametrize(
    ("package", "complaint"),
    [
        ("__version__ = '0.0.1'", "one has version 0.0.1"),
        ("raise ModuleNotFoundError('No module named admire_bridge')", "none that can be imported"),
    ],
)
def test_workers_without_this_version(tmp_path, package, complaint):
    (tmp_path / "admire_bridge.py").write_text(package)
    with start(0) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as worker:
            try:
                with pytest.raises(ab.InputError, match=complaint):
                    ab.sep([0.1, 0.9], scheduler=cluster.scheduler_address)
            finally:
                worker.kill()


def test_a_cluster_without_workers(monkeypatch):
    notes = []
    monkeypatch.setattr(connection, "note", notes.append)
    monkeypatch.setattr(connection, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(connection, "SECONDS_WITHOUT_WORKERS", 0.5)
    with start(0) as cluster, pytest.raises(ab.InputError, match="has had no worker"):
        ab.sep([0.1, 0.9], scheduler=cluster.scheduler_address)
    assert notes == ["The cluster has no workers; waiting for one."]


def test_a_scheduler_that_stops_half_way():
    with (
        start(1) as cluster,
        pytest.raises(ab.InputError, match="scheduler was stopped"),
        workers_of(cluster.scheduler_address) as mapper,
    ):
        results = mapper(time.sleep, [0.05] * 1000)
        next(results)
        cluster.close()
        list(results)


def test_a_scheduler_that_is_not_there(client, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)
    (tmp_path / "other.json").write_text("[1]")
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        for scheduler, complaint in [
            (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "No Dask scheduler answers"),
            (f"127.0.0.1:{silent.getsockname()[1]}", "No Dask scheduler answers"),
            (f"http://127.0.0.1:{closed.getsockname()[1]}", "No Dask scheduler answers"),
            (min(client.nthreads()), "the address of a worker"),
            (tmp_path / "missing.json", "not a scheduler file: No such file"),
            (tmp_path / "other.json", "it holds no address"),
            ("", "not a scheduler file"),
            (4, "must be an address"),
        ]:
            with pytest.raises(ab.InputError, match=complaint):
                ab.sep([0.1, 0.9], scheduler=scheduler)


def test_dask_is_needed_only_with_a_scheduler():
    code = (
        "import sys; sys.modules['dask'] = sys.modules['distributed'] = None\n"
        "import admire_bridge as ab; ab.admire, ab.dosage_test, print(ab.sep([0.1, 0.9]).pi0)\n"
        "ab.sep([0.1, 0.9], scheduler='scheduler.json')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "1.0\n"
    assert "InputError: A scheduler needs Dask" in done.stderr
