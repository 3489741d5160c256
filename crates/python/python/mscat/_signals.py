"""Many signals on one cloud, mesh or graph."""

import copy
import json
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from . import _mscat
from ._given_graph import as_walk, placed
from ._inputs import CloudLike, Floats, as_table
from ._layers import cloud_and_graph, refuse_beside_graph
from ._settings import DiffusionSettings, keywords_of, to_json
from ._tables import ArrayTransformer


class _Prepared:
    """A diffusion that is pickled as what it is built from."""

    def __init__(self, *arguments: Any):
        self.arguments, self.manifold = arguments, _mscat.Manifold(*arguments)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), self.arguments


@dataclass(eq=False, repr=False)
class SignalScattering(DiffusionSettings, ArrayTransformer):
    """Turns each of many signals on one cloud, mesh or graph into a row of scattering moments.

    `X` has one row per signal and one column per point. The diffusion is prepared once, in `fit`.

    Parameters
    ----------
    cloud
        An array, a `Cloud` or the path of a file.
    graph
        In place of a cloud: a `Graph`, the file of one, or an adjacency matrix, on which to take the lazy walk. A
        DataFrame's columns are matched with the nodes' names.
    adjacency
        In place of a cloud: a symmetric matrix of affinities, to walk on as it is.
    roots
        Take the q-th root of each q-th moment, and zero where that is rounding noise. This suits a classifier.
    covariances
        Give the rows of `mscat.covariances`, in place of moments.
    **settings
        Those of `DiffusionSettings`.

    Attributes
    ----------
    method_
        The method, with all that was estimated; None for a graph or an adjacency matrix.
    """

    cloud: CloudLike | None = None
    graph: Any = field(default=None, kw_only=True)
    adjacency: Any = field(default=None, kw_only=True)
    roots: bool = field(default=False, kw_only=True)
    covariances: bool = field(default=False, kw_only=True)

    def fit(self, X: ArrayLike, y: object = None) -> "SignalScattering":
        """Prepares the diffusion. Only the width of `X` is used, and its columns' names."""
        if self.roots and self.covariances:
            raise ValueError("roots does not apply to covariances")
        width = self._fitting(X).shape[1]
        transform = keywords_of(self, DiffusionSettings)
        if self.graph is None:
            # A copy, since the diffusion may be built again after the caller has changed the array.
            prepared = _Prepared(transform, *copy.deepcopy(cloud_and_graph(self.cloud, self.adjacency)))
        else:
            refuse_beside_graph(self.cloud, self.adjacency)
            prepared = _Prepared(transform, *as_walk(placed(self.graph, width, getattr(X, "columns", None))))
        if width != (points := len(prepared.arguments[1].points)):
            raise ValueError(f"X has {width} feature(s), but must have one for each of the {points} points")
        self.method_: dict[str, Any] | None = json.loads(prepared.manifold.prepare())
        self._prepared, self._output = (
            prepared,
            to_json("correlations" if self.covariances else "roots" if self.roots else "moments"),
        )
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """One row per signal."""
        signals = as_table(self._transforming(X), "signals")
        return self._prepared.manifold.scatter(self._output, signals.T).reshape(len(signals), -1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_prepared")

    def _names(self) -> list[str]:
        return _mscat.Manifold.names(self._prepared.arguments[0], ["signal"], self._output)
