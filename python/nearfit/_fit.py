"""The local polynomial fit."""

import copy
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearfit import _core
from nearfit._call import Request
from nearfit._core import DataError, OptionError
from nearfit._result import Result
from nearfit._types import (
    Bias,
    Column,
    Duration,
    Family,
    Floats,
    Kernel,
    Selector,
    Targets,
    Variance,
    Window,
    Words,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WINDOWS = frozenset({"bandwidth", "span", "neighbors"})
ABOUT_ERRORS = frozenset({"cluster", "time", "variance"})
ESTIMATES_ALONE = {"intervals": "none", "level": None, "bias": None, "extras": None}
CHANGED = "the data were changed after the fit; fit again, or give fit() copies of them"


class Curve(Result):
    """A fitted curve or surface. Each array has a row per target.

    With several responses or quantiles, it has a column for each of them. Columns that
    were not asked for are absent.
    """

    x: NDArray[Any]
    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats
    pred_lower: Floats
    pred_upper: Floats
    band_lower: Floats
    band_upper: Floats
    corrected: Floats
    robust_se: Floats
    bandwidth: NDArray[Any]
    count: NDArray[np.int32]
    status: NDArray[np.int32]
    fitted: Floats
    residual: Floats
    leverage: Floats

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the curve with its intervals and flags; for two predictors, a contour map."""
        from nearfit._plot import plot_fit

        return plot_fit(self, None, ax)


class Fit(Curve):
    """A `Curve` that refers to its data, so that it can be evaluated at new targets."""

    _checksum: int | None  # None once the data are known to have changed

    def __init__(self, request: Request, warn_from: int | None, like: "Fit | None" = None) -> None:
        """Fits, and refuses data that are no longer those of `like`."""
        answer, self._checksum = _core.fit_with_checksum(request.columns, request.options)
        if like is not None and like._checksum != self._checksum:
            raise DataError(CHANGED)
        if request.axis or answer[2]:
            request.present(answer, warn_from and warn_from + 1)
        super().__init__(answer, request)
        self._request = request

    def __call__(self, at: Targets) -> Floats:
        """The estimates alone at new targets, which are exact and not interpolated."""
        # These may drop rows or steer a selector, yet be refused without intervals.
        keeps_intervals = ABOUT_ERRORS & {*self._request.columns, *self._request.options}
        return self._again(at, {} if keeps_intervals else ESTIMATES_ALONE).estimate

    def predict(self, at: Targets, **changes: Any) -> "Fit":
        """The same fit at new targets, with any options of `fit` changed."""
        return self._again(at, changes)

    def plot(self, ax: "Axes | None" = None, *, points: bool = True) -> "Axes":
        """Draws the rows, the curve, its intervals and flags; for two predictors, a contour map."""
        from nearfit._plot import MOST_VERTICES, plot_fit

        intact = self._is_intact()
        if points and not intact:
            raise DataError(CHANGED)
        curve = self
        if intact and "resolving_grid" in self.facts:
            request = copy.copy(self._request)
            grid = min(self.facts["resolving_grid"], MOST_VERTICES)
            request.options = request.options | {"grid": grid}
            curve = Fit(request, warn_from=None)
        return plot_fit(curve, self._request if points else None, ax)

    def __getstate__(self) -> dict[str, Any]:
        """Without the checksum, which another version may compute otherwise."""
        state = dict(self.__dict__, _changed=not self._is_intact())
        del state["_checksum"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        changed = state.pop("_changed", False)
        self.__dict__.update(state)
        self._checksum = None if changed else _core.checksum(self._request.columns)

    def _is_intact(self) -> bool:
        return _core.checksum(self._request.columns) == self._checksum

    def _again(self, at: Targets, changes: dict[str, Any]) -> "Fit":
        request = copy.copy(self._request)
        request.options = {k: v for k, v in request.options.items() if k not in ("at", "grid")}
        request.original_at = request.at_index = None
        if WINDOWS & changes.keys():
            request.options = {k: v for k, v in request.options.items() if k not in WINDOWS}
        elif self.x.ndim == 1 and np.size(request.options.get("bandwidth", 0)) > 1:
            raise OptionError("each target had its own bandwidth, so predict() needs new ones")
        for name, value in {**changes, "at": at}.items():
            request.options.pop(name, None)
            if value is not None:
                request.set_option(name, value)
        request.check_targets()
        return Fit(request, warn_from=3, like=self)


def fit(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    at: Targets | None = None,
    grid: int | None = None,
    degree: int | Literal["auto"] | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    kernel: Kernel | None = None,
    bandwidth: Window | None = None,
    span: float | Selector | None = None,
    neighbors: int | None = None,
    weights: Column | None = None,
    robust: int | None = None,
    family: Family | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    quantile: ArrayLike | None = None,
    intervals: Words | None = None,
    level: float | None = None,
    variance: Variance | None = None,
    bias: Bias | None = None,
    cluster: Column | None = None,
    time: Column | None = None,
    extras: Words | None = None,
    tolerance: float | None = None,
    scale: bool | None = None,
    threads: int | None = None,
    instructions: str | None = None,
) -> Fit:
    """Fit a local polynomial of y on x, exactly, in linear time.

    None leaves an option at its default. One that does not apply is refused, not ignored.

    Parameters
    ----------
    x : array_like
        The predictor, as numbers, dates or durations; or a matrix of two to four predictors.
    y : array_like
        The response, or a matrix with a column for each. Rows with missing values are dropped.
    data : data frame or mapping
        Lets every column be given by its name, and a matrix by a list of names.
    at : array_like or "data"
        The targets, or every input row in input order. Dates may be text: "1990-01-31".
    grid : int
        That many even steps across the range of x. The default is 200.
    degree : int or "auto"
        From 0 to 7. The default is deriv + 1, or "auto" if no window or kernel is given either.
    deriv : int
        The derivative to estimate; 0 is the curve itself.
    per : timedelta or str
        When x holds dates, the unit of time of a derivative, such as "year". The default is a day.
    kernel : str
        The default is "tricube" with span or neighbors, "biweight" if neither a window nor a
        degree is given, and otherwise "epanechnikov".
    bandwidth : float, timedelta, array_like or str
        The window's radius in the units of x: one, one per target or one per predictor.
        A duration may be text, such as "5y" or "90d".
        Or a selector: "auto" (the default), "rot", "plugin", "cv", "gcv" or "aicc".
    span : float or str
        Instead, the share of the rows in each window, or a selector for it.
    neighbors : int
        Instead, the number of rows in each window.
    weights : array_like
        Relative prior weights.
    robust : int
        The number of passes that weigh outliers down.
    family : {"gaussian", "binomial", "poisson"}
        Local likelihood, with results on the scale of the response.
    trials, exposure : array_like
        What a binomial or a Poisson y counts out of.
    quantile : float or array_like
        Fit these quantiles in place of the mean.
    intervals : str or list of str
        Any of "confidence" (the default), "prediction" and "band"; or "none", the fastest.
    level : float
        The intervals' coverage. The default is 0.95.
    variance : str
        "model", "hc0" to "hc3", "nn", "constant" or "hac".
    bias : {"auto", "corrected", "ignored"}
        What the intervals are for: the true curve, by the fitted model (the default) or by robust
        bias correction; or the curve as this window smooths it.
    cluster : array_like
        Labels of any type. Errors may be correlated within a cluster.
    time : array_like
        The serial order, when it is not x.
    extras : str or list of str
        "corrected" adds `corrected` and `robust_se`; "residuals" adds `fitted`, `residual`,
        `leverage` and the effective degrees of freedom.
    tolerance : float
        With several predictors, allows an interpolated surface with this error.
    scale : bool
        False leaves several predictors in their own units.
    threads : int
        The default is every core, within OMP_NUM_THREADS and a container's CPU quota.
        Results do not depend on it.
    instructions : {"baseline", "avx2", "avx512"}
        The widest vector instructions that may be used.

    Returns
    -------
    Fit
        With `x`, `estimate`, `bandwidth`, `count`, `status` and the intervals as arrays.

    Raises
    ------
    OptionError, DataError
        Both are kinds of ValueError.

    Warns
    -----
    NearfitWarning
        Once a call, if targets are flagged or the fit has something else to report.
    """
    return Fit(Request(locals()), warn_from=2)
