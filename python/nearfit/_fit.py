"""The local polynomial fit."""

import copy
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearfit import _core
from nearfit._call import Answer, Request
from nearfit._core import DataError, OptionError
from nearfit._layout import grid_steps, leading_shape, shaped
from nearfit._result import Result
from nearfit._sources import source_of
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
TARGETS = frozenset({"at", "at_by", "grid"})
# What a model can change without fitting again.
OF_PREDICTIONS = frozenset(name for name, uses, _, _ in _core.options if "predict" in uses)
ESTIMATES_ALONE = {"intervals": "none", "extras": "none"}
MOST_VERTICES = 20_000  # far more than a figure has pixels across
CHANGED = "the data were changed after the fit; fit again, or give fit() copies of them"


class Curve(Result):
    """A fitted curve or surface. Each array has a row per target.

    With several responses or quantiles, it has a column for each of them. Columns that
    were not asked for are absent. With `by`, the groups' targets follow one another.
    """

    group: NDArray[Any]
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
    max_bias: Floats
    bandwidth: NDArray[Any]
    count: NDArray[np.int32]
    status: NDArray[np.int32]
    fitted: Floats
    residual: Floats
    leverage: Floats
    weight: Floats

    def to_grid(self, column: str = "estimate") -> tuple[NDArray[Any], ...]:
        """A surface in its shape: an array for each predictor, and last that of the column.

        Each has an axis for each predictor, as `contourf(*fit.to_grid())` needs. Groups add a first
        axis, and several responses or a gradient add a last one to the column.
        """
        table = self.tables["fit"]
        lead = leading_shape(table)
        if not (steps := grid_steps(self.x, lead)):
            raise OptionError("to_grid() needs a surface whose targets are a grid")
        return tuple(shaped(values, lead, steps) for values in (*self.x.T, table[column]))

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws the curve with its intervals and flags; for two predictors, a contour map.

        `style` holds the keywords of matplotlib's `plot`, such as `color`, `label` and `ls`, or
        for a map those of `contourf`. `color` and `label` may list a value for each curve.
        `legend=False` leaves out the legend or the colour bar.
        """
        return self._plot(None, ax, style)

    def _plot(self, rows: Request | None, ax: "Axes | None", style: dict[str, Any]) -> "Axes":
        from nearfit._canvas import Canvas
        from nearfit._plot import plot_curves
        from nearfit._plot_surface import plot_surface

        if self.x.size > len(self.x):
            return plot_surface(self, rows, ax, style)
        return plot_curves(self, rows, Canvas(ax, style))


class Fit(Curve):
    """A `Curve` with its fitted model, so that it can be evaluated at new targets.

    The model has a copy of the data. Plain estimates in a given window need none until they are
    asked for again, and till then the fit refers to the user's arrays.
    """

    _model: object | None = None
    _checksum: int | None = None  # of the user's arrays; None once they are known to have changed
    _changes: Mapping[str, Any] = MappingProxyType({})  # from the model's options, by `predict`

    def __init__(self, request: Request, warn_from: int | None, like: "Fit | None" = None) -> None:
        """Fits, and refuses data that are no longer those of `like`."""
        if like is not None:
            like._check_intact()
        answer, self._model, kept = _core.fit(request.columns, request.with_names(request.options))
        if self._model:
            request.columns = kept
        else:
            self._checksum = kept
        self._take(answer, request, warn_from and warn_from + 1)

    def __call__(self, at: Targets, by: Column | None = None) -> Floats:
        """The estimates alone at new targets, which are exact and not interpolated."""
        return self._predict(self._request_at(at, by), ESTIMATES_ALONE, 2).estimate

    def predict(self, at: Targets, by: Column | None = None, **changes: Any) -> "Fit":
        """The same fit at new targets, with any options of `fit` changed.

        With groups, `by` gives the label of each target; so does a data frame `at` that has the
        labels' columns. Otherwise every group has every target.
        """
        request = self._request_at(at, by, new_window=bool(WINDOWS & changes.keys()))
        changes = {**self._changes, **changes}
        if changes.keys() <= OF_PREDICTIONS - TARGETS and all(
            v is not None for v in changes.values()
        ):
            return self._predict(request, changes, 2)
        at_by = request.options.pop("at_by", None)
        for name, value in changes.items():
            request.options.pop(name, None)
            if value is not None:
                request.set_option(name, value)
        if at_by is None:
            return Fit(request, 2, like=self)
        request.options["at"] = request.options["at"][:1]
        return Fit(request, None, like=self).predict(at, by)

    def plot(self, ax: "Axes | None" = None, *, points: bool = True, **style: Any) -> "Axes":
        """Draws the rows, the curve, its intervals and flags; for two predictors, a contour map.

        `style` is as for `Curve.plot`: `color`, `label`, `ls`, `legend` and so on.
        """
        if points:
            self._check_intact()
        return self._resolved()._plot(self._request if points else None, ax, style)

    def _resolved(self) -> "Fit":
        """On a finer grid, if the default one would miss the curve's turns."""
        if "coarse_grid" not in self.notice_codes or not self._is_intact():
            return self
        request = self._request_at(None, None)
        request.options["grid"] = min(np.nanmax(self.resolving_grid), MOST_VERTICES)
        return self._predict(request, self._changes, None)

    def __getstate__(self) -> dict[str, Any]:
        """Plain data and options: no model, nor a checksum that may differ between versions."""
        state = {k: v for k, v in self.__dict__.items() if k not in ("_model", "_checksum")}
        return state | {"_changed": not self._is_intact()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        changed = state.pop("_changed", False)
        self.__dict__.update(state)
        self._checksum = None if changed else _core.checksum(self._request.columns)

    def _take(self, answer: Answer, request: Request, warn_from: int | None) -> None:
        if request.axis or request.groups or answer[2]:
            request.present(answer, warn_from and warn_from + 1)
        super().__init__(answer, request)
        self._request = request

    def _is_intact(self) -> bool:
        return bool(self._model) or _core.checksum(self._request.columns) == self._checksum

    def _check_intact(self) -> None:
        if not self._is_intact():
            raise DataError(CHANGED)

    def _request_at(self, at: Any, by: Any, new_window: bool = False) -> Request:
        request = copy.copy(self._request)
        dropped = TARGETS | WINDOWS if new_window else TARGETS
        request.options = {k: v for k, v in request.options.items() if k not in dropped}
        request.original_at = request.at_index = None
        if self.x.ndim == 1 and np.size(request.options.get("bandwidth", 0)) > 1:
            raise OptionError("each target had its own bandwidth, so predict() needs new ones")
        if at is not None:
            request.set_targets(at, by)
        return request

    def _predict(
        self, request: Request, changes: Mapping[str, Any], warn_from: int | None
    ) -> "Fit":
        if not self._model:
            self._check_intact()
            options = {k: v for k, v in request.options.items() if k not in TARGETS} | {"grid": 1}
            _, model, self._request.columns = _core.fit(
                request.columns, request.with_names(options), True
            )
            self._model = model
        request.columns = self._request.columns
        asked = copy.copy(request)
        asked.options = {name: request.options[name] for name in TARGETS & request.options.keys()}
        for name, value in changes.items():
            asked.set_option(name, value)
        answer = _core.predict(self._model, asked.with_names(asked.options))
        prediction = Fit.__new__(Fit)
        prediction._model, prediction._changes = self._model, dict(changes)
        prediction._take(answer, request, warn_from and warn_from + 1)
        return prediction


def fit(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    at: Targets | None = None,
    grid: int | Sequence[int] | None = None,
    degree: int | Literal["auto"] | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    kernel: Kernel | None = None,
    bandwidth: Window | None = None,
    span: float | Selector | None = None,
    neighbors: int | None = None,
    weights: Column | None = None,
    covariates: Column | None = None,
    absorb: Column | None = None,
    robust: int | None = None,
    family: Family | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    quantile: ArrayLike | None = None,
    intervals: Words | None = None,
    level: float | None = None,
    variance: Variance | None = None,
    bias: Bias | None = None,
    curvature: float | None = None,
    period: float | Duration | None = None,
    cluster: Column | None = None,
    time: Column | None = None,
    extras: Words | None = None,
    tolerance: float | None = None,
    scale: bool | None = None,
    threads: int | None = None,
    instructions: str | None = None,
    stream: bool | None = None,
) -> Fit:
    """Fit a local polynomial of y on x, exactly, in linear time.

    None leaves an option at its default. One that does not apply is refused, not ignored.

    Parameters
    ----------
    x : array_like
        The predictor, as numbers, dates or durations; or a matrix of two to four predictors.
    y : array_like
        The response, or a matrix with a column for each. Rows with missing values are dropped.
    data : data frame, mapping, polars LazyFrame or path
        Lets every column be given by its name, and a matrix by a list of names. A path is that of
        a Parquet file or a folder of them.
    by : array_like
        Labels of groups, or a list of names of such columns. Each group is fitted on its own, in
        parallel. The result gains `group`, and the table "groups" has each one's summary.
    at : array_like or "data"
        The targets, or every input row in input order. Dates may be text: "1990-01-31".
    grid : int
        That many even steps across the range of x. The default is 200. A surface takes one
        number for all axes, or one for each.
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
    covariates : array_like
        Linear controls; a column of categories or words becomes dummies. The curve is at their
        means, and `coefficients` has their estimates.
    absorb : array_like
        Labels of fixed effects, a column for each set. They are allowed for and not reported.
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
    period : float or duration
        x wraps around with this period, as hours of the day or degrees of the compass do.
    bias : {"auto", "corrected", "ignored", "bounded"}
        What the intervals are for: the true curve, by the fitted model (the default) or by robust
        bias correction; the curve as this window smooths it; or any curve within `curvature`, which
        adds `max_bias` and makes "auto" the window whose interval is shortest.
    curvature : float
        With bias="bounded", the most that the second derivative can be; along dates, per `per`
        squared. The default is a rule of thumb.
    cluster : array_like
        Labels of any type. Errors may be correlated within a cluster. Two columns give two ways.
    time : array_like
        The serial order, when it is not x.
    extras : str or list of str
        "corrected" adds `corrected` and `robust_se`; "residuals" adds `fitted`, `residual`,
        `leverage`, the effective degrees of freedom, and with `robust` each row's robust `weight`.
    tolerance : float
        With several predictors, allows an interpolated surface with this error.
    scale : bool
        False leaves several predictors in their own units.
    threads : int
        The default is every core, within OMP_NUM_THREADS and a container's CPU quota.
        Results do not depend on it.
    instructions : {"baseline", "avx2", "avx512"}
        The widest vector instructions that may be used.
    stream : bool
        Whether to read a path or a LazyFrame in batches, in bounded memory. By default that is done
        above a million rows, unless an option needs them all at once.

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
    arguments = dict(locals(), stream=None)
    if data is not None and (source := source_of(data)):
        from nearfit._streamed import fit_source

        return fit_source(source, arguments, stream)
    if stream:
        raise OptionError("stream cannot be used unless data is a Parquet path or a LazyFrame")
    return Fit(Request(arguments), warn_from=2)
