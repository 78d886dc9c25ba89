"""Differences and ratios between curves."""

from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Column, Family, Floats, Kernel, Measure, Selector, Targets, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Contrast(Result):
    """Each array has a row for each target, and with more than two groups for each later `group`.

    `p_value` tests that there is no difference anywhere.
    """

    x: NDArray[Any]
    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats
    band_lower: Floats
    band_upper: Floats
    p_value: Any

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws the contrast with its interval and band, and the line of no difference."""
        from nearfit._plot_shape import plot_contrast

        return plot_contrast(self, ax, style)


def contrast(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    reference: Targets | None = None,
    measure: Measure | None = None,
    at: Targets | None = None,
    grid: int | None = None,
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
) -> Contrast:
    """Compare groups' curves, or a curve with its own value at a reference x.

    Parameters
    ----------
    by : array_like
        Labels. Each group is compared with the `baseline`: the first category, or the least label.
        The groups share the covariates' coefficients and the effects.
    reference : float or date
        Instead, compare the curve with its value there; with `by`, in each group on its own.
    measure : {"difference", "ratio", "odds_ratio"}
        On the scale of the response. The default is "difference".
    at, grid
        The targets. The default is 200 over the range that all the groups cover.

    The other arguments are those of `nearfit.fit`.
    """
    request = Request(locals(), ordered_groups=True)
    return Contrast(request.run("contrast"), request)
