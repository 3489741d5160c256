"""scikit-learn estimators whose samples are clouds."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _mscat
from ._cohort import Model, names_of
from ._inputs import FilePath, Floats, warn, warn_of
from ._samples import Clouds, listed
from ._settings import SampleSettings, given, to_json


class _OnClouds(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


@dataclass(kw_only=True, eq=False, repr=False)
class ManifoldScattering(SampleSettings, TransformerMixin, _OnClouds):
    """Turns each of a list of clouds into a comparable row of scattering moments.

    A cloud is an array, a DataFrame, a `Cloud` or the path of a file. Named columns are matched by name. The
    parameters are those of `SampleSettings`.

    Attributes
    ----------
    settings_
        What was given or settled in `fit`, in words: the markers, the size of a block, any bandwidth and so on.
    """

    def fit(self, X: Clouds, y: object = None) -> "ManifoldScattering":
        """Settles whatever the parameters leave open. No label is looked at."""
        self._settle(listed(X))
        return self

    def transform(self, X: Clouds) -> Floats:
        """One row a cloud. One that is smaller than a block is taken whole, with a warning."""
        check_is_fitted(self)
        return self._rows(listed(X))

    def fit_transform(self, X: Clouds, y: object = None) -> Floats:
        """`fit` and then `transform`, going through `X` once."""
        self._settle(samples := listed(X))
        return self._rows(samples)

    def _settle(self, samples: _mscat.Samples) -> None:
        (self._featuriser, _), notes = _mscat.Study(samples, to_json(self._config())).settle()
        self.settings_ = dict(self._featuriser.settings())
        warn_of(notes)

    def _rows(self, samples: _mscat.Samples) -> Floats:
        block = self._featuriser.block() or 0
        moments, sizes = self._featuriser.moments(samples)
        if small := [name for name, size in zip(names_of(samples), sizes) if size < block]:
            warn(
                f"the samples {', '.join(small)} are smaller than a block of {block} points, so their rows do not "
                "compare with the others; set cells to the size of the smallest sample"
            )
        return moments

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Names such as `CD4|j=0.3|q=2`."""
        check_is_fitted(self)
        return np.array(self._featuriser.names(), dtype=object)


@dataclass(kw_only=True, eq=False, repr=False)
class ScatteringClassifier(SampleSettings, ClassifierMixin, _OnClouds):
    """Classifies clouds by the model of `mscat fit`. Clouds are as for `ManifoldScattering`.

    The parameters are those of `SampleSettings`, and the `folds` (4) and `repeats` (5) on whose held-out scores the
    probabilities are calibrated.

    Attributes
    ----------
    classes_
        The classes, sorted.
    model_
        The `Model`.
    """

    folds: int | None = None
    repeats: int | None = None

    def fit(self, X: Clouds, y: ArrayLike, groups: ArrayLike | None = None) -> "ScatteringClassifier":
        """Fits the model. `groups` names each sample's patient, so that calibration holds patients out whole."""
        # A row of words or whole numbers needs none of scikit-learn's checks, which would slow a small fit.
        if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "Ubiu"):
            y = column_or_1d(y, warn=True)
            check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y holds {len(classes)} class(es), but at least 2 are needed")
        # The library would take many bare numbers for a continuous outcome.
        prefix = "class " if len(classes) > 2 and classes.dtype.kind in "iuf" else ""
        names = [f"{prefix}{name}" for name in classes]
        obs = {"label": [names[label] for label in labels.tolist()]} | (
            {} if groups is None else {"patient": column_or_1d(groups)}
        )
        config = self._config() | given(self, "folds", "repeats") | {"group": "none" if groups is None else "patient"}
        native, notes = _mscat.Study(listed(X, obs), to_json(config)).fit()
        warn_of(notes)
        if lost := set(names).difference(native.classes()):
            raise ValueError(f"the class {min(lost)!r} has no usable sample, or differs from another in case or spaces")
        self.model_, self.classes_ = Model(native), classes
        self._columns = [native.classes().index(name) for name in names]
        return self

    def predict_proba(self, X: Clouds) -> Floats:
        """The probability of each of `classes_`. A sample that is too small, or unlike any in training, is warned of."""
        check_is_fitted(self)
        samples = listed(X)
        predictions = json.loads(self.model_._native.predict(samples))
        for name, prediction in zip(names_of(samples), predictions):
            if prediction["cautions"]:
                warn(f"do not trust the prediction for {name!r}: {'; '.join(prediction['cautions'])}")
        return np.reshape([row["probabilities"] for row in predictions], (-1, len(self.classes_)))[:, self._columns]

    def predict(self, X: Clouds) -> NDArray[Any]:
        """The likeliest class of each cloud."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def save(self, path: FilePath) -> None:
        """Saves the model, for `mscat predict` or `Model.load`."""
        check_is_fitted(self)
        self.model_.save(path)
