"""Keywords to the library's own configuration, as JSON. What is left as None keeps the library's default."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from . import _mscat

METHOD_SETTINGS = {
    "markov": ("knn", "neighbours", "threshold", "search"),
    "spectral": ("laplacian", "epsilon", "dimension", "eigenpairs", "time"),
    "mesh": ("eigenpairs", "time"),
}


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise ValueError(f"{value!r} cannot be the value of a setting")


to_json = json.JSONEncoder(default=_plain, check_circular=False).encode


def given(settings: object, *names: str) -> dict[str, Any]:
    """Those of the attributes that are set."""
    return {name: value for name in names if (value := getattr(settings, name)) is not None}


def as_list(value: Any) -> Any:
    """One value as a list of one."""
    return [value] if np.isscalar(value) else value


@lru_cache
def defaults(preset: str = "default") -> dict[str, Any]:
    """The preset's whole configuration, which must not be changed."""
    return json.loads(_mscat.preset(to_json(preset)))


def _spelt_out(setting: str, text: object) -> Any:
    return json.loads(_mscat.spelt_out(setting, str(text)))


@dataclass(kw_only=True, eq=False, repr=False)
class DiffusionSettings:
    """The keywords that choose a diffusion and its wavelets.

    Parameters
    ----------
    method
        A random walk with adaptive bandwidths (`markov`), or heat flow on a point cloud (`spectral`) or a `mesh`.
    knn
        markov: each point's bandwidth reaches this many other locations; 3.
    neighbours, threshold
        markov: link each point only to its nearest, or drop small affinities. By default all pairs are linked.
    search
        markov: how `neighbours` are found; `exact`.
    laplacian
        spectral: `normalised`, which divides out the sampling density, or the `paper`'s.
    epsilon, dimension
        spectral: the bandwidth in exp(-d²/ε), and the manifold's dimension; estimated from the data.
    eigenpairs, time
        spectral, mesh: how many eigenpairs (100), and the time of one step (one over the last eigenvalue).
    scales, moments, order
        The coarsest wavelet reaches the time 2^scales (8), powers go up to `moments` (4), and a path has at most
        `order` wavelets (2).
    per_octave, wavelets
        spectral, mesh: wavelets for each doubling of time (1), and their family (`difference`).
    nonlinearity
        `modulus`, `relu`, `leaky-relu`, `leaky-relu:SLOPE` or `sigmoid`.
    tolerance
        The error allowed, as a share of each signal's variation; 1e-4.
    """

    method: Literal["markov", "spectral", "mesh"] = "markov"
    knn: int | None = None
    neighbours: int | None = None
    threshold: float | None = None
    search: Literal["exact", "hnsw"] | None = None
    laplacian: Literal["normalised", "paper"] | None = None
    epsilon: float | None = None
    dimension: int | None = None
    eigenpairs: int | None = None
    time: float | None = None
    scales: int | None = None
    moments: int | None = None
    order: int | None = None
    per_octave: int | None = None
    wavelets: Literal["difference", "square-root"] | None = None
    nonlinearity: str | None = None
    tolerance: float | None = None

    def _method(self) -> dict[str, Any]:
        if self.method not in list(METHOD_SETTINGS):
            raise ValueError(f"the method is {self.method!r}, but must be one of {', '.join(METHOD_SETTINGS)}")
        for name in given(self, *METHOD_SETTINGS["markov"], *METHOD_SETTINGS["spectral"]):
            if name not in METHOD_SETTINGS[self.method]:
                raise ValueError(f"{name} does not apply to the method {self.method!r}")
        if self.method == "markov":
            walk = defaults()["transform"]["method"]["markov"] | given(self, "knn")
            return {"markov": walk | {"sparsity": given(self, "neighbours", "threshold", "search")}}
        spectrum = given(self, "eigenpairs", "time")
        return {self.method: given(self, "laplacian", "epsilon", "dimension") | {"spectrum": spectrum}}

    def _transform(self, signals: str | None = None, seed: int | None = None) -> dict[str, Any]:
        scattering = given(self, "scales", "moments", "order", "per_octave", "wavelets", "tolerance")
        if self.nonlinearity is not None:
            scattering["nonlinearity"] = _spelt_out("nonlinearity", self.nonlinearity)
        transform: dict[str, Any] = {"method": self._method(), "scattering": scattering}
        if signals is not None:
            transform["signals"] = _spelt_out("signals", signals)
        if seed is not None:
            transform["seed"] = seed
        return transform

    def _json(self, signals: str | None = None, seed: int | None = None, has_adjacency: bool = False) -> str:
        transform = to_json(self._transform(signals, seed))
        unused = ["method"] if self.method != "markov" else list(given(self, *METHOD_SETTINGS["markov"]))
        if has_adjacency and unused:
            raise ValueError(f"{unused[0]} does not apply to an adjacency matrix, which is walked on as it is")
        return transform


@lru_cache(typed=True)
def _remembered(*arguments: Any, **settings: Any) -> str:
    return DiffusionSettings(**settings)._json(*arguments)


def transform_json(*arguments: Any, **settings: Any) -> str:
    """`DiffusionSettings(**settings)._json(*arguments)`, remembered so that a loop over small clouds is not slowed."""
    try:
        return _remembered(*arguments, **settings)
    except TypeError:
        pass  # A list or an array cannot be a key.
    return _remembered.__wrapped__(*arguments, **settings)


@dataclass(kw_only=True, eq=False, repr=False)
class PreparationSettings:
    """The keywords that turn a sample's columns into points.

    Parameters
    ----------
    markers
        The columns to use; by default all but the technical ones.
    preprocess
        The command's `--transform`: `none`, `log1p`, `log-l1`, `log-depth` or `arcsinh:COFACTOR`. A cohort of FCS
        files or gene counts gets one choice by default.
    compensate
        `auto`, `own`, `none`, or a file with a spillover matrix.
    gates
        What a cell must satisfy to be kept, such as `"Cisplatin<20"`.
    layer, obsm
        AnnData: a layer (or `raw`), or an entry of `obsm`, in place of `X`.
    """

    markers: Sequence[str] | None = None
    preprocess: str | None = None
    compensate: str | os.PathLike[str] | None = None
    gates: str | Sequence[str] = ()
    layer: str | None = None
    obsm: str | None = None

    def _preparation(self) -> dict[str, Any]:
        preparation = {"markers": as_list(self.markers), "scale": self.preprocess, "gates": as_list(self.gates)}
        if not isinstance(self.compensate, str | os.PathLike | None):
            raise ValueError("compensate must be auto, own, none, or the path of a file with a spillover matrix")
        if self.compensate in ("auto", "own", "none"):
            preparation["compensation"] = self.compensate
        elif self.compensate is not None:
            preparation["compensation"] = _spelt_out("compensate", self.compensate)
        if matrix := given(self, "layer", "obsm"):
            if len(matrix) > 1:
                raise ValueError("give either layer or obsm, not both")
            preparation["matrix"] = "raw" if self.layer == "raw" else matrix
        return preparation


@dataclass(kw_only=True, eq=False, repr=False)
class SampleSettings(PreparationSettings, DiffusionSettings):
    """The keywords that make samples comparable, with those of `DiffusionSettings` and `PreparationSettings`.

    Parameters
    ----------
    preset
        A whole recipe, which other keywords may change: the `default` or the `paper`'s.
    signals
        What is diffused: `coordinates`, `diracs:COUNT` or `shot:RADIUS`.
    cells
        Samples are cut into random blocks of this many cells, whose features are averaged; `all` takes each whole.
        By default it is the size of the smallest sample, at most 1,000.
    condense
        Condense each sample to fewer centroids than this, in place of blocks.
    components
        Replace the markers by this many principal components; 20 if there are over 100 markers, and 0 for none.
    cloud
        The file of a cloud or mesh that all samples share. Each sample is then signals on it, one row a point.
    seed
        Seeds every random choice; 0.
    invariance, quality, segments
        For samples that are WAV, PNG or JPEG files, in place of all else but the seed: the averaging scale (half the
        shortest), wavelets an octave in the first banks, and the stretches or cells a side that are averaged (4).
    """

    preset: Literal["default", "paper"] = "default"
    signals: str | None = None
    cells: int | Literal["all"] | None = None
    condense: int | None = None
    components: int | None = None
    cloud: str | os.PathLike[str] | None = None
    seed: int | None = None
    invariance: float | None = None
    quality: int | Sequence[int] | None = None
    segments: int | None = None

    def _config(self) -> dict[str, Any]:
        config = defaults(self.preset) | given(self, "cloud")
        transform = self._transform(self.signals, self.seed)
        transform["scattering"] = config["transform"]["scattering"] | transform["scattering"]
        if self.cells is not None and self.condense is not None:
            raise ValueError("give either cells or condense, not both")
        if self.cells is not None:
            config["sampling"] = "whole" if self.cells == "all" else {"blocks": self.cells}
        elif self.condense is not None:
            config["sampling"] = {"condensed": self.condense}
        config["media"] = given(self, "invariance", "segments") | {"quality": as_list(self.quality)}
        return config | {"transform": transform, "preparation": self._preparation() | given(self, "components")}


@dataclass(kw_only=True, eq=False, repr=False)
class CohortSettings(SampleSettings):
    """The keywords that describe a cohort and its cross-validation, with those of `SampleSettings`.

    Parameters
    ----------
    sample, label, group
        The columns that name the samples, their classes and their patients. By default they are found by their
        usual names. `group="none"` says that the samples are independent.
    where
        What a row of a sheet, long table or `obs` must satisfy to be kept, such as `"timepoint=pre"`.
    batches
        Columns to check as confounders, besides those with a usual name such as `batch`.
    folds, repeats, permutations
        Folds in a repeat (4), repeats (5), and shuffles of the labels for a p-value (999).
    """

    sample: str | None = None
    label: str | None = None
    group: str | None = None
    where: str | Sequence[str] = ()
    batches: str | Sequence[str] = ()
    folds: int | None = None
    repeats: int | None = None
    permutations: int | None = None

    def _config(self) -> dict[str, Any]:
        own = given(self, "sample", "label", "group", "folds", "repeats", "permutations")
        return super()._config() | own | {"filters": as_list(self.where), "batches": as_list(self.batches)}
