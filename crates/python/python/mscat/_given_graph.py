"""A graph of the user's own, and the order of its nodes."""

import os
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from . import _mscat
from ._graphs import compressed
from ._inputs import Cloud, Floats
from ._settings import GraphSettings, keywords


class Graph:
    """An undirected graph, on which signals take the lazy walk (I + D⁻¹W) / 2.

    Wherever a `Graph` is taken, a path or a matrix serves as well.

    Parameters
    ----------
    source
        The file of an edge list or an adjacency matrix; or a matrix, sparse or dense. A DataFrame's labels name the nodes.
    nodes
        The rows of the signals: their number, or their names in order. Those that are in no edge are isolated nodes.
    **settings
        Those of `GraphSettings`.

    Attributes
    ----------
    nodes
        Each node's name or number, in the order of the rows of every result.
    components
        Each node's connected component, counted from 0.
    """

    def __init__(self, source: Any, nodes: int | Iterable[object] | None = None, **settings: Any):
        names = [str(name) for name in nodes] if isinstance(nodes, Iterable) else None
        count = len(names or []) if isinstance(nodes, Iterable) else nodes
        rows = None if count is None else (count, names)
        self._source, self._settings = source, settings
        self._graph = _mscat.Graph(_given(source), keywords(**vars(GraphSettings(**settings))), rows)
        self.nodes: list[str] = self._graph.nodes()
        self.components: NDArray[np.int64] = self._graph.components()

    @property
    def adjacency(self) -> sparse.csr_array:
        """The symmetric matrix of weights, W."""
        return self._matrix(is_lazy=False)

    def eigenvalues(self, count: int | None = None, *, laplacian: Literal["normalised", "paper"] | None = None) -> Floats:
        """The lowest eigenvalues of I - D⁻¹W or, with the `paper`'s Laplacian, of D - W. By default there are 100."""
        return self._graph.eigenvalues(keywords(eigenpairs=count, laplacian=laplacian))

    def __repr__(self) -> str:
        return f"<Graph of {self._graph.summary()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # The file may be gone by the time that this is unpickled, so the matrix goes in its place.
        return Graph, (_Named(self.adjacency, self.nodes),)

    def _matrix(self, is_lazy: bool) -> sparse.csr_array:
        return sparse.csr_array(self._graph.matrix(is_lazy), shape=(len(self.nodes), len(self.nodes)))


class _Named(NamedTuple):
    """A sparse matrix with its nodes' names."""

    matrix: sparse.csr_array
    names: list[str]


def _given(source: Any) -> "str | os.PathLike[str] | tuple[_mscat._Compressed, list[str]]":
    if isinstance(source, str | os.PathLike):
        return source
    if isinstance(source, pd.DataFrame) and (names := _labels(source.index)):
        if len(source.columns) != len(names) or set(source.columns) != set(source.index):
            raise ValueError("the rows and the columns of the graph's DataFrame must name the same nodes")
        source = _Named(sparse.csr_array(source.loc[:, source.index].to_numpy()), names)
    if isinstance(source, _Named):
        return compressed(source.matrix, "weights"), source.names
    return compressed(source, "weights"), []


def _labels(index: object) -> list[str] | None:
    """Those of a pandas index, unless it merely counts."""
    if isinstance(index, pd.Index) and not isinstance(index, pd.RangeIndex):
        return [str(name) for name in index]
    return None


def placed(graph: Any, count: int | None, index: object) -> Graph:
    """The graph whose nodes are `count` rows of signals, which a pandas index may name."""
    nodes = _labels(index) or count
    if not isinstance(graph, Graph):
        return Graph(graph, nodes)
    if count is None or (isinstance(nodes, int) and nodes == len(graph.nodes)):
        return graph
    return Graph(graph._source, nodes, **graph._settings)


def as_walk(graph: Graph) -> "tuple[Cloud, _mscat._Compressed]":
    """A cloud of no columns, and the affinities of the lazy walk."""
    return Cloud(np.empty((len(graph.nodes), 0))), compressed(graph._matrix(is_lazy=True), "weights")
