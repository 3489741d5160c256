"""The manifold scattering transform: training-free wavelet features for point clouds, meshes, series and images.

- Cohorts: `inspect`, `evaluate`, `features`, `fit` and `Model`; `mscat.tl` for AnnData and `mscat.dask` for clusters.
- scikit-learn: `ManifoldScattering`, `ScatteringClassifier`, `ScatteringRegressor`, `ScatteringSurvival`,
  `SignalScattering`, `Scattering1D`, `Scattering2D`.
- Series and images with Kymatio's arguments: `mscat.numpy`, and `mscat.torch` with gradients.
- One cloud or `Graph`: `moments`, `covariances`, `embed`, `wavelets`.
- Their steps: `nearest_neighbours`, `affinities`, `eigenpairs`, `condense`, `shot`.
- Files: `read_cloud` and `read_fcs`.
"""

import lazy_loader

# The command starts through this module, and must not wait for NumPy and scikit-learn. The names are in `__init__.pyi`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# A star import should not need the optional packages, nor hide NumPy.
__all__ = [name for name in __all__ if name not in ("dask", "numpy", "tl", "torch")]

from ._mscat import VERSION as __version__  # noqa: E402, F401
