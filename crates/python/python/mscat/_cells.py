"""Arrays, data frames and AnnData, as the compiled module's matrix of cells with what is known of each."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from . import _mscat
from ._graphs import compressed
from ._inputs import Floats, as_table, column_names

if TYPE_CHECKING:
    from anndata import AnnData

# Past this, a float no longer tells whole numbers apart.
EXACT_INTEGERS = 2**53


@dataclass
class Cells:
    """A matrix with one row per cell. Single precision is left for the library to widen, one sample at a time."""

    values: "NDArray[Any] | _mscat._Compressed"
    columns: list[str]
    text: list[tuple[str, list[str], NDArray[np.uint32]]] = field(default_factory=list)
    """For each column of text: its name, its distinct values, and each cell's place among them."""
    numbers: list[tuple[str, Floats]] = field(default_factory=list)
    positions: Floats | None = None
    var: dict[str, list[str]] = field(default_factory=dict)
    """What is known of each of the columns, by names in lower case."""

    def annotate(self, obs: pd.DataFrame) -> None:
        """Adds columns that describe each cell."""
        for name, column in obs.items():
            is_number = column.dtype.kind == "f" or (column.dtype.kind in "iu" and not column.abs().ge(EXACT_INTEGERS).any())
            if is_number:
                self.numbers.append((str(name), np.ascontiguousarray(column.to_numpy(float, na_value=np.nan))))
            else:
                codes, levels = pd.factorize(column, use_na_sentinel=False)
                self.text.append((str(name), [as_text(level) for level in levels], codes.astype(np.uint32)))


def as_text(value: Any) -> str:
    return "" if pd.isna(value) is True else str(value)


def as_frame(table: Any) -> pd.DataFrame | None:
    """A data frame of pandas, Polars or Arrow as one of pandas."""
    if isinstance(table, pd.DataFrame):
        return table
    names = column_names(table)
    return None if names is None else pd.DataFrame({name: np.asarray(table[name]) for name in names}, copy=False)


def of_table(table: Any) -> Cells:
    """One sample's cells. A data frame's columns of text, such as cell types, are no markers."""
    frame = as_frame(table)
    if frame is None:
        return Cells(as_table(table, "points", keeps_single=True), [])
    is_number = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], dtype=bool)
    for position in np.flatnonzero(~is_number):
        is_number[position] = _holds_numbers(frame.iloc[:, position])
    markers = frame if is_number.all() else frame.loc[:, is_number]
    cells = Cells(as_table(markers, "points", keeps_single=True), column_names(markers) or [])
    if not is_number.all():
        cells.annotate(frame.loc[:, ~is_number])
    return cells


def _holds_numbers(column: pd.Series) -> bool:
    """pandas keeps numbers as objects once `pd.NA` is among them."""
    return column.dtype == object and pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float")


def of_anndata(adata: "AnnData", place: str, name: str) -> Cells:
    """All the cells of an AnnData, by the matrix at that place: `X`, `raw`, or a name in `layers` or `obsm`."""
    values, var = _matrix(adata, place, name)
    if hasattr(values, "to_memory"):
        values = values.to_memory()
    matrix = compressed(values, "cells") if sparse.issparse(values) else as_table(values, "cells", keeps_single=True)
    cells = Cells(matrix, [] if var is None else [str(name) for name in var.index])
    cells.annotate(adata.obs)
    if var is not None:
        described = (name for name, dtype in var.dtypes.items() if dtype.kind not in "biuf")
        cells.var = {str(name).lower(): [as_text(value) for value in var[name]] for name in described}
    if "spatial" in adata.obsm and (place, name) != ("obsm", "spatial"):
        cells.positions = as_table(adata.obsm["spatial"], "positions")
    return cells


def _matrix(adata: "AnnData", place: str, name: str) -> tuple[Any, pd.DataFrame | None]:
    others = {*adata.layers, *adata.obsm} - {"spatial", None}
    if place == "X" and adata.X is None and adata.raw is None and not others:
        # Nothing was measured, so the cells have only their types and positions.
        return np.empty((adata.n_obs, 0)), None
    if place in ("X", "raw"):
        owner = adata.raw if place == "raw" else adata
        if owner is None or owner.X is None:
            raise ValueError(f"the AnnData has no {place}")
        return owner.X, owner.var
    entries = getattr(adata, place)
    if name not in entries:
        raise ValueError(f"the AnnData has no {name!r} in {place}; it has {[key for key in entries if key]}")
    return entries[name], adata.var if place == "layers" else None
