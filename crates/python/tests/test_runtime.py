"""Arrays of every kind, errors, threads, signals and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import mscat
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

FORMS: dict[str, Callable[[np.ndarray], Any]] = {
    "column-major": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "unaligned and read-only": lambda x: np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape),
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "nullable frame": lambda x: pd.DataFrame(x).convert_dtypes(),
}


@pytest.mark.parametrize("form", [*FORMS, "f2", "f4", ">f8", "longdouble", "i1", "u2", ">i4", "u8"])
def test_any_type_and_order_gives_the_same_bytes(form: str) -> None:
    whole = np.random.default_rng(0).integers(0, 100, (80, 16)).astype(float)
    other = FORMS[form](whole) if form in FORMS else whole.astype(form)
    assert_array_equal(mscat.moments(other), mscat.moments(whole))
    assert_array_equal(mscat.condense(other, 9).centroids, mscat.condense(whole, 9).centroids)
    assert_array_equal(mscat.ManifoldScattering().fit_transform([other]), mscat.ManifoldScattering().fit_transform([whole]))
    rows = mscat.Scattering1D().fit_transform(other)
    assert_array_equal(rows, mscat.Scattering1D().fit_transform(whole.astype(rows.dtype)))


@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_that_fits_is_neither_copied_nor_kept(points: np.ndarray, order: Any) -> None:
    signals = np.ones((len(points), 500), order=order)
    mscat.moments(points, order=0)
    references = sys.getrefcount(signals)
    tracemalloc.start()
    mscat.moments(points, signals, order=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < signals.nbytes / 10
    assert sys.getrefcount(signals) == references


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: mscat.moments(np.where(x > 2, np.nan, x)), r"row \d+, column \d is NaN"),
        (lambda x: mscat.moments(x[:0]), "too few"),
        (lambda x: mscat.moments(x[0]), "one row per point"),
        (lambda x: mscat.moments(x * 1j), "real numbers"),
        (lambda x: mscat.moments(pd.DataFrame(x).assign(name="a")), "must be numbers"),
        (lambda x: mscat.moments(np.ma.masked_less(x, 0)), "masked"),
        (lambda x: mscat.moments(x, x[1:]), "149 rows"),
        (lambda x: mscat.moments(x, "spikes"), "not a family"),
        (lambda x: mscat.moments(x, scales=-1), "scales: invalid value"),
        (lambda x: mscat.moments(x, scales=99), "scales is 99"),
        (lambda x: mscat.moments(x, tolerance=np.nan), "tolerance"),
        (lambda x: mscat.moments(x, method="heat"), "method: .*markov.*spectral.*mesh"),
        (lambda x: mscat.moments(x, wavelets="round"), "wavelets: .*square-root"),
        (lambda x: mscat.moments(x, epsilon=1.0), "`epsilon` does not apply"),
        (lambda x: mscat.moments(x, method="mesh"), "no triangles"),
        (lambda x: mscat.moments(mscat.Cloud(x, [[0, 1, 999]]), method="mesh"), "999"),
        (lambda x: mscat.moments(x, adjacency=np.eye(150), knn=3), "`knn` does not apply"),
        (lambda x: mscat.moments(x, adjacency=np.ones((150, 2))), "square"),
        (lambda x: mscat.moments(), "give a cloud"),
        (lambda x: mscat.Cloud(x, [[0, 1, -1]]), "negative"),
        (lambda x: mscat.nearest_neighbours(x, -1), "-1"),
        (lambda x: mscat.ManifoldScattering().fit(x), "put it in a list"),
        (lambda x: mscat.ManifoldScattering().fit([]), "no samples"),
        (lambda x: mscat.ManifoldScattering().fit([x, x[:, :2]]), 'sample "1"'),
        (lambda x: mscat.evaluate([x, x], ["a"]), "2 samples, but 1"),
        (lambda x: mscat.Scattering1D().fit([x[:, 0], x[1:, 0]]), "unequal length"),
        (lambda x: mscat.Scattering2D().fit(x), "rows, columns"),
        (lambda x: mscat.Scattering2D().fit(np.ones((2, 9, 9, 3))), "channels must come first"),
        (lambda x: mscat.Scattering1D(segments=0).fit(x.T), "segments is 0"),
        (lambda x: mscat.moments(x, scales=[1]), "scales: invalid type"),
        (lambda x: mscat.affinities(sparse.csr_array(x)), "toarray"),
        (lambda x: mscat.set_threads(-1), "threads"),
    ],
)
def test_bad_input_is_a_value_error(points: np.ndarray, call: Callable[[np.ndarray], object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call(points)


def test_a_missing_file_is_an_os_error(tmp_path: Path) -> None:
    (tmp_path / "samples.csv").write_text("file,label\nabsent.csv,a\n")
    calls: list[Callable[[Any], object]] = [mscat.read_cloud, mscat.read_fcs, mscat.evaluate, mscat.Model.load]
    for call in [*calls, lambda path: mscat.features([path]), lambda path: mscat.features(path.parent)]:
        with pytest.raises(FileNotFoundError, match="absent.csv"):
            call(tmp_path / "absent.csv")


def test_threads_of_either_kind_change_nothing(points: np.ndarray) -> None:
    expected = mscat.moments(points)
    for count in (1, 3, 0):
        mscat.set_threads(count)
        with ThreadPoolExecutor(4) as pool:
            assert all(np.array_equal(found, expected) for found in pool.map(mscat.moments, [points] * 8))


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_get_threads_of_their_own(points: np.ndarray) -> None:
    expected = mscat.moments(points)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert_array_equal(pool.map_async(mscat.moments, [points] * 2).get(timeout=60), [expected] * 2)


@pytest.fixture
def interruptible() -> Iterator[None]:
    """A shell's background job starts with Ctrl-C ignored, and hands that on to its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


ENDLESS = """
import numpy as np, os, signal, threading
from mscat import moments, nearest_neighbours
cells = np.random.default_rng(0).normal(size=(500_000, 30))
# The timer can fire only if the call has released the interpreter's lock.
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    nearest_neighbours(cells, 10)
except KeyboardInterrupt:
    print(moments(cells[:50]).shape)
"""


@posix
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_ends_a_call_that_would_take_minutes_and_leaves_the_package_usable() -> None:
    run = subprocess.run([sys.executable, "-c", ENDLESS], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout) == (0, "(30, 46, 4)\n"), run.stderr


@posix
@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("job", ["cloud", "whole samples", "cohort", "recordings", "images", "neighbours", "eigenpairs"])
def test_ctrl_c_stops_the_work_itself(job: str) -> None:
    """Each job would take far longer than the wait for the signal."""
    rng = np.random.default_rng(0)
    call: Callable[[], object]
    if job == "cloud":
        cells = rng.normal(size=(1000, 20))
        call = partial(mscat.moments, cells, "diracs:1000", scales=16, order=5, moments=1)
    elif job == "whole samples":
        cells = rng.normal(size=(1000, 20))
        call = partial(mscat.features, [cells] * 200, signals="diracs:100", cells="all", scales=16, order=5, moments=1)
    elif job == "neighbours":
        cells = rng.normal(size=(500_000, 30))
        call = partial(mscat.nearest_neighbours, cells, 10)
    elif job == "eigenpairs":
        cells = rng.normal(size=(60_000, 2))
        call = partial(mscat.eigenpairs, cells, 2000)
    elif job == "cohort":
        cells = rng.normal(size=(1000, 20))
        call = partial(mscat.ManifoldScattering(scales=16, order=4).fit([cells]).transform, [cells] * 500)
    elif job == "recordings":
        cells = rng.normal(size=200_000)
        call = partial(mscat.Scattering1D(invariance=512, segments=1).fit([cells]).transform, [cells] * 1000)
    else:
        cells = rng.normal(size=(500, 64, 64))
        estimator = mscat.Scattering2D(quality=[1, 1, 1], prune=False, segments=1)
        call = partial(estimator.fit(cells).transform, cells)
    references = sys.getrefcount(cells)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        call()
    assert time.monotonic() - start < 20
    # No thread is still at work, or still holds the array.
    spent = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - spent < 0.05
    assert sys.getrefcount(cells) == references


def test_single_precision_samples_are_not_all_widened_at_once() -> None:
    clouds = [pd.DataFrame(np.random.default_rng(seed).normal(size=(20_000, 3)), columns=list("abc")) for seed in range(4)]
    single = [cloud.astype(np.float32) for cloud in clouds]
    estimator = mscat.ManifoldScattering(cells=50, order=0, scales=1).fit(clouds)
    tracemalloc.start()
    rows = estimator.transform(single)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < clouds[0].to_numpy().nbytes / 2
    assert_array_equal(rows, estimator.transform([cloud.astype(float) for cloud in single]))


def test_one_cloud_needs_neither_pandas_nor_scipy() -> None:
    script = (
        "import sys, mscat; mscat.moments([[i, i * i] for i in range(9)]); print({'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_command_starts_without_numpy() -> None:
    script = "import sys, mscat.__main__ as command; print(command.main(), 'numpy' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, "features", "absent.csv"], capture_output=True, text=True)
    assert run.stdout == "1 False\n" and "absent.csv" in run.stderr
