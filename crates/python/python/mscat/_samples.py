"""Whatever stands for a cohort, in the forms that the compiled module reads."""

import os
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from . import _mscat
from ._cells import as_frame, as_text, of_anndata, of_table
from ._inputs import Cloud, CloudLike, FilePath, column_names, refuse_adjacency
from ._settings import to_json

if TYPE_CHECKING:
    from anndata import AnnData
    from numpy.typing import ArrayLike

Clouds: TypeAlias = Iterable[CloudLike] | Mapping[Any, CloudLike]
CohortLike: TypeAlias = "FilePath | AnnData | Clouds"
Annotations: TypeAlias = "pd.DataFrame | Mapping[str, Any] | ArrayLike | None"


def is_anndata(cohort: object) -> bool:
    return "anndata" in sys.modules and isinstance(cohort, sys.modules["anndata"].AnnData)


def as_cohort(cohort: CohortLike, obs: Annotations = None) -> "_mscat._Cohort":
    if not (is_anndata(cohort) or isinstance(cohort, str | os.PathLike)):
        return listed(cohort, obs)
    if obs is not None:
        raise ValueError("obs describes a list of samples; to add columns to a long table or AnnData, give a sheet")
    return cohort if isinstance(cohort, str | os.PathLike) else partial(of_anndata, cohort)


def as_argument(cohort: CohortLike) -> str:
    """The cohort, as a report's methods show it in the call."""
    if isinstance(cohort, str | os.PathLike):
        return to_json(cohort)
    return "adata" if is_anndata(cohort) else "samples, obs"


def listed(clouds: Clouds, obs: Annotations = None) -> "_mscat._Listed":
    """Samples that are given one by one. They are named by their keys, their paths or their positions."""
    if isinstance(clouds, str | os.PathLike | Cloud) or getattr(clouds, "ndim", 1) == 2 or column_names(clouds):
        raise ValueError("expected a list of clouds, one per sample, but found a single one; put it in a list")
    is_keyed = isinstance(clouds, Mapping | pd.Series)
    pairs = list(clouds.items() if isinstance(clouds, Mapping | pd.Series) else enumerate(clouds))
    annotations = _annotations(obs, [key for key, _ in pairs], is_keyed)
    rows: list[tuple[str, _mscat._Place, Mapping[str, str]]] = []
    for (key, cloud), row in zip(pairs, annotations):
        if isinstance(cloud, str | os.PathLike):
            rows.append((str(key if is_keyed else cloud), cloud, row))
            continue
        try:
            refuse_adjacency(cloud)
            rows.append((str(key), cloud if isinstance(cloud, Cloud) else of_table(cloud), row))
        except ValueError as error:
            raise ValueError(f'sample "{key}": {error}') from None
    return rows


def _annotations(obs: Annotations, keys: list[Any], is_keyed: bool) -> list[dict[str, str]]:
    rows: list[dict[str, str]] = [{} for _ in keys]
    if obs is None:
        return rows
    columns: Any = obs if isinstance(obs, Mapping) else as_frame(obs)
    for name, column in ({"label": obs} if columns is None else columns).items():
        if is_keyed and isinstance(column, pd.Series) and not isinstance(column.index, pd.RangeIndex):
            if missing := [key for key in keys if key not in column.index]:
                raise ValueError(f"the index of obs lacks the sample {missing[0]!r}")
            column = column.loc[keys]
        values: Any = [column] * len(keys) if pd.api.types.is_scalar(column) else column
        if len(values) != len(keys):
            raise ValueError(f"there are {len(keys)} samples, but {len(values)} values of {name}")
        for row, value in zip(rows, values):
            row[str(name)] = as_text(value)
    return rows
