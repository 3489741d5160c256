"""The keywords, with their documentation. They fill the library's own options, which check them and hold the defaults."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise ValueError(f"{value!r} cannot be the value of a setting")


to_json = json.JSONEncoder(default=_plain, check_circular=False).encode


def as_list(value: Any) -> Any:
    """One value as a list of one."""
    return [value] if np.isscalar(value) else value


def keywords(**settings: Any) -> str:
    """The JSON of the keywords that are set. A class or a line may be named by a number, but options hold text."""
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() & {"positive", "header", "edge_header", "edge_weights"}:
        given[name] = str(given[name])
    if "levels" in given and not isinstance(given["levels"], str):
        given["levels"] = [str(level) for level in given["levels"]]
    if "quality" in given:
        given["quality"] = as_list(given["quality"])
    return to_json(given)


def keywords_of(settings: Any, kind: type, **more: Any) -> str:
    """The keywords that an object has as one of these classes, and some more."""
    return keywords(**{field.name: getattr(settings, field.name) for field in fields(kind)} | more)


@dataclass(kw_only=True, eq=False, repr=False)
class DiffusionSettings:
    """The keywords that choose a diffusion and its wavelets.

    Parameters
    ----------
    method
        A random walk with adaptive bandwidths (`markov`, the default), or heat flow on a point cloud (`spectral`) or a
        `mesh`, which is the default for a cohort of meshes.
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

    method: Literal["markov", "spectral", "mesh"] | None = None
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


def transform_keywords(settings: dict[str, Any], signals: str | None = None, seed: int | None = None) -> str:
    """The keywords of one cloud's transform."""
    return keywords(**vars(DiffusionSettings(**settings)), signals=signals, seed=seed)


@dataclass(kw_only=True, eq=False, repr=False)
class PreparationSettings:
    """The keywords that turn a sample's columns into points.

    Parameters
    ----------
    markers
        The columns to use, in which `*` and `?` are wildcards; by default all that measure the cells.
    panel
        The file of a panel table, as CATALYST has, that renames channels and chooses among them.
    preprocess
        The command's `--transform`: `none`, `log1p`, `log-l1`, `log-depth` or `arcsinh:COFACTOR`. For a cohort it is
        chosen from the data by default.
    compensate
        `auto`, `own`, `none`, or a file with a spillover matrix.
    gates
        What a cell must satisfy to be kept, such as `"Cisplatin<20"`.
    cell_type
        The column that holds each cell's type, or `none`; by default `cell_type` or the like.
    positions
        The two or three columns that hold each cell's place in a tissue, or `none`; by default the usual names.
    images
        The columns that tell apart the images of tissue in one table, or `none`; by default `Image`, `fov` and the like.
    layer, obsm, use_rep
        AnnData: a layer (or `raw`), or an entry of `obsm`, in place of `X`. `use_rep` is Scanpy's name for `obsm`.
    data_set
        FCS: which of a file's data sets to read, counted from 1.
    delimiter, decimal, header
        Text tables: what separates the columns, the decimal mark, and whether the first line names the columns (or
        the number of the line that does, counted from 1). By default the content decides.
    """

    markers: str | Sequence[str] | None = None
    panel: str | os.PathLike[str] | None = None
    preprocess: str | None = None
    compensate: str | os.PathLike[str] | None = None
    gates: str | Sequence[str] = ()
    cell_type: str | None = None
    positions: str | Sequence[str] | None = None
    images: str | Sequence[str] | None = None
    layer: str | None = None
    obsm: str | None = None
    use_rep: str | None = None
    data_set: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: Literal["yes", "no"] | int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class GraphSettings:
    """The keywords that settle what a graph's file leaves open. By default its content decides, or an error asks.

    Parameters
    ----------
    graph_format
        Whether it is a list of `edges` or a `matrix`.
    edge_header, edge_weights
        Whether an edge list's first line names its columns; and its column of weights, by name or by number, or `none`.
    first_node
        The number that an edge list gives to the first row of the signals.
    merge_edges
        How the entries for a pair of nodes become one weight, as a directed graph needs.
    """

    graph_format: Literal["edges", "matrix"] | None = None
    edge_header: Literal["yes", "no"] | bool | None = None
    edge_weights: str | int | None = None
    first_node: Literal[0, 1] | None = None
    merge_edges: Literal["max", "sum"] | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class SampleSettings(GraphSettings, PreparationSettings, DiffusionSettings):
    """The keywords that make samples comparable, with those of `DiffusionSettings`, `PreparationSettings` and
    `GraphSettings`.

    Parameters
    ----------
    preset
        A whole recipe, which other keywords may change: the `default` or the `paper`'s.
    signals
        What is diffused: `coordinates` or `diracs:COUNT`; for shapes, also `extrinsic`, `intrinsic`, `shape` (both of
        those, and the default for meshes) or `shot:RADIUS`.
    cells
        Samples are cut into random blocks of this many cells, whose features are averaged; `all` takes each whole.
        By default it is the size of the smallest sample, at most 1,000.
    blocks
        The most blocks of a sample that are averaged, or `all`; by default, enough to hold 20,000 cells.
    condense
        Condense each sample to fewer centroids than this, in place of blocks.
    components
        Replace the markers by this many principal components; 20 if there are over 100 markers, and 0 for none.
    cloud, graph
        The file of a cloud or mesh, or of a graph, that all samples share. Each sample is then signals on it, with one
        row per point or node.
    seed
        Seeds every random choice; 0.
    kind
        What each table or array holds: `cells`, `series` or `images`. Files are told apart by the order of their rows.
    sample_rate, window, columns, axes
        For series: samples per second (1), the seconds in each window to cut, the columns that are channels, and the
        axes of each array, such as `["time", "channel"]`.
    invariance, quality, segments
        For samples that are recordings or images, in place of all else but the seed: the averaging scale (half the
        shortest), wavelets per octave in the first banks, and the stretches or cells per side that are averaged (4).
    """

    preset: Literal["default", "paper"] | None = None
    signals: str | None = None
    cells: int | Literal["all"] | None = None
    blocks: int | Literal["all"] | None = None
    condense: int | None = None
    components: int | None = None
    cloud: str | os.PathLike[str] | None = None
    graph: str | os.PathLike[str] | None = None
    seed: int | None = None
    invariance: float | None = None
    quality: int | Sequence[int] | None = None
    segments: int | None = None
    kind: Literal["cells", "points", "series", "images"] | None = None
    sample_rate: float | None = None
    window: float | None = None
    columns: Sequence[str] | None = None
    axes: Sequence[str] | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class ModelSettings(SampleSettings):
    """The keywords that choose a model, with those of `SampleSettings`.

    Parameters
    ----------
    classifier
        The model on the features: `ridge`, `tree` or `svm`.
    folds, repeats
        Folds in a repeat of the cross-validation (4), and repeats (5, and fewer from 250 patients on). A fitted
        model is calibrated on their held-out scores.
    """

    classifier: Literal["ridge", "tree", "svm"] | None = None
    folds: int | None = None
    repeats: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class CohortSettings(ModelSettings):
    """The keywords that describe a cohort and its outcome, with those of `ModelSettings`.

    Parameters
    ----------
    sample, sample_key, label, group
        The columns that name the samples, their outcome and their patients. By default they are found by their usual
        names. `sample_key` is Scanpy's name for `sample`. `group="none"` says that the samples are independent.
    outcome
        What the label is: a `class`, an `ordinal` class or a `number`. Many different numbers are a `number` unasked.
    levels
        The order of ordered classes, lowest first.
    survival
        In place of a label: the columns of times and of events, with 1 for an event and 0 for censored.
    positive
        The class that curves and sensitivities are about.
    covariates
        Columns of numbers or categories, such as age. The question is then what the samples add to them.
    sheet
        The file of a sheet with one row per sample, whose columns are joined to a long table or AnnData.
    where
        What a sample or a cell must satisfy to be kept, such as `"timepoint=pre"` or `"cell_type=B"`.
    batches
        Columns to check as confounders, besides those that are found by their values.
    permutations
        Shuffles of the outcome for a p-value; 999.
    """

    sample: str | None = None
    sample_key: str | None = None
    label: str | None = None
    group: str | None = None
    outcome: Literal["class", "ordinal", "number"] | None = None
    levels: str | Sequence[object] | None = None
    survival: str | Sequence[str] | None = None
    positive: object = None
    covariates: str | Sequence[str] | None = None
    sheet: str | os.PathLike[str] | None = None
    where: str | Sequence[str] = ()
    batches: str | Sequence[str] = ()
    permutations: int | None = None


def cohort_keywords(settings: dict[str, Any]) -> str:
    """The keywords of a cohort."""
    return keywords(**vars(CohortSettings(**settings)))
