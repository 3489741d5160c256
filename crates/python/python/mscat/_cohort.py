"""Cohorts: their features, whether those predict an outcome, and models that score new samples."""

import html
import json
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from . import _mscat
from ._inputs import FilePath, warn, warn_of
from ._samples import Annotations, CohortLike, Reader, opened
from ._settings import CohortSettings, to_json


class Evaluation:
    """What `evaluate` found. It prints as the command's table, and shows as the report in a notebook.

    Attributes
    ----------
    verdict
        The answer in one sentence.
    findings
        All that the command's `--json` writes.
    report
        One HTML page that needs no other file.
    """

    def __init__(self, findings: str, verdict: str, text: str, report: str):
        self.findings: dict[str, Any] = json.loads(findings)
        self.verdict, self._text, self.report = verdict, text, report

    @property
    def table(self) -> pd.DataFrame:
        """One row a method, with its scores as fractions."""
        return pd.DataFrame(self.findings["rows"]).set_index("name")

    @property
    def scores(self) -> pd.DataFrame:
        """Each sample's mean held-out score for each class; higher is likelier."""
        samples = self.findings["samples"]
        return by_sample([row["scores"] for row in samples], [row["name"] for row in samples], self.findings["classes"])

    def save_report(self, path: FilePath) -> None:
        """Writes the report."""
        Path(path).write_text(self.report, encoding="utf-8")

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook's.
        style = "width:100%;height:48em;border:0"
        return f'<iframe title="mscat report" sandbox style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'


class Model:
    """A whole fitted pipeline, from `fit` or `Model.load`. Its files are those of `mscat fit` and `mscat predict`."""

    def __init__(self, native: _mscat.Model):
        self._native = native

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Opens a saved model."""
        native = _mscat.Model.load(path)
        if native.is_simulated():
            warn("this model was trained on simulated data")
        return cls(native)

    def save(self, path: FilePath) -> None:
        """Saves the model. The file appears whole or not at all."""
        self._native.save(path)

    @property
    def classes(self) -> list[str]:
        """The names of the classes."""
        return self._native.classes()

    @property
    def settings(self) -> dict[str, str]:
        """Every setting that was given or settled, in words."""
        return dict(self._native.featuriser().settings())

    def predict(self, cohort: CohortLike, *, unfiltered: bool = False) -> pd.DataFrame:
        """Scores a list of samples, or those of a sheet or AnnData that pass the model's `where` (all, if `unfiltered`).

        Each row holds a `prediction`, `p_CLASS` for each class, the number of `points` and a `caution`. A sample that
        is too small, or unlike those of training, has a caution and no prediction.
        """
        with opened(cohort, None, *self._reading(unfiltered)) as samples:
            return self._table(self._native.predict(samples), names_of(samples))

    def _reading(self, unfiltered: bool) -> tuple[dict[str, Any], Reader]:
        """How new samples are opened. The filters are left to the reader, so a list passes whole."""
        config = json.loads(self._native.config()) | {"filters": []}
        return config, partial(self._native.read_cohort, filtered=not unfiltered)

    def _table(self, predictions: str, names: list[str]) -> pd.DataFrame:
        rows = [
            [row["class"], *row["probabilities"], row["points"], "; ".join(row["cautions"])]
            for row in json.loads(predictions)
        ]
        return by_sample(rows, names, ["prediction", *(f"p_{name}" for name in self.classes), "points", "caution"])

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.classes)}{' (simulated data)' if self._native.is_simulated() else ''}>"


def evaluate(cohort: CohortLike, obs: Annotations = None, **settings: Any) -> Evaluation:
    """Tells whether the samples predict their labels, beside baselines, with patients held out whole.

    Parameters
    ----------
    cohort
        The path of a sample sheet, a long table or an `.h5ad` file; an AnnData with one row a cell; or a list or dict
        of clouds, each an array, a DataFrame, a `Cloud` or a path.
    obs
        For a list or dict: columns such as `label` and `patient`, with one row a sample, or the labels alone. Rows
        are taken in order, unless they have an index to match with a dict's keys.
    **settings
        Those of `CohortSettings`.
    """
    config = CohortSettings(**settings)._config()
    with opened(cohort, obs, config) as samples:
        parts, _ = _mscat.Study(samples, to_json(config)).evaluate()
    evaluation = Evaluation(*parts)
    warn_of(to_json(evaluation.findings["notes"]))
    return evaluation


def fit(cohort: CohortLike, obs: Annotations = None, **settings: Any) -> Model:
    """Fits a model to every sample, with probabilities calibrated on held-out ones. Arguments are as for `evaluate`."""
    config = CohortSettings(**settings)._config()
    with opened(cohort, obs, config) as samples:
        native, notes = _mscat.Study(samples, to_json(config)).fit()
    warn_of(notes)
    return Model(native)


def features(cohort: CohortLike, **settings: Any) -> pd.DataFrame:
    """One comparable row of moments for each sample that is large enough. Arguments are as for `evaluate`.

    `attrs["settings"]` tells what was settled from the data.
    """
    return measure(cohort, settings)[0]


def measure(cohort: CohortLike, settings: dict[str, Any]) -> tuple[pd.DataFrame, list[dict[str, str]], list[int]]:
    """The features, with each sample's annotations and number of points."""
    config = CohortSettings(**settings)._config()
    with opened(cohort, None, config) as samples:
        (featuriser, usable), notes = _mscat.Study(samples, to_json(config)).settle()
        warn_of(notes)
        moments, points = featuriser.moments(usable)
    return feature_table(featuriser, moments, names_of(usable)), [row for _, _, row in usable.rows()], points


def feature_table(featuriser: _mscat.Featuriser, moments: Any, names: list[str]) -> pd.DataFrame:
    table = by_sample(moments, names, featuriser.names())
    table.attrs["settings"] = dict(featuriser.settings())
    return table


def names_of(samples: _mscat.Samples) -> list[str]:
    return [name for name, _, _ in samples.rows()]


def by_sample(rows: Any, names: list[str], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, pd.Index(names, name="sample"), columns, copy=False)
