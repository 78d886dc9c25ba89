"""The density of one variable."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Column, Duration, Floats, Kernel, Targets

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Density(Result):
    """Each array has a row for each target. The density is 0 outside any `lower_bound` and
    `upper_bound`."""

    x: NDArray[Any]
    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats
    band_lower: Floats
    band_upper: Floats

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws the density with its interval and band, in a colour for each group."""
        from nearfit._plot_density import plot_density

        return plot_density(self, ax, style)


def density(
    x: Column,
    *,
    data: Any = None,
    bounds: Sequence[Any] | NDArray[Any] | None = None,
    weights: Column | None = None,
    by: Column | None = None,
    period: float | Duration | None = None,
    at: Targets | Literal["data"] | None = None,
    grid: int | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    degree: int | None = None,
    kernel: Kernel | None = None,
    bandwidth: float | Duration | Literal["auto"] | None = None,
    intervals: str | Sequence[str] | None = None,
    level: float | None = None,
    bias: Literal["auto", "corrected", "ignored"] | None = None,
    threads: int | None = None,
    instructions: str | None = None,
) -> Density:
    """Estimate the density of x, or its derivative, without bias at a boundary.

    Parameters
    ----------
    bounds : pair
        The least and the greatest x that can be. Where one is None, an edge at which the rows
        plainly stop is found. An infinite one says that there is no edge.
    weights : array_like
        Sampling weights. Only their ratios matter, so repeat the rows of a table of counts.
    period : float or duration
        x wraps around, as angles or times of day do.
    at, grid
        The targets, "data" for every row, or a number of even ones. The default is 200, and more
        wherever the window is too narrow for those.
    deriv : {0, 1, 2}
    per : duration
        With dates, the density is per this much time.
    degree : {0, 1, 2, 3}
        Of the polynomial for the logarithm. 0 is the classic kernel estimate.
    bandwidth : float or duration
        The default follows the data along x.

    The other arguments are those of `nearfit.fit`.
    """
    request = Request(locals())
    return Density(request.run("density"), request)
