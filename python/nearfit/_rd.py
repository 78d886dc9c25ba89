"""Regression discontinuity and kink designs."""

import datetime
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Column, Duration, Kernel, RdSelector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOTTED_TABLES = ("bins", "curves", "groups")


class Discontinuity(Result):
    """The effect at the cutoff. The columns of the table "effect" are plain numbers here,
    or with `by` arrays with a value for each group.

    `bandwidth` and `bias_bandwidth` are pairs (left, right) if each side has its own.
    `to_pandas` also gives the tables "sides", "stages", "covariates" and "sensitivity".
    """

    estimate: float
    se: float
    corrected: float
    robust_se: float
    lower: float
    upper: float
    z: float
    p_value: float
    conventional_lower: float
    conventional_upper: float
    bandwidth: Any
    bias_bandwidth: Any
    count: int

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        if "groups" in self.tables:
            return value
        if name in self.tables["effect"]:
            return value.item() if value.ndim == 1 and value.dtype.kind != "m" else value[0]
        return int(self.facts[name]) if name in ("rows", "bias_degree") else value

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the binned means and the two local fits."""
        from nearfit._plot_rd import plot_discontinuity

        return plot_discontinuity(self, ax)

    def plot_sensitivity(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the estimate and its interval against the bandwidth. Needs `sensitivity=True`."""
        from nearfit._plot_rd import plot_sensitivity

        return plot_sensitivity(self, ax)

    def _part_names(self, column: str, width: int) -> list[str]:
        return ["left", "right"]

    def _table_lines(self) -> list[str]:
        shown = (table for name, table in self.tables.items() if name not in PLOTTED_TABLES)
        return [line for table in shown for line in ("", *self._lines_of(table, len(table) + 2))]


def rd(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    cutoff: float | datetime.date | np.datetime64 | Duration | None = None,
    treatment: Column | None = None,
    covariates: Column | None = None,
    weights: Column | None = None,
    cluster: Column | None = None,
    degree: int | None = None,
    bias_degree: int | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    kernel: Kernel | None = None,
    bandwidth: ArrayLike | Duration | RdSelector | None = None,
    bias_bandwidth: ArrayLike | Duration | None = None,
    mass_points: bool | None = None,
    variance: Literal["nn", "hc0", "hc1", "hc2", "hc3"] | None = None,
    bias: Literal["corrected", "ignored"] | None = None,
    level: float | None = None,
    sensitivity: bool | None = None,
    bins: int | None = None,
    threads: int | None = None,
) -> Discontinuity:
    """Estimate the jump in the mean of y where x reaches a cutoff.

    Parameters
    ----------
    x, y : array_like
        The running variable and the outcome. Rows with a missing value anywhere are dropped.
    data : data frame or mapping
        Lets every column be given by its name, and `covariates` by a list of names.
    by : array_like
        Labels of groups, each with its own effect and bandwidths.
    cutoff : float or date
        The default is 0. A row at the cutoff is on its right.
    treatment : array_like
        The treatment received, which makes the design fuzzy.
    covariates : array_like
        Predetermined columns that absorb noise. One of categories or words becomes dummies.
    weights, cluster : array_like
        Relative prior weights, and labels within which errors may be correlated.
    degree, bias_degree : int
        Of the fits (deriv + 1 by default) and of those that estimate their bias (degree + 1).
    deriv : int
        1 estimates a kink: the jump in the slope.
    per : timedelta or str
        When x holds dates, the unit of time of a slope. The default is one day.
    kernel : str
        The default is "triangular".
    bandwidth : float, pair or str
        One for both sides, one for each, or a selector. The default, "mserd", and "msetwo"
        minimise mean squared error with one bandwidth or two; "cerrd" and "certwo" minimise
        coverage error.
    bias_bandwidth : float or pair
        With a given bandwidth, that of the bias fits. The default is the same.
    mass_points : bool
        False selects bandwidths as if no x were tied.
    variance : str
        "nn" (the default) or "hc0" to "hc3". With clusters, the default is "hc1".
    bias : str
        "corrected" (the default), or "ignored" for the conventional interval.
    level : float
        The intervals' coverage. The default is 0.95.
    sensitivity : bool
        Adds a table of the effect at multiples of the bandwidths.
    bins : int
        The number of binned means on each side, for `plot`.

    Returns
    -------
    Discontinuity
        With `estimate` and `se`, and the interval from `lower` to `upper`, which is built on
        `corrected` and `robust_se`.
    """
    request = Request(locals())
    result = Discontinuity(request.run("rd"), request)
    table, names = result.tables.get("covariates"), request.names.get("covariates", [])
    if table and len(names) * len(result.tables["effect"]["z"]) == len(table["coefficient"]):
        named = np.resize(np.array(names, object), len(table["coefficient"]))
        result.tables["covariates"] = {"covariate": named, **table}
    return result
