"""Cohorts: how they are read, their features, and whether those predict an outcome."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _mscat
from ._inputs import FilePath, warn
from ._model import Model
from ._results import Evaluation, Inspection, by_sample
from ._samples import Annotations, CohortLike, as_argument, as_cohort, is_anndata
from ._settings import cohort_keywords

if TYPE_CHECKING:
    from anndata import AnnData

KEY_ADDED = "mscat"


def evaluate(cohort: CohortLike, obs: Annotations = None, *, export: FilePath | None = None, **settings: Any) -> Evaluation:
    """Tells whether the samples predict an outcome, beside baselines, and which populations of cells follow it.

    Parameters
    ----------
    cohort
        The path of a sample sheet, a long table or an `.h5ad` file; an AnnData with one row per cell; or a list or
        dict of clouds, each an array, a data frame, a `Cloud` or a path.
    obs
        For a list or dict: columns such as `label` and `patient`, with one row per sample, or the labels alone. Rows
        are taken in order, unless they have an index to match with a dict's keys.
    export
        A folder for each cell's score and population, the tables, and every figure with its numbers. An AnnData also
        gets the columns `mscat_score` and `mscat_population` in its `obs`.
    **settings
        Those of `CohortSettings`.
    """
    return evaluated(cohort, obs, settings, export, KEY_ADDED if export is not None and is_anndata(cohort) else None)


def evaluated(
    cohort: CohortLike, obs: Annotations, settings: dict[str, Any], export: FilePath | None, key_added: str | None
) -> Evaluation:
    """`evaluate`, which writes into an AnnData's `obs` if there is a key for its columns."""
    study = _mscat.Study(as_cohort(cohort, obs), cohort_keywords(settings))
    (parts, cells), warnings = study.evaluate(as_argument(cohort), export, key_added is not None)
    warn(warnings)
    evaluation = Evaluation(**parts)
    if key_added is not None and cells is not None:
        _annotate(cohort, key_added, cells, list(evaluation.populations.index))
    return evaluation


def _annotate(adata: "AnnData", key: str, cells: "_mscat._CellScores", populations: list[str]) -> None:
    """A cell that was gated out, or whose sample was left out, gets missing values."""
    rows, scores, members, niches = cells
    all_scores = np.full(adata.n_obs, np.nan)
    all_scores[rows] = scores
    codes = np.full(adata.n_obs, -1)
    codes[rows] = members
    adata.obs[f"{key}_score"] = all_scores
    adata.obs[f"{key}_population"] = pd.Categorical.from_codes(codes, pd.Index(populations, dtype=object))
    if len(niches):
        codes = np.full(adata.n_obs, -1)
        codes[rows] = niches
        adata.obs[f"{key}_niche"] = as_niches(codes)


def as_niches(codes: np.ndarray) -> pd.Categorical:
    """Niches by their numbers, which count from 1. A code of -1 is missing."""
    return pd.Categorical.from_codes(codes, pd.Index([str(code + 1) for code in range(codes.max() + 1)], dtype=object))


def inspect(cohort: CohortLike, obs: Annotations = None, **settings: Any) -> Inspection:
    """Shows how a cohort or one file would be read: each column's role, each sample's state, and the settings.

    Nothing is analysed, and no label is needed. The arguments are as for `evaluate`.
    """
    return Inspection(*_mscat.inspect(as_cohort(cohort, obs), cohort_keywords(settings)))


def fit(cohort: CohortLike, obs: Annotations = None, **settings: Any) -> Model:
    """Fits the model of an evaluation's first row to every sample. The arguments are as for `evaluate`."""
    native, warnings = _mscat.Study(as_cohort(cohort, obs), cohort_keywords(settings)).fit()
    warn(warnings)
    return Model(native)


def features(cohort: CohortLike, obs: Annotations = None, **settings: Any) -> pd.DataFrame:
    """One comparable row of moments for each sample that is large enough. The arguments are as for `evaluate`.

    If cell counts follow the outcome, all samples are cut to one size. `attrs["settings"]` tells what was settled.
    """
    (featuriser, rows, (moments, _)), warnings = _mscat.Study(as_cohort(cohort, obs), cohort_keywords(settings)).features()
    warn(warnings)
    return feature_table(featuriser, [name for name, _, _ in rows], moments)


def feature_table(featuriser: _mscat.Featuriser, samples: list[str], moments: Any) -> pd.DataFrame:
    table = by_sample(moments, samples, featuriser.names())
    table.attrs["settings"] = dict(featuriser.settings())
    return table
