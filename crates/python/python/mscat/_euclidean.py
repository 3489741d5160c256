"""scikit-learn transformers of time series and images."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _mscat
from ._inputs import as_numbers
from ._settings import as_list, given, to_json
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

    # The library's name for this kind of input, and the number of axes that one channel has.
    _KIND: ClassVar[str]
    _AXES: ClassVar[int]
    # The precision in `fit`, whose filters are already built.
    _is_single = True

    def _items(self, X: NDArray[Any]) -> NDArray[Any]:
        """The batch with its items in their own shape."""
        return X

    def _features(self) -> dict[str, Any]:
        return given(self, "normalise", "log", "segments", "floor")

    def _banks(self) -> dict[str, Any]:
        if (self.filters == "kymatio") != (self.scales is not None):
            raise ValueError("scales is Kymatio's J: give it with filters='kymatio', and otherwise set invariance")
        if self.scales is None:
            banks = given(self, "filters")
        else:
            banks = json.loads(_mscat.Network.kymatio(to_json(self.scales), self._AXES))[self._KIND]
        if self.quality is not None:
            banks["quality"] = [self.quality, 1] if np.isscalar(self.quality) else self.quality
        return banks | given(self, "invariance", "border", "oversampling", "prune")

    def _settle(self: Fitted, X: NDArray[Any]) -> Fitted:
        shape, is_single = self._items(X).shape[1:], X.dtype == np.float32
        channels, size = shape[: -self._AXES], shape[-self._AXES :]
        if channels and size[-1] <= MOST_COLOURS and self.filters == "morlet":
            raise ValueError(f"each item has the shape {shape}, but its channels must come first: np.moveaxis(X, -1, 1)")
        recipe = to_json({self._KIND: self._banks()}), to_json(self._features()), size
        _network(*recipe, is_single)
        self._recipe, self._is_single, self._channels, self.shape_in_ = recipe, is_single, math.prod(channels), shape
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
        """One row an item. The work and the result are in float32 if `X` is, and otherwise in float64."""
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
        names = _network(*self._recipe, self._is_single).names()
        return names if self._channels == 1 else [f"c{c}_{name}" for c in range(self._channels) for name in names]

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
        Samples a second; 1.
    invariance
        The averaging scale in seconds; half the length.
    quality
        Wavelets an octave in each bank, or in the first of two; (8, 1). The number of banks is the highest order.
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

    _KIND, _AXES = "series", 1

    def _banks(self) -> dict[str, Any]:
        return super()._banks() | given(self, "sample_rate")

    def _recordings(self, X: Any) -> list[NDArray[Any]] | None:
        """The items of a list that need not be of one length."""
        if not isinstance(X, list | tuple | pd.Series) or {np.ndim(item) for item in X} != {1}:
            return None
        if self.segments is not None and (self.invariance is not None or self.scales is not None):
            return [_as_floats(item) for item in X]
        if len({len(item) for item in X}) > 1:
            raise ValueError("recordings of unequal length compare only if invariance and segments are set")
        return None

    def fit(self, X: ArrayLike | Sequence[ArrayLike], y: object = None) -> "Scattering1D":
        """Builds the filters. Only the shape of `X` is used."""
        recordings = self._recordings(X)
        return self._settle(self._fitting(X if recordings is None else max(recordings, key=len)[None], allow_nd=True))

    def transform(self, X: Any) -> NDArray[Any]:
        """One row an item. The work and the result are in float32 if `X` is, and otherwise in float64."""
        recordings = self._recordings(X)
        if recordings is None:
            return super().transform(X)
        check_is_fitted(self)
        if self._channels != 1:
            raise ValueError(f"each recording has one channel, but had {self._channels} in fit")
        is_single = all(item.dtype == np.float32 for item in recordings)
        alike = recordings if is_single else [as_numbers(item, "inputs") for item in recordings]
        return _network(*self._recipe, is_single).recordings(alike)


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

    _KIND, _AXES = "image", 2

    def _banks(self) -> dict[str, Any]:
        return super()._banks() | ({} if self.rotations is None else {"rotations": as_list(self.rotations)})

    def _features(self) -> dict[str, Any]:
        return super()._features() | given(self, "pool_rotations")

    def _items(self, X: NDArray[Any]) -> NDArray[Any]:
        images = X if self.shape is None else X.reshape(len(X), *self.shape)
        if images.ndim < 3:
            raise ValueError(f"X has the shape {X.shape}: give (items, rows, columns), or the shape of flattened images")
        return images
