"""The picture of a density, with matplotlib."""

from typing import Any

from matplotlib.axes import Axes

from nearfit._canvas import Canvas
from nearfit._density import Density
from nearfit._plot import curves_of, draw_curves

NAMES = ("density", "slope of the density", "second derivative of the density")


def plot_density(result: Density, ax: Axes | None, style: dict[str, Any]) -> Axes:
    """A density stands on the axis."""
    canvas, table = Canvas(ax, style), result.tables["density"]
    curves = curves_of(result, table, canvas, unnamed="estimate")
    draw_curves(result, table, curves, canvas, NAMES[result.deriv])
    if not result.deriv:
        canvas.stand_on_zero()
    return canvas.ax
