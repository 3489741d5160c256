"""scikit-learn's own checks, and the habits of its users.

The checks feed tables of any width. An estimator that needs something else is checked through an adapter, which
changes only how the table is read.
"""

import pickle
from pathlib import Path
from typing import Any

import mscat
import numpy as np
import pandas as pd
import pytest
from conftest import Command, read_csv
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted, validate_data

NOISE = np.random.default_rng(0).normal(scale=0.1, size=(12, 1))


class RowsAsClouds:
    """Reads each row as a small cloud around that point."""

    def clouds(self, X: Any, reset: bool) -> np.ndarray:
        if not reset:
            check_is_fitted(self)
        return validate_data(self, X, reset=reset)[:, None, :] + NOISE

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = True, False
        return tags


class ManifoldOnRows(RowsAsClouds, mscat.ManifoldScattering):
    def fit(self, X: Any, y: Any = None) -> Any:
        return super().fit(self.clouds(X, True), y)

    def transform(self, X: Any) -> Any:
        return np.asarray(super().transform(self.clouds(X, False)))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return np.asarray(super().fit_transform(self.clouds(X, True), y))


class ClassifierOnRows(RowsAsClouds, mscat.ScatteringClassifier):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Any:
        return super().fit(self.clouds(X, True), y, groups)

    def _estimates(self, X: Any) -> Any:
        return super()._estimates(self.clouds(X, False))


class RegressorOnRows(RowsAsClouds, mscat.ScatteringRegressor):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Any:
        return super().fit(self.clouds(X, True), y, groups)

    def _estimates(self, X: Any) -> Any:
        return super()._estimates(self.clouds(X, False))


class SignalsOnAnyWidth(mscat.SignalScattering):
    """Walks on a complete graph with as many points as the table has columns."""

    def fit(self, X: Any, y: Any = None) -> Any:
        width = self._fitting(X).shape[1]
        self.adjacency = np.ones((width, width))
        try:
            return super().fit(X, y)
        finally:
            self.adjacency = None


class Padded:
    """Pads each row to 16 values, as the checks' rows are shorter than any wavelet."""

    def _items(self, X: np.ndarray) -> Any:
        return super()._items(np.pad(X, [(0, 0), (0, 16 - X.shape[1])]))  # type: ignore[misc]


class PaddedSeries(Padded, mscat.Scattering1D):
    pass


class PaddedImages(Padded, mscat.Scattering2D):
    pass


ADAPTED = [
    ManifoldOnRows(scales=2),
    ClassifierOnRows(scales=2, folds=2, repeats=1),
    RegressorOnRows(scales=2, folds=2, repeats=1),
    SignalsOnAnyWidth(scales=2, tolerance=1e-10),
    PaddedSeries(),
    PaddedImages(shape=(4, 4), filters="kymatio", scales=1),
]


@pytest.mark.filterwarnings("ignore:do not trust")
@estimator_checks.parametrize_with_checks(ADAPTED)
def test_estimator_checks(estimator: Any, check: Any) -> None:
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("estimator", [each for each in ADAPTED if hasattr(each, "transform")], ids=repr)
@pytest.mark.parametrize("check", ["set_output_transform_pandas", "get_feature_names_out_error"])
def test_output_checks(estimator: Any, check: str) -> None:
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)


def test_clouds_go_through_grid_search_in_other_processes(clouds: list[pd.DataFrame], obs: pd.DataFrame) -> None:
    pipeline = make_pipeline(mscat.ManifoldScattering(cells=60), StandardScaler(), RidgeClassifier())
    grid = {"manifoldscattering__scales": np.arange(2, 4), "manifoldscattering__order": [0, 1]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(2), n_jobs=2).fit(
        clouds, obs.label, groups=obs.patient.str[1].astype(int) // 2
    )
    assert search.best_score_ == 1
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(clouds), obs.label)


def test_a_search_hands_its_groups_to_the_classifier(
    clouds: list[pd.DataFrame], obs: pd.DataFrame, monkeypatch: pytest.MonkeyPatch
) -> None:
    received, study = [], mscat._mscat.Study

    def spy(samples: Any, options: str) -> Any:
        received.append({annotations.get("patient") for _, _, annotations in samples})
        return study(samples, options)

    monkeypatch.setattr(mscat._mscat, "Study", spy)
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(mscat.ScatteringClassifier(scales=2), {"order": [1]}, cv=StratifiedGroupKFold(2))
        search.fit(clouds, obs.label, groups=obs.patient)
    assert [len(patients) for patients in received] == [4, 4, 8] and received[-1] == set(obs.patient)


@pytest.mark.parametrize("kind", ["classes", "numbers", "survival"])
def test_y_guards_against_cell_counts(kind: str) -> None:
    rng, sizes = np.random.default_rng(0), 60 + 15 * np.arange(16)
    clouds = [rng.exponential(size=(size, 2)) for size in sizes]
    y = {"classes": sizes > 170, "numbers": sizes / 7, "survival": np.rec.fromarrays([sizes > 0, sizes / 7])}[kind]
    guarded, plain = (mscat.ManifoldScattering(order=1).fit_transform(clouds, outcome) for outcome in (y, None))
    assert_array_equal(guarded[0], plain[0])
    assert not np.allclose(guarded[-1], plain[-1])
    assert_array_equal(guarded, mscat.features(clouds, sizes > 170, order=1))


def test_many_numbered_classes_stay_classes() -> None:
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(12), 3)
    clouds = [rng.normal(size=(30, 2)) + 4 * np.array(divmod(label, 4)) for label in labels]
    classifier = mscat.ScatteringClassifier(order=1, scales=2, folds=3, repeats=1).fit(clouds, labels)
    assert set(classifier.model_.classes) == {str(label) for label in range(12)}
    assert classifier.score(clouds, labels) > 0.9


def test_columns_are_matched_by_name_and_small_samples_warned_of(clouds: list[pd.DataFrame]) -> None:
    estimator = mscat.ManifoldScattering().set_output(transform="pandas").fit(clouds)
    rows = estimator.transform([clouds[0], clouds[0].iloc[::-1, ::-1]])
    assert_array_equal(rows.iloc[0], rows.iloc[1])
    assert "CD8|j=0.3|q=2" in rows
    with pytest.warns(UserWarning, match="smaller than a block of 60"):
        estimator.transform([clouds[0][:20]])


def test_clouds_may_come_from_a_generator(clouds: list[pd.DataFrame]) -> None:
    expected = mscat.ManifoldScattering().fit(clouds).transform(clouds)
    assert_array_equal(mscat.ManifoldScattering().fit_transform(cloud for cloud in clouds), expected)


def test_the_classifier_keeps_its_users_labels(clouds: list[pd.DataFrame], obs: pd.DataFrame) -> None:
    # As text, these sort the other way.
    labels = np.where(obs.label == "wide", 10, 9)
    classifier = mscat.ScatteringClassifier().fit(clouds, labels, groups=obs.patient)
    assert_array_equal(classifier.predict(clouds), labels)
    assert_array_equal(classifier.predict_proba(clouds)[:, 1] > 0.5, labels == 10)


def test_signals_equal_the_function_and_survive_pickling(sphere: np.ndarray) -> None:
    signals = np.random.default_rng(1).normal(size=(5, len(sphere)))
    expected = mscat.moments(sphere, signals.T, method="spectral", roots=True).reshape(5, -1)
    estimator = clone(mscat.SignalScattering(sphere, method="spectral", roots=True)).fit(signals)
    estimator.cloud[:] = 0
    assert_array_equal(estimator.transform(signals), expected)
    assert_array_equal(pickle.loads(pickle.dumps(estimator)).transform(signals), expected)
    assert estimator.method_["spectral"]["epsilon"] > 0
    assert len(estimator.get_feature_names_out()) == expected.shape[1]


@pytest.mark.parametrize(
    ("verb", "shape", "settings"),
    [
        ("series", (3, 500), {}),
        ("series", (3, 2, 500), {"sample_rate": 100, "invariance": 1, "quality": 4, "segments": 2, "log": True}),
        ("series", (3, 512), {"filters": "kymatio", "scales": 5}),
        ("image", (3, 20, 24), {"rotations": 4, "pool_rotations": True, "border": "periodic", "normalise": True}),
        ("image", (3, 16, 16), {"filters": "kymatio", "scales": 2}),
    ],
)
@pytest.mark.parametrize("bits", [32, 64])
def test_series_and_images_equal_the_commands(
    verb: str, shape: tuple[int, ...], settings: dict[str, Any], bits: int, command: Command, tmp_path: Path
) -> None:
    batch = np.random.default_rng(0).normal(size=shape).astype(f"float{bits}")
    # An estimator's default floor follows the data in `fit`, which the command does not have.
    settings = settings | ({"floor": 1e-6} if settings.keys() & {"log", "normalise"} else {})
    np.save(tmp_path / "in.npy", batch)
    options = [f"--{name.replace('_', '-')}={value}".removesuffix("=True") for name, value in settings.items()]
    for output in ("out.npy", "out.csv"):
        command(verb, tmp_path / "in.npy", "-o", tmp_path / output, f"--precision=f{bits}", *options)
    estimator = (mscat.Scattering1D if verb == "series" else mscat.Scattering2D)(**settings).fit(batch)
    assert_array_equal(estimator.feature_maps(batch), np.load(tmp_path / "out.npy"), strict=True)
    assert list(estimator.get_feature_names_out()) == list(read_csv(tmp_path / "out.csv").filter(regex=r"S\d"))


def test_recordings_of_unequal_length_give_comparable_rows() -> None:
    tones = [np.sin(2 * np.pi * 440 * np.arange(length) / 8000) for length in (4000, 6000)]
    estimator = mscat.Scattering1D(sample_rate=8000, invariance=0.05, segments=1).fit(tones)
    rows = estimator.transform(tones)
    assert_allclose(rows[0], rows[1], atol=0.02 * rows.max())
    assert estimator.paths_.frequency1.iloc[rows[0].argmax()] == pytest.approx(440, rel=0.05)
