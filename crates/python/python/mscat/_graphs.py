"""Graphs as SciPy's sparse arrays, in and out."""

from typing import Any, Literal

import numpy as np
from scipy import sparse

from . import _mscat
from ._inputs import CloudLike, as_cloud, as_numbers
from ._settings import keywords


def affinities(
    cloud: CloudLike,
    *,
    knn: int | None = None,
    neighbours: int | None = None,
    threshold: float | None = None,
    search: Literal["exact", "hnsw"] | None = None,
) -> sparse.csr_array:
    """The adaptive kernel that the Markov method walks on. `DiffusionSettings` explains the keywords."""
    points = as_cloud(cloud).points
    parts = _mscat.affinities(points, keywords(knn=knn, neighbours=neighbours, threshold=threshold, search=search))
    return sparse.csr_array(parts, shape=(len(points), len(points)))


def compressed(matrix: Any, name: str) -> "_mscat._Compressed":
    """A matrix as compressed rows, with no entry repeated."""
    rows = sparse.csr_array(matrix)
    if rows.ndim != 2:
        raise ValueError(f"the {name} have the shape {rows.shape}, but must be a matrix")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows.shape[1], rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32), as_numbers(rows.data, name)
