"""A local cluster of two worker processes."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mscat
import numpy as np
import pandas as pd
import pytest
from distributed import Client, WorkerPlugin


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in folder.glob("*.json")}


def test_results_equal_those_of_one_process(client: Client, sheet: Path) -> None:
    assert mscat.dask.features(sheet, order=1).equals(mscat.features(sheet, order=1))
    model, files = mscat.fit(sheet), sorted(sheet.parent.glob("s?.csv"))
    assert mscat.dask.predict(model, files).equals(model.predict(files))
    assert mscat.dask.predict(model, sheet).equals(model.predict(sheet))
    with pytest.raises(ValueError, match="a file of its own"):
        mscat.dask.features([np.eye(20)])  # type: ignore[list-item]


def test_labels_guard_against_cell_counts_as_in_one_process(client: Client, tmp_path: Path) -> None:
    rng, labels = np.random.default_rng(0), ["few", "many"] * 6
    files = [tmp_path / f"{index}.npy" for index in range(len(labels))]
    for file, label in zip(files, labels):
        np.save(file, rng.exponential(size=(60 if label == "few" else 240, 2)))
    pd.DataFrame({"file": files, "label": labels}).to_csv(tmp_path / "samples.csv", index=False)
    expected = mscat.features(tmp_path)
    assert not expected.equals(mscat.features(files))
    assert mscat.dask.features(tmp_path).equals(expected)
    assert mscat.dask.features(files, labels).equals(expected)


def test_a_worker_may_die_midway(client: Client, sheet: Path, tmp_path: Path) -> None:
    class Crash(WorkerPlugin):
        """Ends the first worker to start on a sample once five are finished."""

        def transition(self, key: Any, start: str, finish: str, **_: Any) -> None:
            if finish == "executing" and len(list(tmp_path.glob("sample-*"))) >= 5:
                try:
                    (tmp_path / "crashed").touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    client.register_plugin(Crash(), name="crash")
    assert mscat.dask.features(sheet, checkpoints=tmp_path).equals(mscat.features(sheet))
    assert (tmp_path / "crashed").exists()


def test_a_restart_computes_only_what_is_missing_or_changed(client: Client, sheet: Path, tmp_path: Path) -> None:
    cohort, folder = shutil.copytree(sheet.parent, tmp_path / "cohort"), tmp_path / "checkpoints"
    expected = mscat.dask.features(cohort, checkpoints=folder)
    next(folder.glob("sample-*")).unlink()
    finished = stamps(folder)

    client.wait_for_workers(2)
    client.restart()
    assert mscat.dask.features(cohort, checkpoints=folder).equals(expected)
    assert finished.items() < stamps(folder).items() and len(stamps(folder)) == len(finished) + 1

    shutil.copy(cohort / "s4.csv", cohort / "s5.csv")
    assert mscat.dask.features(cohort, checkpoints=folder).equals(mscat.features(cohort))
    assert mscat.dask.features(cohort, checkpoints=folder, knn=5).equals(mscat.features(cohort, knn=5))


def test_a_restart_sees_a_changed_graph(client: Client, tmp_path: Path) -> None:
    files, graph = [tmp_path / f"{index}.npy" for index in range(2)], tmp_path / "graph.csv"
    for seed, file in enumerate(files):
        np.save(file, np.random.default_rng(seed).normal(size=(23, 2)))
    for step in (1, 10):
        graph.write_text("from,to\n" + "".join(f"{node},{(node + step) % 23}\n" for node in range(23)))
        os.utime(graph, (step, step))
        found = mscat.dask.features(files, graph=graph, checkpoints=tmp_path / "checkpoints")
        # One process filters the samples together, which rounds otherwise.
        np.testing.assert_allclose(found, mscat.features(files, graph=graph), atol=1e-5)
