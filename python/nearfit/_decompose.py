"""Trend, seasons and remainder."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Bias, Column, Duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Decomposition(Result):
    """The parts of a series, with a value for each input row.

    `seasonal` has a column for each period if there are several. `to_pandas("seasons")` says what
    was selected for each.
    """

    x: NDArray[Any]
    y: NDArray[np.float64]
    trend: NDArray[np.float64]
    trend_lower: NDArray[np.float64]
    trend_upper: NDArray[np.float64]
    seasonal: NDArray[np.float64]
    remainder: NDArray[np.float64]
    slope: NDArray[np.float64]
    slope_lower: NDArray[np.float64]
    slope_upper: NDArray[np.float64]
    period: Any

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        return self.facts.get(name, value) if name == "period" else value

    def plot(self, ax: "Iterable[Axes] | None" = None, **style: Any) -> "Figure":
        """Draws the data, the trend, each season and the remainder, one above the other.

        `ax` holds axes for each of them, as the `axes` of an earlier such figure do.
        """
        from nearfit._plot_decomposition import plot_decomposition

        return plot_decomposition(self, ax, style)

    def _parts(self, column: str, width: int) -> dict[str, list[Any]]:
        return {"period": list(self.tables["seasons"]["period"][:width])}


def decompose(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    weights: Column | None = None,
    period: ArrayLike | Duration | Sequence[Duration] | None = None,
    bandwidth: float | Duration | None = None,
    seasonal_bandwidth: ArrayLike | Duration | Sequence[Duration] | None = None,
    multiplicative: bool | None = None,
    robust: int | None = None,
    intervals: Literal["confidence", "none"] | None = None,
    level: float | None = None,
    bias: Bias | None = None,
    per: Duration | None = None,
    threads: int | None = None,
) -> Decomposition:
    """Split a series into a trend, one or several seasons and a remainder.

    Parameters
    ----------
    x, y : array_like
        The times, in any order and at any steps, and the values. A row whose y is missing still
        gets a trend and seasons.
    data : data frame or mapping
        Lets every column be given by its name.
    by : array_like
        Labels of series, each decomposed on its own.
    weights : array_like
        Relative prior weights.
    period : float, duration or several
        The length of each cycle in the units of x, such as 12, 365.25 or ["1d", "7d"]. By default
        it is the one that plainly stands out.
    bandwidth : float or duration
        The half-width of the trend's window. It is selected by default.
    seasonal_bandwidth : float, duration, one for each period, or "fixed"
        The half-width of the window in which a season drifts. It is selected by default.
    multiplicative : bool
        Decomposes log y, and gives parts whose product is y. `slope` is then that of log `trend`.
    robust : int
        The number of passes that discount outliers.
    intervals, level, bias
        Of the trend and its slope, as in `fit`. They allow for serial errors.
    per : timedelta or str
        When x holds dates, the unit of time of the slope. The default is one day.

    Returns
    -------
    Decomposition
        With `trend`, `seasonal`, `remainder` and `slope`, and the limits `trend_lower`,
        `trend_upper`, `slope_lower` and `slope_upper`.
    """
    request = Request(locals())
    return Decomposition(request.run("decompose"), request)
