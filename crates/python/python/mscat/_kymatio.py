"""Kymatio's arguments and layouts, which `mscat.numpy` and `mscat.torch` share."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _mscat
from ._settings import as_list, keywords, to_json

Array = TypeVar("Array")

FILTERS = {"0.3": "kymatio", "0.4": "kymatio-0.4"}

# Filters are kept here and not in a module, so that it can be pickled and copied.
_network = lru_cache(maxsize=16)(_mscat.Network)


class Front(Generic[Array]):
    """A network that takes and gives arrays of one library."""

    out_type: str
    average = True

    def _settle(self, kind: dict[str, Any], size: Sequence[int], **settings: Any) -> None:
        self._recipe = to_json(kind), keywords(**settings), 1, tuple(size)
        self._check_out_type()
        self._paths = [path["wavelets"] for _, path in json.loads(self._network(True).paths(False))]

    def _network(self, is_single: bool) -> _mscat.Network:
        return _network(*self._recipe, is_single)

    def _check_out_type(self) -> None:
        known = ["array", "list", "dict"][not self.average : 4 - len(self._recipe[3])]
        if self.out_type not in known:
            raise ValueError(f"out_type is {self.out_type!r}, but here must be one of {known}")

    def _scatter(self, x: Array) -> Any:
        """The coefficients in one array or, if they are not averaged, a sequence with each path's."""
        raise NotImplementedError

    def _split(self, coefficients: Array, axis: int) -> Sequence[Array]:
        raise NotImplementedError

    def _describe(self, wavelets: list[dict[str, Any]]) -> dict[str, Any]:
        return {key: tuple(wavelet[own] for wavelet in wavelets) for key, own in [("j", "halvings"), ("n", "index")]}

    def scattering(self, x: Array) -> Any:
        """The coefficients, laid out as `out_type` says. Every axis of `x` before the signal's own is kept."""
        self._check_out_type()
        size, shape = self._recipe[3], tuple(np.shape(x))  # type: ignore[call-overload]
        if shape[-len(size) :] != size:
            raise ValueError(f"the input has the shape {shape}, but must end in {size}")
        result = self._scatter(x)
        if self.out_type == "array":
            return result
        each = self._split(result, -1 - len(size)) if self.average else result
        paths = [{"coef": values, **self._describe(wavelets)} for values, wavelets in zip(each, self._paths)]
        return paths if self.out_type == "list" else {path["n"]: path["coef"] for path in paths}


class Series(Front[Array]):
    """Scattering of time series, with the arguments and the numbers of Kymatio's `Scattering1D`.

    Parameters
    ----------
    J
        The widest wavelet has a scale of 2**J samples.
    shape
        The length of the series.
    Q
        Wavelets per octave in the first bank, or in each.
    T
        The averaging scale in samples; 2**J. With 0 nothing is averaged, and `out_type` must be `list` or `dict`.
    max_order
        The highest order. It may be more than Kymatio's 2.
    average
        False is the same as `T=0`.
    oversampling
        Each step doubles the rate of the results.
    out_type
        `array`, of shape (..., path, frame); `list`, of one dictionary per path; or `dict`, by the wavelets' indices.
    backend
        Ignored.
    scaling
        `0.3` gives the numbers of Kymatio 0.3.0, which shrink with the rate at which a filter is applied. `0.4` gives
        the scaling of its later source, in which they do not.
    """

    def __init__(
        self,
        J: int,
        shape: int | Sequence[int],
        Q: int | Sequence[int] = 1,
        T: float | None = None,
        max_order: int = 2,
        average: bool | None = None,
        oversampling: int = 0,
        out_type: str = "array",
        backend: object = None,
        *,
        scaling: Literal["0.3", "0.4"] = "0.3",
    ) -> None:
        super().__init__()
        if average is not None and T is not None and average != bool(T):
            raise ValueError(f"average={average} contradicts T={T}")
        if scaling not in FILTERS:
            raise ValueError(f"scaling is {scaling!r}, but must be one of {list(FILTERS)}")
        self.J, self.shape, self.Q, self.T = J, tuple(as_list(shape)), (*as_list(Q), 1)[: max(2, np.size(Q))], T or 2**J
        self.max_order, self.oversampling, self.out_type = max_order, oversampling, out_type
        self.average = T != 0 if average is None else average
        if len(self.shape) != 1:
            raise ValueError(f"shape is {shape}, but must be one length")
        settings = {"quality": self.Q[: max(1, max_order)], "order": max_order, "oversampling": oversampling}
        self._settle({"series": {}}, self.shape, filters=FILTERS[scaling], scales=J, invariance=T or None, **settings)

    def meta(self) -> dict[str, Any]:
        """For each path its `order` and `key`, and each of its wavelets' `xi`, `sigma`, `j` and `n`, padded with NaN."""

        def table(field: str) -> NDArray[np.float64]:
            rows = [[wavelet[field] for wavelet in path] + [np.nan] * (self.max_order - len(path)) for path in self._paths]
            return np.array(rows)

        fields = {"xi": "frequency", "sigma": "bandwidth", "j": "halvings", "n": "index"}
        return {
            "order": np.array([len(path) for path in self._paths]),
            **{key: table(field) for key, field in fields.items()},
            "key": [self._describe(path)["n"] for path in self._paths],
        }

    def output_size(self, detail: bool = False) -> int | tuple[int, ...]:
        """The number of paths: in all or, with `detail`, of each order."""
        orders = [len(path) for path in self._paths]
        return tuple(map(orders.count, range(self.max_order + 1))) if detail else len(orders)


class Images(Front[Array]):
    """Scattering of images, with the arguments and the numbers of Kymatio's `Scattering2D`.

    Parameters
    ----------
    J
        The averaging scale is 2**J pixels.
    shape
        The rows and columns of an image.
    L
        Rotations of each wavelet over half a turn.
    max_order
        The highest order. It may be more than Kymatio's 2.
    pre_pad
        Whether the input is already padded, each side to (side // 2**J + 2) * 2**J pixels.
    backend
        Ignored.
    out_type
        `array`, of shape (..., path, row, column), or `list`, of one dictionary per path.
    """

    def __init__(
        self,
        J: int,
        shape: Sequence[int],
        L: int = 8,
        max_order: int = 2,
        pre_pad: bool = False,
        backend: object = None,
        out_type: str = "array",
    ) -> None:
        super().__init__()
        self.J, self.shape, self.L = J, tuple(as_list(shape)), L
        self.max_order, self.pre_pad, self.out_type = max_order, pre_pad, out_type
        if len(self.shape) != 2:
            raise ValueError(f"shape is {shape}, but must be the rows and the columns")
        size = [((side >> J) + 2) << J for side in self.shape] if pre_pad else self.shape
        kind = {"image": {"rotations": [L], "pool_rotations": False}}
        self._settle(kind, size, filters="kymatio", scales=J, order=max_order, border="included" if pre_pad else None)

    def _describe(self, wavelets: list[dict[str, Any]]) -> dict[str, Any]:
        return super()._describe(wavelets) | {"theta": tuple(wavelet["index"] % self.L for wavelet in wavelets)}
