"""Graphs as SciPy's sparse arrays, in and out."""

import copy
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from scipy import sparse

from . import _mscat
from ._inputs import CloudLike, as_cloud, as_numbers
from ._settings import transform_json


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
    transform = transform_json(knn=knn, neighbours=neighbours, threshold=threshold, search=search)
    parts = _mscat.affinities(points, transform)
    # SciPy's constructor would check the parts again, which takes as long as a small kernel does.
    kernel = copy.copy(_empty(len(points)))
    kernel.data, kernel.indices, kernel.indptr = parts
    return kernel


@lru_cache(maxsize=8)
def _empty(points: int) -> sparse.csr_array:
    return sparse.csr_array((points, points))


def as_adjacency(matrix: Any) -> "_mscat._Adjacency":
    rows = sparse.csr_array(matrix)
    if rows.ndim != 2:
        raise ValueError(f"the adjacency matrix has the shape {rows.shape}, but must be square")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows.shape[1], rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32), as_numbers(rows.data, "affinities")
