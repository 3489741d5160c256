"""Each step from one cloud to its features, as a function."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _mscat
from ._inputs import Cloud, CloudLike, Floats, as_cloud, as_numbers, as_table
from ._settings import to_json, transform_keywords

Signals = ArrayLike | str | None


class Neighbours(NamedTuple):
    """Each point's nearest other points: one row per point, nearest first."""

    indices: NDArray[np.signedinteger[Any]]
    distances: Floats


class Eigenpairs(NamedTuple):
    """Solutions of L u = λ M u: ascending `values`, one column of `vectors` each, and the diagonal of M."""

    values: Floats
    vectors: Floats
    masses: Floats


class Condensed(NamedTuple):
    """Clusters, largest first: their means, their numbers of points, and each point's cluster."""

    centroids: Floats
    sizes: NDArray[np.signedinteger[Any]]
    clusters: NDArray[np.signedinteger[Any]]


def nearest_neighbours(cloud: CloudLike, count: int, *, search: Literal["exact", "hnsw"] = "exact") -> Neighbours:
    """Each point's `count` nearest other points, and their Euclidean distances."""
    return Neighbours(*_mscat.nearest_neighbours(as_cloud(cloud).points, to_json(count), to_json(search)))


def eigenpairs(
    cloud: CloudLike, count: int | None = None, *, method: Literal["spectral", "mesh"] = "spectral", **settings: Any
) -> Eigenpairs:
    """The lowest `count` eigenpairs of a Laplacian, and more if that would split a repeated eigenvalue.

    The keywords are those of `DiffusionSettings`.
    """
    transform = transform_keywords(dict(method=method, eigenpairs=count, **settings))
    return Eigenpairs(*_mscat.Manifold(transform, *cloud_and_graph(cloud, None)).eigenpairs())


def condense(cloud: CloudLike, below: int = 500) -> Condensed:
    """Merges the points by diffusion condensation until there are fewer than `below` clusters."""
    return Condensed(*_mscat.condense(as_cloud(cloud).points, to_json(below)))


def shot(cloud: CloudLike, radius: float, *, normals: ArrayLike | None = None) -> Floats:
    """The 352 SHOT descriptors of each point of a surface. Normals come from its triangles, or are estimated."""
    return _mscat.shot(as_cloud(cloud), radius, None if normals is None else as_table(normals, "normals"))


def moments(
    cloud: CloudLike | None = None,
    signals: Signals = None,
    *,
    graph: Any = None,
    adjacency: Any = None,
    roots: bool = False,
    seed: int | None = None,
    **settings: Any,
) -> Floats:
    """The scattering moments of signals on one whole cloud, indexed by signal, path and power less one.

    Flattened, they are in the order of `feature_names`. To compare clouds of unequal size, use `ManifoldScattering`.

    Parameters
    ----------
    cloud
        The points. Leave them out with a `graph`; they may be left out with an `adjacency`.
    signals
        One row per point; or `diracs:COUNT`; or for a shape `extrinsic`, `intrinsic`, `shape` or `shot:RADIUS`. By
        default they are the coordinates or, on a graph, each node's degree and clustering coefficient.
    graph
        A `Graph`, the file of one, or an adjacency matrix, on which to take the lazy walk. If the signals are a
        DataFrame or a Series, its index is matched with the nodes' names.
    adjacency
        A symmetric matrix of affinities, sparse or dense, to walk on as it is, in place of the cloud's own kernel.
    roots
        Take the q-th root of each q-th moment, and zero where that is rounding noise. This suits a classifier.
    seed
        Seeds the choice of Diracs.
    **settings
        Those of `DiffusionSettings`.
    """
    return _scatter("roots" if roots else "moments", cloud, signals, graph, adjacency, seed, settings)


def covariances(
    cloud: CloudLike | None = None,
    signals: Signals = None,
    *,
    graph: Any = None,
    adjacency: Any = None,
    seed: int | None = None,
    **settings: Any,
) -> Floats:
    """How paths vary together, as `mscat features --covariances` writes it. The arguments are as for `moments`.

    There is one row per signal. For each wavelet it holds the lower triangle, row by row, of the correlations between
    the paths that are shorter than the order, with the logarithm of each path's deviation on the diagonal.
    Flattened, they are in the order of `feature_names(..., covariances=True)`.
    """
    return _scatter("correlations", cloud, signals, graph, adjacency, seed, settings)


def embed(
    cloud: CloudLike | None = None,
    signals: Signals = None,
    *,
    graph: Any = None,
    adjacency: Any = None,
    low_pass: bool = False,
    seed: int | None = None,
    **settings: Any,
) -> Floats:
    """Every path of every signal at each point, smoothed if `low_pass`. Other arguments are as for `moments`.

    There is one row per point, and the columns are in the order of `feature_names(..., embedding=True)`.
    """
    values = _scatter("smoothed_embedding" if low_pass else "embedding", cloud, signals, graph, adjacency, seed, settings)
    return values.reshape(len(values), -1)


def wavelets(
    cloud: CloudLike | None = None,
    signals: Signals = None,
    *,
    graph: Any = None,
    adjacency: Any = None,
    seed: int | None = None,
    **settings: Any,
) -> Floats:
    """Signed wavelet coefficients, indexed by point, signal and filter. The arguments are as for `moments`.

    The filters run from fine to coarse, and the last is the low-pass filter.
    """
    return _scatter("wavelets", cloud, signals, graph, adjacency, seed, settings)


def feature_names(
    signals: Sequence[str] | str, *, embedding: bool = False, covariances: bool = False, **settings: Any
) -> list[str]:
    """Names such as `CD4|j=0.3|q=2` for `moments`, or for the columns of `embed` or of `covariances`.

    `signals` holds the signals' names, or is a family such as `diracs:8`.
    """
    family, names = (signals, []) if isinstance(signals, str) else (None, [str(name) for name in signals])
    if embedding and covariances:
        raise ValueError("give either embedding or covariances, not both")
    output = "embedding" if embedding else "correlations" if covariances else "moments"
    return _mscat.Manifold.names(transform_keywords(settings, family), names, to_json(output))


def cloud_and_graph(cloud: CloudLike | None, adjacency: Any) -> tuple[Cloud, "_mscat._Compressed | None"]:
    if adjacency is None:
        if cloud is None:
            raise ValueError("give a cloud, a graph or an adjacency matrix")
        return as_cloud(cloud), None
    from ._graphs import compressed  # It imports SciPy.

    matrix = compressed(adjacency, "affinities")
    return as_cloud(np.empty((matrix[0], 0)) if cloud is None else cloud), matrix


def _scatter(
    output: str,
    cloud: CloudLike | None,
    signals: Signals,
    graph: Any,
    adjacency: Any,
    seed: int | None,
    settings: dict[str, Any],
) -> Floats:
    family, values = None, None
    if isinstance(signals, str):
        family = signals
    elif signals is not None:
        values = as_numbers(signals, "signals")
        values = as_table(values[:, None] if values.ndim == 1 else values, "signals")
    transform = transform_keywords(settings, family, seed)
    if graph is None:
        return _mscat.Manifold(transform, *cloud_and_graph(cloud, adjacency)).scatter(to_json(output), values)
    from ._given_graph import as_walk, placed  # It imports SciPy and pandas.

    refuse_beside_graph(cloud, adjacency)
    graph = placed(graph, None if values is None else len(values), getattr(signals, "index", None))
    values = graph._graph.signals(transform) if values is None else values
    return _mscat.Manifold(transform, *as_walk(graph)).scatter(to_json(output), values)


def refuse_beside_graph(cloud: CloudLike | None, adjacency: Any) -> None:
    if cloud is not None or adjacency is not None:
        raise ValueError("a graph takes the place of the cloud and the adjacency; give what lies on its nodes as signals")
