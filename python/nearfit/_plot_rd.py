"""Pictures of a discontinuity, with matplotlib."""

import itertools
from typing import Any

from matplotlib.axes import Axes

from nearfit._plot import COLOURS, GREY, MOST_IN_LEGEND, by_group, new_axes
from nearfit._rd import Discontinuity


def plot_discontinuity(result: Discontinuity, ax: Axes | None) -> Axes:
    """Binned means over all the data, and each local fit over its own window."""
    ax = new_axes(ax)
    effects, bins, curves = (by_group(result.tables[name]) for name in ("effect", "bins", "curves"))
    for colour, (group, effect) in zip(itertools.cycle(COLOURS), effects.items()):
        summary = (
            f"effect {effect['estimate'][0]:.4g}, {100 * result.level:g}% interval "
            f"{effect['lower'][0]:.4g} to {effect['upper'][0]:.4g}"
        )
        means, fits = bins[group], curves[group]
        style: dict[str, Any] = (
            {"color": GREY, "label": "binned means"}
            if group is None
            else {"color": colour, "alpha": 0.6}
        )
        ax.scatter(means["x"], means["y"], s=16, linewidths=0, **style)
        for side, label in (
            ("left", "local fits" if group is None else f"{group}: {summary}"),
            ("right", None),
        ):
            own = fits["side"] == side
            ax.plot(fits["x"][own], fits["estimate"][own], color=colour, lw=2, label=label)
        if group is None:
            ax.set_title(summary)
    ax.axvline(result.cutoff, color=COLOURS[1], linestyle="--", linewidth=1)
    ax.set(xlabel=result._names.get("x", ["x"])[0], ylabel=result._names.get("y", ["y"])[0])
    if len(effects) <= MOST_IN_LEGEND:
        ax.legend(frameon=False)
    return ax


def plot_sensitivity(result: Discontinuity, ax: Axes | None) -> Axes:
    """The estimate and its interval at each multiple of the bandwidths."""
    if "sensitivity" not in result.tables:
        raise ValueError("there is nothing to draw: call rd() with sensitivity=True")
    ax = new_axes(ax)
    tables = by_group(result.tables["sensitivity"])
    for colour, (group, table) in zip(itertools.cycle(COLOURS), tables.items()):
        ax.vlines(table["multiple"], table["lower"], table["upper"], color=colour, alpha=0.5)
        ax.plot(table["multiple"], table["estimate"], "o", color=colour, label=group)
    if 1 < len(tables) <= MOST_IN_LEGEND:
        ax.legend(frameon=False)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="multiple of the bandwidth", ylabel="effect")
    return ax
