"""What the transformers of ordinary arrays share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data


class ArrayTransformer(TransformerMixin, BaseEstimator):
    """A transformer whose input has one row per sample."""

    def _fitting(self, X: Any, **checks: Any) -> NDArray[Any]:
        return validate_data(self, X, **checks)

    def _transforming(self, X: Any, **checks: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **checks)

    def _names(self) -> list[str]:
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column of the output."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(self._names(), dtype=object)
