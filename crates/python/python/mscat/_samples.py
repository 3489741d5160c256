"""Whatever stands for a cohort, as the compiled module's list of samples."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from . import _mscat
from ._inputs import Cloud, CloudLike, FilePath, as_table, column_names
from ._settings import to_json

if TYPE_CHECKING:
    from anndata import AnnData
    from numpy.typing import ArrayLike

Clouds: TypeAlias = Iterable[CloudLike] | Mapping[Any, CloudLike]
CohortLike: TypeAlias = "FilePath | AnnData | Clouds"
Annotations: TypeAlias = "pd.DataFrame | Mapping[str, Any] | ArrayLike | None"
Reader: TypeAlias = Callable[[FilePath], _mscat.Samples]


def listed(clouds: Clouds, obs: Annotations = None) -> _mscat.Samples:
    """Samples that are given one by one. They are named by their keys, their paths or their positions."""
    if isinstance(clouds, str | os.PathLike | Cloud | pd.DataFrame) or getattr(clouds, "ndim", 1) == 2:
        raise ValueError("expected a list of clouds, one a sample, but found a single one; put it in a list")
    is_keyed = isinstance(clouds, Mapping | pd.Series)
    pairs = list(clouds.items() if isinstance(clouds, Mapping | pd.Series) else enumerate(clouds))
    annotations = _annotations(obs, [key for key, _ in pairs], is_keyed)
    rows: list[tuple[str, _mscat._Place, Mapping[str, str]]] = []
    for (key, cloud), row in zip(pairs, annotations):
        if isinstance(cloud, str | os.PathLike):
            rows.append((str(key if is_keyed else cloud), cloud, row))
            continue
        try:
            rows.append((str(key), _in_memory(cloud), row))
        except ValueError as error:
            raise ValueError(f'sample "{key}": {error}') from None
    return _mscat.Samples(rows)


def _in_memory(cloud: Any) -> "_mscat._Place":
    """Single precision is left for the library to widen, which it does for one sample at a time."""
    if isinstance(cloud, Cloud):
        return cloud
    points, names = as_table(cloud, "points", keeps_single=True), column_names(cloud)
    return (points, names or []) if points.dtype == np.float32 else Cloud(points, None, names)


def _annotations(obs: Annotations, keys: list[Any], is_keyed: bool) -> list[dict[str, str]]:
    rows: list[dict[str, str]] = [{} for _ in keys]
    if obs is None:
        return rows
    columns: Any = obs if isinstance(obs, pd.DataFrame | Mapping) else {"label": obs}
    for name, column in columns.items():
        if is_keyed and isinstance(column, pd.Series) and not isinstance(column.index, pd.RangeIndex):
            if missing := [key for key in keys if key not in column.index]:
                raise ValueError(f"the index of obs lacks the sample {missing[0]!r}")
            column = column.loc[keys]
        values = [column] * len(keys) if np.isscalar(column) else column
        if len(values) != len(keys):
            raise ValueError(f"there are {len(keys)} samples, but {len(values)} values of {name}")
        for row, value in zip(rows, values):
            row[str(name)] = _as_text(value)
    return rows


def _as_text(value: object) -> str:
    return "" if pd.isna(value) else str(value)


@contextmanager
def opened(
    cohort: CohortLike, obs: Annotations, config: dict[str, Any], read: Reader | None = None
) -> Iterator[_mscat.Samples]:
    """The cohort's samples, which can be read for as long as the block lasts. A model brings its own `read`."""
    read = read or (lambda path: _mscat.Samples.read(path, to_json(config)))
    is_anndata = "anndata" in sys.modules and isinstance(cohort, sys.modules["anndata"].AnnData)
    if not (is_anndata or isinstance(cohort, str | os.PathLike)):
        if config["filters"]:
            raise ValueError("where applies to a sheet, a long table or AnnData; leave samples out of a list instead")
        yield listed(cohort, obs)
    elif obs is not None:
        raise ValueError("obs describes a list of samples; a sheet or AnnData has annotations of its own")
    elif isinstance(cohort, str | os.PathLike):
        yield read(cohort)
    else:
        # From a file, the library takes one sample at a time and keeps a sparse matrix sparse.
        with tempfile.TemporaryDirectory(prefix="mscat-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "AnnData.h5ad")
            _write(cohort, config["preparation"].get("matrix", "x"), path)
            yield read(path)


def matrix_of(adata: "AnnData", matrix: str | dict[str, str]) -> tuple[str, Any, pd.Index]:
    """The place in a file, the values and the columns' names of the matrix that a configuration names."""
    if isinstance(matrix, str):
        owner, place = (adata.raw, "raw/X") if matrix == "raw" else (adata, "X")
        if owner is None or owner.X is None:
            raise ValueError(f"the AnnData has no {place}")
        return place, owner.X, owner.var_names
    [(kind, name)] = matrix.items()
    folder, entries = ("layers", adata.layers) if kind == "layer" else ("obsm", adata.obsm)
    if name not in entries:
        raise ValueError(f"the AnnData has no {name!r} in {folder}; it has {list(entries)}")
    values = np.asarray(entries[name]) if isinstance(entries[name], pd.DataFrame) else entries[name]
    numbered = pd.Index([f"x{column}" for column in range(values.shape[1])])
    return f"{folder}/{name}", values, adata.var_names if kind == "layer" else numbered


def _write(adata: "AnnData", matrix: str | dict[str, str], path: Path) -> None:
    """Writes `obs` and the one matrix that is wanted."""
    import h5py
    from anndata.io import write_elem

    def plain(column: pd.Series) -> Any:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            return column.to_numpy()
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        merged, names = pd.factorize(np.array([_as_text(level) for level in levels], dtype=object))
        return pd.Categorical.from_codes(merged[codes], pd.Index(names, dtype=object))

    place, values, names = matrix_of(adata, matrix)
    obs = pd.DataFrame({str(name): plain(column) for name, column in adata.obs.items()}, pd.RangeIndex(adata.n_obs))
    with h5py.File(path, "w") as file:
        write_elem(file, "obs", obs.set_axis(pd.Index(adata.obs_names, dtype=object).rename(None)))
        write_elem(file, place, values)
        write_elem(file, "raw/var" if matrix == "raw" else "var", pd.DataFrame(index=pd.Index(names, dtype=object)))
