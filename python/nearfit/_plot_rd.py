"""Pictures of a discontinuity, with matplotlib."""

from matplotlib.axes import Axes

from nearfit._plot import COLOURS, GREY, new_axes
from nearfit._rd import Discontinuity


def plot_discontinuity(result: Discontinuity, ax: Axes | None) -> Axes:
    """Binned means over all the data, and each local fit over its own window."""
    ax = new_axes(ax)
    bins, curves = result.tables["bins"], result.tables["curves"]
    ax.scatter(bins["x"], bins["y"], s=16, color=GREY, linewidths=0, label="binned means")
    for side, label in (("left", "local fits"), ("right", None)):
        own = curves["side"] == side
        ax.plot(curves["x"][own], curves["estimate"][own], color=COLOURS[0], lw=2, label=label)
    ax.axvline(result.cutoff, color=COLOURS[1], linestyle="--", linewidth=1)
    ax.set(xlabel=result._names.get("x", ["x"])[0], ylabel=result._names.get("y", ["y"])[0])
    ax.set_title(
        f"effect {result.estimate:.4g}, {100 * result.level:g}% interval "
        f"{result.lower:.4g} to {result.upper:.4g}"
    )
    ax.legend(frameon=False)
    return ax


def plot_sensitivity(result: Discontinuity, ax: Axes | None) -> Axes:
    """The estimate and its interval at each multiple of the bandwidths."""
    if "sensitivity" not in result.tables:
        raise ValueError("there is nothing to draw: call rd() with sensitivity=True")
    ax = new_axes(ax)
    table = result.tables["sensitivity"]
    ax.vlines(table["multiple"], table["lower"], table["upper"], color=COLOURS[0], alpha=0.5)
    ax.plot(table["multiple"], table["estimate"], "o", color=COLOURS[0])
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="multiple of the bandwidth", ylabel="effect")
    return ax
