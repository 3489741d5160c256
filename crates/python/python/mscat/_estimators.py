"""scikit-learn estimators whose samples are clouds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _mscat
from ._inputs import FilePath, Floats, as_numbers, warn
from ._model import Model
from ._samples import Clouds, listed
from ._settings import ModelSettings, SampleSettings, keywords_of

SURVIVAL = ["time", "event"]


class _OnClouds(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class ManifoldScattering(SampleSettings, TransformerMixin, _OnClouds):
    """Turns each of a list of clouds into a comparable row of scattering moments.

    A cloud is an array, a data frame, a `Cloud` or the path of a file. Named columns are matched by name. The
    parameters are those of `SampleSettings`.

    Attributes
    ----------
    settings_
        What was given or settled in `fit`, in words: the markers, the size of a block, any bandwidth and so on.
    """

    def fit(self, X: Clouds, y: ArrayLike | None = None) -> "ManifoldScattering":
        """Settles whatever the parameters leave open.

        `y` serves one purpose: if the numbers of cells follow it, all samples are cut to one size, so that those
        numbers cannot show in the rows.
        """
        self._settle(X, y)
        return self

    def transform(self, X: Clouds) -> Floats:
        """One row per cloud. One that is smaller than a block is taken whole, with a warning."""
        check_is_fitted(self)
        return self._rows(listed(X))

    def fit_transform(self, X: Clouds, y: ArrayLike | None = None) -> Floats:
        """`fit` and then `transform`, going through `X` once."""
        return self._rows(self._settle(X, y))

    def _settle(self, X: Clouds, y: ArrayLike | None) -> "_mscat._Listed":
        outcome = np.asarray(y)
        is_survival = outcome.dtype.names is not None
        if is_survival:
            obs = _survival(outcome)
        else:
            # Several outcomes at once make no label.
            obs = {"label": outcome.ravel()} if outcome.ndim and outcome.size == len(outcome) else {}
        options = keywords_of(self, SampleSettings, group="none", survival=SURVIVAL if is_survival else None)
        samples = listed(X, obs)
        (self._featuriser, _), warnings = _mscat.Study(samples, options).settle()
        self.settings_ = dict(self._featuriser.settings())
        warn(warnings)
        return samples

    def _rows(self, samples: "_mscat._Listed") -> Floats:
        block = self._featuriser.block() or 0
        moments, sizes = self._featuriser.moments(samples)
        if small := [name for (name, _, _), size in zip(samples, sizes) if size < block]:
            warn(
                [
                    f"the samples {', '.join(small)} are smaller than a block of {block} points, so their rows do not "
                    "compare with the others; set cells to the size of the smallest sample"
                ]
            )
        return moments

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Names such as `CD4|j=0.3|q=2`."""
        check_is_fitted(self)
        return np.array(self._featuriser.names(), dtype=object)


@dataclass(kw_only=True, eq=False, repr=False)
class _Supervised(ModelSettings, _OnClouds):
    # With metadata routing on, a search or a pipeline hands its `groups` to `fit` unasked.
    __metadata_request__fit = {"groups": True}

    def _fit(self, X: Clouds, obs: dict[str, Any], groups: ArrayLike | None, **outcome: Any) -> Model:
        patients = {} if groups is None else {"patient": column_or_1d(groups)}
        options = keywords_of(self, ModelSettings, group="none" if groups is None else "patient", **outcome)
        samples = listed(X, obs | patients)
        if len(samples) == 1:
            # scikit-learn looks for these words.
            raise ValueError("a model cannot be fitted to one sample")
        native, warnings = _mscat.Study(samples, options).fit()
        warn(warnings)
        return Model(native)

    def _estimates(self, X: Clouds) -> tuple[Floats, list[list[float]]]:
        """Each sample's number, risk or class's position, and its probabilities. Cautions become warnings."""
        check_is_fitted(self)
        samples = listed(X)
        rows = self.model_._native.estimates(samples)
        doubts = ((name, cautions) for (name, _, _), (_, _, cautions) in zip(samples, rows) if cautions)
        warn(f"do not trust the prediction for {name!r}: {'; '.join(cautions)}" for name, cautions in doubts)
        return np.array([estimate for estimate, _, _ in rows]), [probabilities for _, probabilities, _ in rows]

    def save(self, path: FilePath) -> None:
        """Saves the model, for `mscat predict` or `Model.load`."""
        check_is_fitted(self)
        self.model_.save(path)


@dataclass(kw_only=True, eq=False, repr=False)
class ScatteringClassifier(ClassifierMixin, _Supervised):
    """Classifies clouds by the model of `mscat fit`. Clouds are as for `ManifoldScattering`.

    The parameters are those of `ModelSettings`, and `levels`: the classes from lowest to highest, if they are ordered.

    Attributes
    ----------
    classes_
        The classes, sorted.
    model_
        The `Model`.
    """

    levels: ArrayLike | None = None

    def fit(self, X: Clouds, y: ArrayLike, groups: ArrayLike | None = None) -> "ScatteringClassifier":
        """Fits the model. `groups` names each sample's patient, so that patients are held out whole and count once."""
        if y is not None and (missing := np.flatnonzero(pd.isna(np.asarray(y, dtype=object)))).size:
            raise ValueError(f"y is NaN or missing for the sample at position {missing[0]}")
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) < 2:
            raise ValueError(f"y holds {len(classes)} class(es), but at least 2 are needed")
        model = self._fit(X, {"label": y}, groups, outcome="class" if self.levels is None else "ordinal", levels=self.levels)
        names = [str(name).strip() for name in classes]
        if lost := set(names).difference(model.classes):
            raise ValueError(f"the class {min(lost)!r} has no usable sample, or differs from another in case or spaces")
        self.model_, self.classes_ = model, classes
        self._columns = [model.classes.index(name) for name in names]
        return self

    def predict_proba(self, X: Clouds) -> Floats:
        """The probability of each of `classes_`. A sample that is too small, or unlike any in training, is warned of."""
        _, probabilities = self._estimates(X)
        return np.reshape(probabilities, (-1, len(self.classes_)))[:, self._columns]

    def predict(self, X: Clouds) -> NDArray[Any]:
        """The class of each cloud, by the rule of `mscat evaluate` and `mscat predict`."""
        decided, _ = self._estimates(X)
        return self.classes_[np.argsort(self._columns)[decided.astype(int)]]


@dataclass(kw_only=True, eq=False, repr=False)
class ScatteringRegressor(RegressorMixin, _Supervised):
    """Predicts a number from each cloud, by the model of `mscat fit`. The parameters are those of `ModelSettings`.

    Attributes
    ----------
    model_
        The `Model`.
    """

    def fit(self, X: Clouds, y: ArrayLike, groups: ArrayLike | None = None) -> "ScatteringRegressor":
        """Fits the model. `groups` names each sample's patient, so that patients are held out whole and count once."""
        self.model_ = self._fit(
            X, {"label": as_numbers(column_or_1d(y, warn=True), "values of y")}, groups, outcome="number"
        )
        return self

    def predict(self, X: Clouds) -> Floats:
        """The number for each cloud. A sample that is too small, or unlike any in training, is warned of."""
        return self._estimates(X)[0]


@dataclass(kw_only=True, eq=False, repr=False)
class ScatteringSurvival(_Supervised):
    """Predicts the risk of an event from each cloud. The parameters are those of `ModelSettings`.

    `y` is a structured array as scikit-survival takes: its first field says whether the event was seen, and its second
    holds the time of the event or of censoring.

    Attributes
    ----------
    model_
        The `Model`.
    """

    def fit(self, X: Clouds, y: ArrayLike, groups: ArrayLike | None = None) -> "ScatteringSurvival":
        """Fits the model. `groups` names each sample's patient, so that patients are held out whole and count once."""
        self.model_ = self._fit(X, _survival(y), groups, survival=SURVIVAL)
        return self

    def predict(self, X: Clouds) -> Floats:
        """Each cloud's risk score. A higher one means an earlier event."""
        return self._estimates(X)[0]

    def score(self, X: Clouds, y: ArrayLike) -> float:
        """Harrell's concordance index, for which 0.5 is chance."""
        columns = _survival(y)
        return _mscat.concordance(columns["time"], columns["event"], self.predict(X).tolist())


def _survival(y: ArrayLike) -> dict[str, Any]:
    records = np.asarray(y)
    names = records.dtype.names or ()
    if len(names) != 2 or records.dtype[0].kind != "b":
        raise ValueError("y must be a structured array of two fields: whether the event was seen (bool), and the time")
    return {"event": records[names[0]].tolist(), "time": records[names[1]].tolist()}
