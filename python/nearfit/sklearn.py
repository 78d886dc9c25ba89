"""Local regression as a scikit-learn estimator."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfit._call import Request
from nearfit._fit import Fit
from nearfit._types import Family, Floats, Kernel, Selector, Window

MOST_PREDICTORS = 4


class LocalRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Exact local polynomial regression. The parameters are those of `nearfit.fit`.

    Parameters
    ----------
    directions : int
        A local fit takes at most four predictors. With more features than that, it is made on
        this many of their partial least squares directions.

    Attributes
    ----------
    model_ : nearfit.Fit
        It holds a copy of the training data, and its `predict` gives intervals.
    projection_ : PLSRegression or None
        What reduced the features, if there were more than four.
    """

    def __init__(
        self,
        *,
        degree: int | Literal["auto"] | None = None,
        kernel: Kernel | None = None,
        bandwidth: Window | None = None,
        span: float | Selector | None = None,
        neighbors: int | None = None,
        robust: int | None = None,
        family: Family | None = None,
        quantile: float | None = None,
        tolerance: float | None = None,
        scale: bool | None = None,
        threads: int | None = None,
        directions: int = 1,
    ) -> None:
        self.degree = degree
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.span = span
        self.neighbors = neighbors
        self.robust = robust
        self.family = family
        self.quantile = quantile
        self.tolerance = tolerance
        self.scale = scale
        self.threads = threads
        self.directions = directions

    def fit(self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """`weights` are relative precisions. Unlike a `sample_weight`, they do not count rows."""
        features, response = validate_data(
            self, X, y, dtype=np.float64, order="F", copy=True, y_numeric=True
        )
        options = self.get_params()
        directions = options.pop("directions")
        self.projection_ = None
        if features.shape[1] > MOST_PREDICTORS:
            self.projection_ = PLSRegression(directions).fit(features, response)
        x = self._predictors(features)
        columns = {"x": x, "y": np.array(response, np.float64, order="F")}
        if weights is not None:
            columns["weights"] = np.array(weights)
        # One target is enough to check the options and the data.
        request = Request({**columns, **options, "at": x[:1], "intervals": "none"})
        self.model_ = Fit(request, warn_from=None)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The exact local fit at each row of X."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return self.model_(self._predictors(features))

    def _predictors(self, features: Floats) -> Floats:
        if self.projection_ is None:
            return features
        return np.asarray(self.projection_.transform(features))
