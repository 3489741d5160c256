"""Models that score new samples."""

from collections.abc import Sequence

import pandas as pd

from . import _mscat
from ._inputs import FilePath, warn
from ._results import Evaluation, from_table
from ._samples import Annotations, CohortLike, as_argument, as_cohort
from ._settings import keywords


class Model:
    """A whole fitted pipeline, from `fit` or `Model.load`. Its files are those of `mscat fit` and `mscat predict`."""

    def __init__(self, native: _mscat.Model):
        self._native = native

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Opens a saved model."""
        native = _mscat.Model.load(path)
        if native.is_simulated():
            warn(["this model was trained on simulated data"])
        return cls(native)

    def save(self, path: FilePath) -> None:
        """Saves the model. The file appears whole or not at all."""
        self._native.save(path)

    @property
    def classes(self) -> list[str]:
        """The names of the classes; none if it predicts a number or a risk."""
        return self._native.classes()

    @property
    def populations(self) -> list[str]:
        """The names of the populations whose frequencies it gives."""
        return self._native.populations()

    @property
    def settings(self) -> dict[str, str]:
        """Every setting that was given or settled, in words. Where tubes differ, a setting lists each one's value."""
        values: dict[str, list[str]] = {}
        for name, value in self._native.settings():
            values.setdefault(name, []).append(value)
        return {name: "; ".join(dict.fromkeys(each)) for name, each in values.items()}

    def predict(
        self,
        cohort: CohortLike,
        obs: Annotations = None,
        *,
        where: str | Sequence[str] = (),
        unfiltered: bool = False,
        sheet: FilePath | None = None,
    ) -> pd.DataFrame:
        """Scores new samples, and gives the table of `mscat predict`.

        Each row holds a `prediction` (a class, a number or a risk), `p_CLASS` for each class, the number of `points`,
        a `caution`, whether the model was `trained_on` the sample, and `frequency_NAME` for each population. A sample
        that is too small, or unlike those of training, has a caution and no prediction.

        Parameters
        ----------
        cohort, obs
            As for `evaluate`. No outcome is needed, but the model's covariates are.
        where
            What a sample or a cell must satisfy to be kept. A condition replaces any that the model was trained
            with on the same column. The model's others hold too, with a warning if they drop samples.
        unfiltered
            Apply none of the conditions that the model was trained with.
        sheet
            The file of a sheet whose columns are joined to a long table or AnnData.
        """
        options = keywords(where=where, unfiltered=unfiltered, sheet=sheet)
        table, warnings = self._native.predict(as_cohort(cohort, obs), options)
        warn(warnings)
        return from_table(table)

    def validate(
        self,
        cohort: CohortLike,
        obs: Annotations = None,
        *,
        where: str | Sequence[str] = (),
        unfiltered: bool = False,
        sheet: FilePath | None = None,
    ) -> Evaluation:
        """Measures how well the model predicts the outcome of new samples. The arguments are as for `predict`.

        Samples that it was trained on are left out.
        """
        options = keywords(where=where, unfiltered=unfiltered, sheet=sheet)
        parts, warnings = self._native.validate(as_cohort(cohort, obs), options, as_argument(cohort))
        warn(warnings)
        return Evaluation(**parts)

    def __repr__(self) -> str:
        return f"<Model trained {self._native.purpose()}{' (simulated data)' if self._native.is_simulated() else ''}>"
