"""Arrays, clouds and files, in the form that the compiled module reads.

Neither pandas nor SciPy is imported here: that would take longer than most calls on one cloud.
"""

from __future__ import annotations

import os
import sys
import traceback
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _mscat
from ._settings import PreparationSettings, keywords

Floats: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | os.PathLike[str]


def is_sparse(values: Any) -> bool:
    """Tells without importing SciPy. AnnData's dense views have a `toarray` too."""
    return hasattr(type(values), "toarray") and not isinstance(values, np.ndarray)


def as_numbers(values: ArrayLike, name: str, keeps_single: bool = False) -> NDArray[Any]:
    """The values as float64, or left as float32 if asked: the array itself if it is contiguous, in either order."""
    if is_sparse(values):
        raise ValueError(f"the {name} are sparse, but must be dense: use .toarray()")
    if np.ma.is_masked(values):
        raise ValueError(f"the {name} have masked values: fill them in or drop them")
    array = np.asarray(values)
    # Objects are what pandas makes of columns of several types.
    if array.dtype.kind not in "biufO":
        raise ValueError(f"the {name} are of type {array.dtype}, but must be real numbers")
    if array.dtype.kind == "O" and (pandas := sys.modules.get("pandas")):
        array = np.where(pandas.isna(array), np.nan, array)
    dtype = np.float32 if keeps_single and array.dtype == np.float32 else np.float64
    try:
        array = array.astype(dtype, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the {name} must be numbers: {error}") from None
    return array if array.flags.forc and array.flags.aligned else array.copy()


def as_table(values: ArrayLike, name: str, keeps_single: bool = False) -> NDArray[Any]:
    table = as_numbers(values, name, keeps_single)
    if table.ndim != 2:
        raise ValueError(f"the {name} have the shape {table.shape}, but must be a table with one row per point")
    return table


def column_names(table: Any) -> list[str] | None:
    """Those of a data frame of pandas, Polars or Arrow, unless its columns are merely numbered."""
    attribute = next((name for name in ("column_names", "columns") if hasattr(type(table), name)), None)
    names = None if attribute is None else getattr(table, attribute)
    pandas = sys.modules.get("pandas")
    if names is None or (pandas and isinstance(names, pandas.RangeIndex)):
        return None
    return [str(name) for name in names]


class Cloud:
    """Points, with the triangles between them if they are a mesh.

    Wherever a cloud is taken, an array, a DataFrame or the path of a file serves as well.

    Parameters
    ----------
    points
        One row per point.
    triangles
        Three rows of `points` for each face, counted from 0.
    columns
        The name of each column; by default a DataFrame's own.
    """

    def __init__(self, points: ArrayLike, triangles: ArrayLike | None = None, columns: Sequence[str] | None = None):
        self.points = as_table(points, "points")
        self.triangles = None if triangles is None else _as_triangles(triangles)
        self.columns = column_names(points) if columns is None else [str(name) for name in columns]
        if self.columns is not None and len(self.columns) != self.points.shape[1]:
            raise ValueError(f"there are {len(self.columns)} names for {self.points.shape[1]} columns")

    def __repr__(self) -> str:
        faces = "" if self.triangles is None else f", {len(self.triangles)} triangles"
        return f"<Cloud of {len(self.points)} points in {self.points.shape[1]} dimensions{faces}>"


CloudLike: TypeAlias = Cloud | FilePath | ArrayLike


def _as_triangles(triangles: ArrayLike) -> NDArray[np.uintp]:
    corners = np.asarray(triangles)
    if corners.dtype.kind not in "iu" or corners.shape[1:] != (3,) or (corners < 0).any():
        raise ValueError(f"the triangles ({corners.dtype}, {corners.shape}) must be rows of three integers, none negative")
    return np.require(corners, np.uintp, ["C", "A"])


def as_cloud(cloud: CloudLike) -> Cloud:
    if isinstance(cloud, Cloud):
        return cloud
    if isinstance(cloud, (str, os.PathLike)):
        return read_cloud(cloud)
    refuse_adjacency(cloud)
    return Cloud(cloud)


def refuse_adjacency(table: Any) -> None:
    """Refuses a graph, or what looks like a graph's matrix, where points are expected."""
    shape: tuple[int, ...] = getattr(table, "shape", None) or (np.shape(table) if isinstance(table, list) else ())
    if len(shape) == 2 and shape[0] == shape[1]:
        is_graph = is_sparse(table) or (
            np.asarray(table).dtype.kind in "biuf" and _mscat.Graph.resembles(as_table(table, "points"))
        )
    else:
        is_graph = hasattr(type(table), "adjacency")
    if is_graph:
        raise ValueError(
            "this looks like a graph or its adjacency matrix, and not like points: call "
            "mscat.moments(signals=..., graph=...), or give graph= to embed or SignalScattering. If its rows really are "
            "points, pass them dense, as mscat.Cloud(...)"
        )


def warn(texts: Iterable[str]) -> None:
    """Gives each warning, naming the first caller outside this package."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    level = next((level for level, frame in enumerate(frames, 1) if frame.f_globals.get("__package__") != __package__), 1)
    for text in texts:
        warnings.warn(text, stacklevel=level)


def read_cloud(path: FilePath, **settings: Any) -> Cloud:
    """Reads a table (CSV, TSV, NPY, FCS, h5ad) or a shape (PLY, OBJ, OFF, STL, XYZ), as the command does.

    An FCS file is compensated and loses its technical channels. The keywords are those of `PreparationSettings`.
    """
    return prepared(path, settings)


def prepared(source: _mscat._Source, settings: dict[str, Any]) -> Cloud:
    points, triangles, columns, notes = _mscat.read_cloud(source, keywords(**vars(PreparationSettings(**settings))))
    warn(notes)
    return Cloud(points, triangles if len(triangles) else None, columns)
