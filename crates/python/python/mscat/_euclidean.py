"""scikit-learn transformers of time series and images."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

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


class Responses(NamedTuple):
    """A bank's gains at some frequencies or, for images, on the square grid of them."""

    lowpass: NDArray[np.float64]
    wavelets: NDArray[np.float64]
    littlewood_paley: NDArray[np.float64]


class Waveforms(NamedTuple):
    """A bank's filters at some offsets from their centre or, for images, on the square grid of them."""

    lowpass: NDArray[np.float64]
    wavelets: NDArray[np.complex128]


class Svg(str):
    """A figure, as the text of an SVG file. A notebook shows it."""

    def _repr_svg_(self) -> str:
        return str(self)


def _as_floats(values: ArrayLike) -> NDArray[Any]:
    return as_numbers(values, "inputs", keeps_single=True)


@dataclass(kw_only=True, eq=False, repr=False)
class _Euclidean(ArrayTransformer):
    invariance: float | None = None
    quality: int | Sequence[int] | None = None
    order: int | None = None
    filters: Literal["morlet", "kymatio", "kymatio-0.4"] = "morlet"
    scales: int | None = None
    border: Literal["reflect", "periodic", "zero"] | None = None
    oversampling: int | None = None
    prune: bool | None = None
    normalise: bool = False
    log: bool = False
    segments: int | None = None
    pooling: Literal["mean", "median", "max"] | None = None
    floor: float | None = None

    # The number of axes that one channel has.
    _AXES: ClassVar[int]
    # The precision in `fit`, whose filters are already built.
    _is_single = True
    # What the default floor is a share of.
    _unit = 1.0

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
        if self.order is None and np.ndim(given["quality"]):
            given["order"] = len(given["quality"])
        return keywords(**given, no_prune=None if prune is None else not prune)

    def _settle(self: Fitted, X: NDArray[Any]) -> Fitted:
        shape, is_single = self._items(X).shape[1:], X.dtype == np.float32
        channels, size = shape[: -self._AXES], shape[-self._AXES :]
        if channels and size[-1] <= MOST_COLOURS and self.filters == "morlet":
            raise ValueError(f"each item has the shape {shape}, but its channels must come first: np.moveaxis(X, -1, 1)")
        recipe = to_json(self._kind()), self._keywords(), math.prod(channels), size
        _network(*recipe, is_single)
        self._recipe, self._is_single, self.shape_in_ = recipe, is_single, shape
        values = X.reshape(len(X), math.prod(channels), -1)
        return self._follow(np.maximum(values.max(axis=2), -values.min(axis=2).astype(float)).T)

    def _follow(self: Fitted, peaks: NDArray[Any]) -> Fitted:
        """Sets the default floor by the faintest channel, from each channel's peak in each item."""
        self._unit = min(_mscat.typical_peak(channel.tolist()) for channel in peaks) if self.floor is None else 1.0
        return self

    def _built(self) -> _mscat.Network:
        check_is_fitted(self)
        return _network(*self._recipe, self._is_single)

    def _ready(self, X: ArrayLike) -> tuple[_mscat.Network, NDArray[Any]]:
        """The network in the precision of a batch, and its items."""
        items = _as_floats(self._items(self._transforming(X, allow_nd=True)))
        if items.shape[1:] != self.shape_in_:
            raise ValueError(f"each item has the shape {items.shape[1:]}, but had {self.shape_in_} in fit")
        return _network(*self._recipe, items.dtype == np.float32), items

    def fit(self: Fitted, X: ArrayLike, y: object = None) -> Fitted:
        """Builds the filters for the shape of `X`, and sets the floor by the size of its values."""
        return self._settle(self._fitting(X, allow_nd=True))

    def feature_maps(self, X: ArrayLike) -> NDArray[Any]:
        """The features before they are flattened: item, any channel, path, and then time or rows and columns."""
        network, items = self._ready(X)
        return network.features(items, self._unit)

    def scalograms(self, X: ArrayLike) -> dict[str, NDArray[Any]]:
        """Each path's modulus before averaging, by the path's name, at the path's own stride."""
        network, items = self._ready(X)
        return {name: path for (name, _), path in zip(json.loads(network.paths(False)), network.scalograms(items))}

    def gradient(self, X: ArrayLike, of_coefficients: ArrayLike) -> NDArray[Any]:
        """The gradient of a loss with respect to `X`, from that with respect to the coefficients.

        The coefficients are the `feature_maps` without `normalise`, `log` or any pooling.
        """
        network, items = self._ready(X)
        return network.gradient(items, np.ascontiguousarray(of_coefficients, items.dtype)).reshape(np.shape(X))

    def responses(self, frequencies: ArrayLike, bank: int = 0) -> Responses:
        """The gains of the low-pass and a bank's wavelets, and their Littlewood-Paley sum, in hertz or cycles per pixel."""
        return Responses(*self._built().responses(bank, np.ravel(frequencies).tolist()))

    def waveforms(self, offsets: ArrayLike, bank: int = 0) -> Waveforms:
        """The low-pass and a bank's wavelets, at offsets from their centre in seconds or pixels."""
        return Waveforms(*self._built().waveforms(bank, np.ravel(offsets).tolist()))

    def plot_filters(self) -> Svg:
        """The gains of a series' filters, or the real parts of an image's wavelets."""
        return Svg(self._built().plot_filters())

    def plot_littlewood_paley(self) -> Svg:
        """For each bank, the share of the energy at each frequency that its filters pass together."""
        return Svg(self._built().plot_littlewood_paley())

    def plot_scattergram(self, item: ArrayLike) -> Svg:
        """The coefficients of one channel of one item."""
        check_is_fitted(self)
        values = _as_floats(item)
        return Svg(_network(*self._recipe, values.dtype == np.float32).plot_scattergram(values))

    @property
    def frame_positions_(self) -> list[NDArray[np.float64]]:
        """The centre of each frame, in seconds or pixels: one array for time, or one for rows and one for columns."""
        return [np.array(axis) for axis in self._built().frame_positions()]

    @property
    def banks_(self) -> list[pd.DataFrame]:
        """For each bank, the scale, frequency, bandwidth and any angle of each of its wavelets."""
        columns = ["scale", "frequency", "bandwidth", "angle"][: 2 + self._AXES]
        return [pd.DataFrame(bank)[columns] for bank in json.loads(self._built().banks())]

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        """One row per item. The work and the result are in float32 if `X` is, and otherwise in float64."""
        maps = self.feature_maps(X)
        return maps.reshape(len(maps), -1)

    @property
    def paths_(self) -> pd.DataFrame:
        """Each path's order, and the frequency, bandwidth and any angle of each of its wavelets."""
        rows = {}
        for name, path in json.loads(self._built().paths(True)):
            rows[name] = {"order": len(path["wavelets"])}
            for bank, wavelet in enumerate(path["wavelets"], 1):
                rows[name] |= {f"{key}{bank}": wavelet[key] for key in ("frequency", "bandwidth", "angle")}
        return pd.DataFrame.from_dict(rows, orient="index").loc[list(rows)].dropna(axis="columns", how="all")

    def _names(self) -> list[str]:
        return self._built().names()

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
        Wavelets per octave in each bank, or in the first of two; (8, 1).
    order
        The number of banks, and so the highest order; 2, or as many as there are quality factors.
    filters, scales
        `kymatio`, with its J as `scales`, gives the numbers of Kymatio 0.3.0, and `kymatio-0.4` its later scaling.
    border
        How the input continues beyond its ends: `reflect`, `periodic` or `zero`.
    oversampling
        Each step doubles the rate of the results; 0.
    prune
        Leave out the paths that carry almost no energy; True.
    normalise, log, floor
        Divide each path by its parent, and take the logarithm, after adding the floor. By default that is
        1e-6 of the typical peak of the items in `fit`, so that units do not matter.
    segments, pooling
        Pool over this many stretches of time, by their `mean`, `median` or `max`. By default every frame is kept.
    """

    sample_rate: float | None = None

    _AXES = 1

    def _kind(self) -> dict[str, Any]:
        return {"series": {"sample_rate": self.sample_rate}}

    def fit(self, X: Any, y: object = None) -> "Scattering1D":
        """Builds the filters for the shape of `X`, and sets the floor by the size of its values."""
        lengths = _lengths(X)
        if len(set(lengths)) < 2:
            return super().fit(X)
        super().fit([max(X, key=len)])
        self._built().check_lengths(lengths)
        return self._follow(np.array([[np.abs(_as_floats(item)).max(initial=0) for item in X]]))

    def transform(self, X: Any) -> NDArray[Any]:
        """One row per item. The work and the result are in float32 if `X` is, and otherwise in float64."""
        check_is_fitted(self)
        if set(_lengths(X)) <= {self.n_features_in_}:
            return super().transform(X)
        recordings = [_as_floats(item) for item in X]
        is_single = all(item.dtype == np.float32 for item in recordings)
        alike = recordings if is_single else [as_numbers(item, "inputs") for item in recordings]
        return _network(*self._recipe, is_single).recordings(alike, self._unit)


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
