"""scikit-learn transformers of time series and images."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _mscat
from ._inputs import as_numbers
from ._settings import as_list, keywords, to_json
from ._tables import ArrayTransformer

# No wavelet of ours fits along so short an axis.
MOST_COLOURS = 4

Fitted = TypeVar("Fitted", bound="_Euclidean")

# Filters are kept here and not in an estimator, so that it pickles small and its clones share them.
_network = lru_cache(maxsize=4)(_mscat.Network)


def _as_floats(values: ArrayLike) -> NDArray[Any]:
    return as_numbers(values, "inputs", keeps_single=True)


@dataclass(kw_only=True, eq=False, repr=False)
class _Euclidean(ArrayTransformer):
    invariance: float | None = None
    quality: int | Sequence[int] | None = None
    filters: Literal["morlet", "kymatio"] = "morlet"
    scales: int | None = None
    border: Literal["reflect", "periodic"] | None = None
    oversampling: int | None = None
    prune: bool | None = None
    normalise: bool = False
    log: bool = False
    segments: int | None = None
    floor: float | None = None

    # The number of axes that one channel has.
    _AXES: ClassVar[int]
    # The precision in `fit`, whose filters are already built.
    _is_single = True

    def _items(self, X: NDArray[Any]) -> NDArray[Any]:
        """The batch with its items in their own shape."""
        return X

    def _kind(self) -> dict[str, Any]:
        """The library's name for this kind of input, with the keywords that only it has."""
        raise NotImplementedError

    def _keywords(self) -> str:
        given = {field.name: getattr(self, field.name) for field in fields(_Euclidean)}
        prune = given.pop("prune")
        # A list of quality factors has one for every bank.
        order = len(given["quality"]) if np.ndim(given["quality"]) else None
        return keywords(**given, order=order, no_prune=None if prune is None else not prune)

    def _settle(self: Fitted, X: NDArray[Any]) -> Fitted:
        shape, is_single = self._items(X).shape[1:], X.dtype == np.float32
        channels, size = shape[: -self._AXES], shape[-self._AXES :]
        if channels and size[-1] <= MOST_COLOURS and self.filters == "morlet":
            raise ValueError(f"each item has the shape {shape}, but its channels must come first: np.moveaxis(X, -1, 1)")
        recipe = to_json(self._kind()), self._keywords(), math.prod(channels), size
        _network(*recipe, is_single)
        self._recipe, self._is_single, self.shape_in_ = recipe, is_single, shape
        return self

    def fit(self: Fitted, X: ArrayLike, y: object = None) -> Fitted:
        """Builds the filters. Only the shape of `X` is used."""
        return self._settle(self._fitting(X, allow_nd=True))

    def feature_maps(self, X: ArrayLike) -> NDArray[Any]:
        """The features before they are flattened: item, any channel, path, and then time or rows and columns."""
        items = _as_floats(self._items(self._transforming(X, allow_nd=True)))
        if items.shape[1:] != self.shape_in_:
            raise ValueError(f"each item has the shape {items.shape[1:]}, but had {self.shape_in_} in fit")
        return _network(*self._recipe, items.dtype == np.float32).features(items)

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        """One row per item. The work and the result are in float32 if `X` is, and otherwise in float64."""
        maps = self.feature_maps(X)
        return maps.reshape(len(maps), -1)

    @property
    def paths_(self) -> pd.DataFrame:
        """Each path's order, and the frequency, bandwidth and any angle of each of its wavelets."""
        check_is_fitted(self)
        rows = {}
        for name, path in json.loads(_network(*self._recipe, self._is_single).paths()):
            rows[name] = {"order": len(path["wavelets"])}
            for bank, wavelet in enumerate(path["wavelets"], 1):
                rows[name] |= {f"{key}{bank}": wavelet[key] for key in ("frequency", "bandwidth", "angle")}
        return pd.DataFrame.from_dict(rows, orient="index").loc[list(rows)].dropna(axis="columns", how="all")

    def _names(self) -> list[str]:
        return _network(*self._recipe, self._is_single).names()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_recipe")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class Scattering1D(_Euclidean):
    """Wavelet scattering of time series.

    `X` has the shape (items, time) or (items, channels, time). If `invariance` and `segments` are set, it may also be
    a list of recordings of any lengths.

    Parameters
    ----------
    sample_rate
        Samples per second; 1.
    invariance
        The averaging scale in seconds; half the length.
    quality
        Wavelets per octave in each bank, or in the first of two; (8, 1). The number of banks is the highest order.
    filters, scales
        `kymatio`, with its J as `scales`, gives the numbers of Kymatio 0.3.0.
    border
        How the input continues beyond its ends; `reflect`.
    oversampling
        Each step doubles the rate of the results; 0.
    prune
        Leave out the paths that carry almost no energy; True.
    normalise, log, floor
        Divide each path by its parent, and take the logarithm, after adding the floor (1e-6).
    segments
        Average over this many stretches of time. By default every frame is kept.
    """

    sample_rate: float | None = None

    _AXES = 1

    def _kind(self) -> dict[str, Any]:
        return {"series": {"sample_rate": self.sample_rate}}

    def fit(self, X: Any, y: object = None) -> "Scattering1D":
        """Builds the filters. Only the shape of `X` is used."""
        lengths = _lengths(X)
        if len(set(lengths)) < 2:
            return super().fit(X)
        super().fit([max(X, key=len)])
        _network(*self._recipe, self._is_single).check_lengths(lengths)
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        """One row per item. The work and the result are in float32 if `X` is, and otherwise in float64."""
        check_is_fitted(self)
        if set(_lengths(X)) <= {self.n_features_in_}:
            return super().transform(X)
        recordings = [_as_floats(item) for item in X]
        is_single = all(item.dtype == np.float32 for item in recordings)
        alike = recordings if is_single else [as_numbers(item, "inputs") for item in recordings]
        return _network(*self._recipe, is_single).recordings(alike)


def _lengths(X: Any) -> list[int]:
    """The length of each item, if `X` is a list of recordings."""
    is_list = isinstance(X, list | tuple | pd.Series) and all(np.ndim(item) == 1 for item in X)
    return [len(item) for item in X] if is_list else []


@dataclass(kw_only=True, eq=False, repr=False)
class Scattering2D(_Euclidean):
    """Wavelet scattering of images.

    `X` has the shape (items, rows, columns) or (items, channels, rows, columns). The parameters are those of
    `Scattering1D`, with `invariance` in pixels, `quality` (1, 1) and `segments` the cells along a side, and these:

    Parameters
    ----------
    shape
        The shape of one item, if each is flattened into a row of `X`.
    rotations
        Rotations of each wavelet over half a turn, for all banks or for each; 6, or 8 with Kymatio's filters.
    pool_rotations
        Average the paths that differ only by a common rotation.
    """

    shape: Sequence[int] | None = None
    rotations: int | Sequence[int] | None = None
    pool_rotations: bool = False

    _AXES = 2

    def _kind(self) -> dict[str, Any]:
        return {"image": {"rotations": as_list(self.rotations), "pool_rotations": self.pool_rotations}}

    def _items(self, X: NDArray[Any]) -> NDArray[Any]:
        images = X if self.shape is None else X.reshape(len(X), *self.shape)
        if images.ndim < 3:
            raise ValueError(f"X has the shape {X.shape}: give (items, rows, columns), or the shape of flattened images")
        return images
