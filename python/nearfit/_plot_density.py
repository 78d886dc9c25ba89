"""The picture of a density, with matplotlib."""

from matplotlib.axes import Axes

from nearfit._density import Density
from nearfit._plot import draw_curves, new_axes

NAMES = ("density", "slope of the density", "second derivative of the density")


def plot_density(result: Density, ax: Axes | None) -> Axes:
    """A density stands on the axis."""
    ax = new_axes(ax)
    draw_curves(result, result.tables["density"], ax, unnamed="estimate")
    ax.set_ylabel(NAMES[result.deriv])
    if not result.deriv:
        ax.set_ylim(bottom=0)
    return ax
