"""Regression discontinuity and kink designs."""

import datetime
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from nearfit._call import Request, Table
from nearfit._display import Excerpt
from nearfit._result import Result
from nearfit._sources import in_memory
from nearfit._types import Column, Duration, Kernel, RdSelector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PLOTTED_TABLES = ("bins", "curves", "density_bins", "density_curves")
CHECKS = {
    "density": "the density of x on each side",
    "balance": "the jump in each covariate",
    "placebo": "the jump at false cutoffs",
    "donut": "the effect without the nearest rows",
    "sensitivity": "the effect at other bandwidths",
    "difference": "whether the groups' effects differ",
}
DETAILS = frozenset(
    {"corrected", "robust_se", "z", "conventional_lower", "conventional_upper", "bias_bandwidth"}
)


class Check(Result):
    """One table of a `Discontinuity`, whose columns are its attributes."""

    def _parts(self, column: str, width: int) -> dict[str, list[Any]]:
        return {"side": ["left", "right"]}


class Discontinuity(Result):
    """The effect at the cutoff. The columns of the table "effect" are plain numbers here,
    or with `by` arrays with a value for each group.

    `bandwidth` and `bias_bandwidth` are pairs (left, right) if each side has its own.
    `to_pandas` also gives the tables "sides", "stages" and "covariates", and the checks
    "density", "balance", "placebo", "donut", "sensitivity" and "difference". Each check is an
    attribute too, as in `result.balance.p_value`.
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
        if name in CHECKS and name in self.__dict__.get("tables", ()):
            check = Check(({name: self.tables[name]}, {}, [], ([], [], {})))
            check._names = self._names
            return check
        value = super().__getattr__(name)
        if "groups" in self.tables:
            return value
        if name in self.tables["effect"]:
            return value.item() if value.ndim == 1 and value.dtype.kind != "m" else value[0]
        return int(self.facts[name]) if name in ("rows", "bias_degree") else value

    def plot(self, ax: "Axes | None" = None, *, table: str | None = None, **style: Any) -> "Axes":
        """Draws the binned means and the two local fits, with their intervals.

        `table` asks for another picture: "stages", "density", "sensitivity", "placebo" or "donut".
        """
        from nearfit._plot_rd import plot_discontinuity

        return plot_discontinuity(self, ax, table, style)

    def plot_sensitivity(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws the estimate and its interval against the bandwidth. Needs `sensitivity=True`."""
        return self.plot(ax, table="sensitivity", **style)

    def _parts(self, column: str, width: int) -> dict[str, list[Any]]:
        return {"side": ["left", "right"]}

    def _own_tables(self) -> dict[str, Table]:
        """A sensitivity table's `multiple` is the only column of a check that is its own."""
        hidden = CHECKS.keys() - {"sensitivity"} | {"density_bins", "density_curves"}
        return {name: table for name, table in super()._own_tables().items() if name not in hidden}

    def _items(self) -> dict[str, None]:
        return super()._items() | dict.fromkeys(name for name in CHECKS if name in self.tables)

    def _excerpts(self) -> list[Excerpt]:
        excerpts = []
        for name, table in self.tables.items():
            if name == "groups":
                tests = (column for column in table if column.endswith("_p_value"))
                table = {column: table[column] for column in ("group", *tests)}
            elif name in CHECKS:
                table = {column: table[column] for column in table if column not in DETAILS}
            if name not in PLOTTED_TABLES and len(table) > 1:
                excerpts.append(self._excerpt(table, self._title_of(name), 2 * len(table)))
        return excerpts

    def _title_of(self, table: str) -> str:
        title = f"{table}, {CHECKS[table]}" if table in CHECKS else table
        p_value = self.facts.get(f"{table}_p_value") if table != "difference" else None
        return title if p_value is None else f"{title} (p = {p_value:.3g} for no jump)"


def rd(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    cutoff: float | datetime.date | np.datetime64 | Duration | None = None,
    treatment: Column | None = None,
    covariates: Column | None = None,
    absorb: Column | None = None,
    weights: Column | None = None,
    cluster: Column | None = None,
    time: Column | None = None,
    degree: int | None = None,
    bias_degree: int | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    kernel: Kernel | None = None,
    bandwidth: ArrayLike | Duration | RdSelector | None = None,
    bias_bandwidth: ArrayLike | Duration | None = None,
    mass_points: bool | None = None,
    variance: Literal["nn", "hc0", "hc1", "hc2", "hc3", "hac"] | None = None,
    bias: Literal["corrected", "ignored", "bounded"] | None = None,
    curvature: float | None = None,
    level: float | None = None,
    density: bool | None = None,
    balance: Column | None = None,
    placebo: ArrayLike | datetime.date | Literal["auto"] | None = None,
    donut: ArrayLike | Duration | Literal["auto"] | None = None,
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
        Lets every column be given by its name, and several by a list of names.
    by : array_like
        Labels of groups, each with its own effect and bandwidths. `difference_p_value` tests
        that the effects are equal.
    cutoff : float or date
        The default is 0. A row at the cutoff is on its right.
    treatment : array_like
        The treatment received, which makes the design fuzzy.
    covariates : array_like
        Predetermined columns that absorb noise. One of categories or words becomes dummies.
    absorb : array_like
        Labels of fixed effects, in one or more columns.
    weights, cluster : array_like
        Relative prior weights, and labels within which errors may be correlated.
    time : array_like
        The serial order of the errors, when it is not x.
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
        "nn" (the default) or "hc0" to "hc3". With clusters, the default is "hc1". "hac" allows
        for serial errors, as the default does if they are plain.
    bias : str
        "corrected" (the default), "ignored" for the conventional interval, or "bounded" for one
        that holds the worst case.
    curvature : float
        With a bounded bias, the greatest second derivative. The default is a rule of thumb.
    level : float
        The intervals' coverage. The default is 0.95.
    density : bool
        Tests whether the density of x jumps at the cutoff, as `density_p_value`.
    balance : array_like
        Covariates that should not jump. Adds a table of their jumps, and `balance_p_value`.
    placebo : array_like or bool
        Adds a table of the jump at these false cutoffs. True takes each side's quartiles.
    donut : array_like or bool
        Adds a table of the effect without the rows within these radii. True chooses them.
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
    arguments = dict(locals(), balance=None, placebo=_as_word(placebo), donut=_as_word(donut))
    # Once, since a lazy frame may list its rows in another order each time.
    arguments["data"] = data = in_memory(data, arguments | {"balance": balance})
    request = Request(arguments)
    names = {"covariates": request.names.get("covariates", [])}
    if balance is not None:
        as_covariates = Request({"data": data, "covariates": balance})
        request.columns["balance"] = as_covariates.columns["covariates"]
        names["balance"] = as_covariates.names.get("covariates", [])
    result = Discontinuity(request.run("rd"), request)
    for name in names.keys() & result.tables.keys():
        result.tables[name] = _named(
            result.tables[name], names[name], len(result.tables["effect"]["z"])
        )
    return result


def _as_word(choice: Any) -> Any:
    return ("auto" if choice else None) if isinstance(choice, bool | np.bool_) else choice


def _named(table: Table, names: list[str], groups: int) -> Table:
    """With the column "covariate", if each has a name."""
    if len(names) * groups != len(next(iter(table.values()))):
        return table
    labels = {"group": table["group"]} if "group" in table else {}
    return {**labels, "covariate": np.array(names * groups, object), **table}
