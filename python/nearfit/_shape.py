"""Tests of a curve's shape, its peak and its average slope."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Column, Duration, Family, Kernel, Null, Selector, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Shape(Result):
    """Plain numbers for one response. With several, or with `by`, arrays with a value for each."""

    p_value: Any
    p_flat: Any
    p_linear: Any
    p_increasing: Any
    p_decreasing: Any
    peak: Any
    peak_lower: Any
    peak_upper: Any
    average_slope: Any
    average_slope_se: Any

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        alone = "groups" not in self.tables and "curve" in self.tables
        return value[0] if alone and name in self.tables["shape"] else value

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws the curve of one response, and where its peak may lie."""
        from nearfit._plot_shape import plot_shape

        return plot_shape(self, ax, style)


def shape(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    null: Null | None = None,
    per: Duration | None = None,
    degree: int | Literal["auto"] | None = None,
    kernel: Kernel | None = None,
    bandwidth: Window | None = None,
    span: float | Selector | None = None,
    neighbors: int | None = None,
    weights: Column | None = None,
    covariates: Column | None = None,
    absorb: Column | None = None,
    family: Family | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    level: float | None = None,
    variance: Literal["hac"] | None = None,
    cluster: Column | None = None,
    time: Column | None = None,
    threads: int | None = None,
    instructions: str | None = None,
) -> Shape:
    """Test whether a curve is flat, linear, increasing or decreasing; find its peak and slope.

    Parameters
    ----------
    y : array_like
        The response, or a matrix with a column for each. The result has a row for each.
    null : {"flat", "linear", "increasing", "decreasing"}
        The hypothesis of `p_value`; the default is "flat". A small value speaks against it. All
        four are also there as `p_flat` and so on.

    The other arguments are those of `nearfit.fit`. The window bears on the peak and the average
    slope, and not on the tests.
    """
    request = Request(locals())
    result = Shape(request.run("shape"), request)
    table, names = result.tables["shape"], request.names.get("y", [])
    if len(names) > 1:
        responses = np.resize(np.array(names, object), len(table["rows"]))
        result.tables["shape"] = {"response": responses, **table}
    return result
