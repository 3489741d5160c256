"""Scattering as PyTorch modules with Kymatio's arguments: `from mscat.torch import Scattering1D, Scattering2D`.

They have first derivatives, so they serve as layers and in losses. The work is done on the CPU, on the threads of
`mscat.set_threads`; a tensor on another device is copied there and back. It is in float64 if the input is, and otherwise
in float32. Install PyTorch with `pip install 'mscat[torch]'`.
"""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch.autograd.function import once_differentiable

from . import _mscat
from ._kymatio import Front, Images, Series

__all__ = ["Scattering1D", "Scattering2D"]


def _array(tensor: torch.Tensor) -> NDArray[Any]:
    return tensor.contiguous().numpy(force=True)


class _Scatter(torch.autograd.Function):
    """Only the input is kept for the way back, on which the cascade is run again."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, network: _mscat.Network, average: bool) -> tuple[torch.Tensor, ...]:
        ctx.save_for_backward(x)
        ctx.network, ctx.average = network, average
        results = [network.features(_array(x), 1.0)] if average else network.scalograms(_array(x))
        return tuple(torch.from_numpy(result).to(x.device) for result in results)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        (x,) = ctx.saved_tensors
        if ctx.average:
            gradient = ctx.network.gradient(_array(x), _array(upstream[0]))
        else:
            gradient = ctx.network.scalogram_gradient(_array(x), [_array(path) for path in upstream])
        return torch.from_numpy(gradient).to(x.device), None, None


class _Torch(Front[torch.Tensor], torch.nn.Module):
    def forward(self, x: torch.Tensor) -> Any:
        return self.scattering(x)

    def _scatter(self, x: torch.Tensor) -> Any:
        if not isinstance(x, torch.Tensor) or x.is_complex():
            raise TypeError("the input must be a tensor of real numbers")
        is_single = x.dtype != torch.float64
        results = _Scatter.apply(x.float() if is_single else x, self._network(is_single), self.average)
        return results[0] if self.average else results

    def _split(self, coefficients: torch.Tensor, axis: int) -> Sequence[torch.Tensor]:
        return coefficients.unbind(axis)


class Scattering1D(Series[torch.Tensor], _Torch):
    __doc__ = Series.__doc__


class Scattering2D(Images[torch.Tensor], _Torch):
    __doc__ = Images.__doc__
