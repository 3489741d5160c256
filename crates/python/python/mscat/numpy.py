"""Scattering of NumPy arrays with Kymatio's arguments: `from mscat.numpy import Scattering1D, Scattering2D`.

The work and the result are in float32 if the input is, and otherwise in float64.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._inputs import as_numbers
from ._kymatio import Front, Images, Series

__all__ = ["Scattering1D", "Scattering2D"]


class _NumPy(Front[NDArray[Any]]):
    def __call__(self, x: NDArray[Any]) -> Any:
        return self.scattering(x)

    def _scatter(self, x: NDArray[Any]) -> Any:
        values = as_numbers(x, "inputs", keeps_single=True)
        network = self._network(values.dtype == np.float32)
        return network.features(values, 1.0) if self.average else network.scalograms(values)

    def _split(self, coefficients: NDArray[Any], axis: int) -> Sequence[NDArray[Any]]:
        return list(np.moveaxis(coefficients, axis, 0))


class Scattering1D(Series[NDArray[Any]], _NumPy):
    __doc__ = Series.__doc__


class Scattering2D(Images[NDArray[Any]], _NumPy):
    __doc__ = Images.__doc__
