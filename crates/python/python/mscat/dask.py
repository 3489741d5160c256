"""Cohorts on a Dask cluster: each sample is a task, whose worker reads the sample's file.

Tasks run on the current scheduler, such as that of a `distributed.Client`. Every worker must see the files, and any
folder of checkpoints, under the same paths. Results equal those of one process.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeGuard

import dask
import numpy as np
import pandas as pd

from . import _mscat
from ._cohort import feature_table
from ._inputs import FilePath, Floats, warn
from ._model import Model
from ._results import from_table
from ._samples import Annotations, as_cohort
from ._settings import cohort_keywords, keywords, to_json

__all__ = ["features", "predict"]

Sample = tuple[str, str, dict[str, str]]
"""A sample's name, its file, and its row of the sheet."""

# The keywords that may name a file.
FILE_SETTINGS = ("cloud", "graph", "panel", "compensate", "markers")


def features(
    cohort: FilePath | Iterable[FilePath], obs: Annotations = None, *, checkpoints: FilePath | None = None, **settings: Any
) -> pd.DataFrame:
    """`mscat.features` of a sheet or a list of files. One task first reads every file, to settle the settings.

    Parameters
    ----------
    checkpoints
        A folder that keeps each finished sample, so that a restart takes up where the work stopped. A sample is
        computed again if the settings, the release, or its file's size or time have changed.
    **settings
        Those of `CohortSettings`.
    """
    files = {name: os.path.abspath(value) for name in FILE_SETTINGS if _is_file(value := settings.get(name))}
    options, folder = cohort_keywords(settings | files), _absolute(checkpoints)
    task = dask.delayed(_settle)(_literal(_portable(cohort, obs)), options, list(files.values()), folder)
    settled, samples, warnings = task.compute()
    warn(warnings)
    shared = dask.delayed(featuriser := _mscat.Featuriser(settled))
    rows = dask.compute(*(dask.delayed(_moments)(shared, name, file, folder) for name, file, _ in samples))
    return feature_table(featuriser, [name for name, _, _ in samples], np.stack(rows))


def predict(
    model: Model,
    cohort: FilePath | Iterable[FilePath],
    obs: Annotations = None,
    *,
    checkpoints: FilePath | None = None,
    where: str | Sequence[str] = (),
    unfiltered: bool = False,
) -> pd.DataFrame:
    """`model.predict` of a sheet or a list of files, with `checkpoints` as in `features`."""
    shared, folder = dask.delayed(model._native), _absolute(checkpoints)
    options = keywords(where=where, unfiltered=unfiltered)
    rows, warnings = dask.delayed(_mscat.Model.rows)(shared, _literal(_portable(cohort, obs)), options).compute()
    warn(warnings)
    samples, version = _in_files(rows), hashlib.sha256(model._native.json().encode()).hexdigest()
    tasks = (dask.delayed(_model_features)(shared, version, _literal(sample), folder) for sample in samples)
    table, warnings = model._native.predict_from(samples, to_json(dask.compute(*tasks)))
    warn(warnings)
    return from_table(table)


def _is_file(value: object) -> TypeGuard[FilePath]:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))


def _absolute(path: FilePath | None) -> str | None:
    return None if path is None else os.path.abspath(path)


def _literal(value: object) -> Any:
    return dask.delayed(value, traverse=False)


def _portable(cohort: FilePath | Iterable[FilePath], obs: Annotations) -> str | list[Sample]:
    """The cohort by absolute paths. A sheet is read by a worker, since the client may not see the files it lists."""
    given = as_cohort(cohort, obs)
    if callable(given):
        raise ValueError("on Dask each sample needs a file of its own, but an AnnData has none")
    return os.path.abspath(given) if isinstance(given, str | os.PathLike) else _in_files(given)


def _in_files(rows: Iterable[tuple[str, Any, Any]]) -> list[Sample]:
    samples = []
    for name, path, annotations in rows:
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"on Dask each sample needs a file of its own, but {name!r} has none")
        samples.append((name, os.path.abspath(path), annotations))
    return samples


def _settle(cohort: str | list[Sample], options: str, files: list[str], folder: str | None) -> list[Any]:
    """The featuriser, the samples that are large enough, and the warnings."""
    study = _mscat.Study(cohort, options)
    samples = _in_files(study.rows())

    def settle() -> str:
        (featuriser, usable), warnings = study.settle()
        return to_json([featuriser.json(), _in_files(usable), warnings])

    read = [*(file for _, file, _ in samples), *files]
    return json.loads(_kept(folder, "settings", to_json([options, samples]), read, settle))


def _moments(featuriser: _mscat.Featuriser, name: str, file: str, folder: str | None) -> Floats:
    def compute() -> str:
        moments, _ = featuriser.moments([(name, file, {})])
        return to_json(moments[0])

    return np.array(json.loads(_kept(folder, "sample", featuriser.json(), [file], compute)))


def _model_features(model: _mscat.Model, version: str, sample: Sample, folder: str | None) -> dict[str, Any]:
    return json.loads(_kept(folder, "sample", to_json([version, sample]), [sample[1]], lambda: model.features([sample])))[0]


def _kept(folder: str | None, kind: str, settings: str, files: list[str], compute: Callable[[], str]) -> str:
    """What `compute` gives for these settings and files: from a checkpoint if there is one."""
    if folder is None:
        return compute()
    stamps = [(file, status.st_size, status.st_mtime_ns) for file, status in zip(files, map(os.stat, files))]
    key = hashlib.sha256(to_json([_mscat.VERSION, settings, stamps]).encode()).hexdigest()
    checkpoint = Path(folder, f"{kind}-{key}.json")
    if checkpoint.exists():
        return checkpoint.read_text(encoding="utf-8")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    text = compute()
    # A worker that dies here must not leave half a checkpoint.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder, suffix=".partial", delete=False) as partial:
        partial.write(text)
        partial.flush()
        os.fsync(partial.fileno())
    os.replace(partial.name, checkpoint)
    return text
