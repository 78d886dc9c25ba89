"""Local regression as a scikit-learn estimator."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfit._call import Request
from nearfit._columns import as_numbers
from nearfit._core import DataError, OptionError
from nearfit._fit import Fit
from nearfit._projection import FOLDS, Rows, choose_projection
from nearfit._types import Family, Floats, Kernel, Selector, Window

MOST_PREDICTORS = 4


class LocalRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Exact local polynomial regression. The parameters are those of `nearfit.fit`.

    A local fit takes at most four predictors. With more features, cross-validation chooses up to
    four among the features and a linear index of them all.

    Parameters
    ----------
    directions : int
        Instead, fit this many of the features' partial least squares directions.

    Attributes
    ----------
    model_ : nearfit.Fit
        It holds a copy of the training data, and its `predict` gives intervals.
    projection_ : object or None
        With more than four features, its `transform` gives the predictors. Unless `directions`
        is given, `components_` has a row for each, with its coefficients on the features.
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
        directions: int | None = None,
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
        columns = {"y": np.array(response, np.float64)}
        if weights is not None:
            columns["weights"] = as_numbers(weights, "weights").copy()
        self.projection_ = None
        if features.shape[1] > MOST_PREDICTORS:
            self.projection_ = self._project(features, columns)
        self.model_ = self._fit(self._predictors(features), columns)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The exact local fit at each row of X."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return self.model_(self._predictors(features))

    def _fit(self, x: Floats, columns: dict[str, Floats]) -> Fit:
        options = self.get_params()
        del options["directions"]
        if x.shape[1] == 1 < self.n_features_in_:  # the user could not know that one would do
            options.update(tolerance=None, scale=None)
        # One target is enough to check the options and the data.
        request = Request({"x": x, **columns, **options, "at": x[:1], "intervals": "none"})
        return Fit(request, warn_from=None)

    def _project(self, features: Floats, columns: dict[str, Floats]) -> Any:
        if self.directions is not None:
            if self.robust or "weights" in columns:
                raise OptionError("directions heed neither weights nor robust: leave them at None")
            return PLSRegression(self.directions).fit(features, columns["y"])
        if np.asarray(self.bandwidth).size > 1:
            raise OptionError(
                "with over four features the predictors are chosen, so give one bandwidth"
            )
        try:  # which also checks the options and the data
            self._fit(features[:, :2], columns)
            most = MOST_PREDICTORS
        except OptionError:  # a family, for example, takes one predictor
            self._fit(features[:, :1], columns)
            most = 1
        rows = Rows(features, columns["y"], columns.get("weights", np.ones(len(features))).ravel())
        rows = rows.take(rows.weights > 0)
        if len(rows.y) < FOLDS:
            raise DataError(
                f"choosing among features takes {FOLDS} rows, but n_samples = {len(rows.y)}"
            )
        return choose_projection(rows, most, self.robust or 0, self.threads)

    def _predictors(self, features: Floats) -> Floats:
        if self.projection_ is None:
            return features
        return np.asarray(self.projection_.transform(features))
