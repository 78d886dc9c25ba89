"""Pictures of a contrast and of a curve's shape, with matplotlib."""

import itertools

import numpy as np
from matplotlib.axes import Axes

from nearfit._contrast import Contrast
from nearfit._plot import COLOURS, GREY, MOST_IN_LEGEND, by_group, draw_curves, new_axes, on_axis
from nearfit._result import as_text
from nearfit._shape import Shape


def plot_contrast(result: Contrast, ax: Axes | None) -> Axes:
    """A ratio gets a logarithmic axis."""
    ax = new_axes(ax)
    is_ratio = result.measure != "difference"
    ax.axhline(float(is_ratio), color=GREY, linewidth=0.8)
    draw_curves(result, result.tables["contrast"], ax)
    if "reference" in result.facts:
        against = as_text(result.facts["reference"])
    else:
        against = ", ".join(map(str, np.ravel(result.facts["baseline"])))
    response = result._names.get("y", ["y"])[0]
    ax.set_ylabel(f"{response}: {result.measure.replace('_', ' ')} against {against}")
    if is_ratio:
        ax.set_yscale("log")
        ax.autoscale(axis="y")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter("{x:g}" if np.divide(*ax.get_ylim()) > 0.1 else "")
    if "p_value" in result.facts:
        ax.set_title(f"no difference: p = {result.p_value:.2g}", loc="right", fontsize="small")
    return ax


def plot_shape(result: Shape, ax: Axes | None) -> Axes:
    """A bar through the top of each curve spans the interval for its peak."""
    if "curve" not in result.tables:
        raise ValueError("plot() draws the shape of one response")
    ax = new_axes(ax)
    draw_curves(result, result.tables["curve"], ax)
    curves, shapes = by_group(result.tables["curve"]), by_group(result.tables["shape"])
    for colour, (group, row) in zip(itertools.cycle(COLOURS), shapes.items()):
        x = [on_axis("", row[name])[1][0] for name in ("peak_lower", "peak", "peak_upper")]
        top = [np.nanmax(curves[group]["estimate"])] * 3
        colour = COLOURS[1] if group is None else colour
        ax.plot(
            x, top, "o-", markevery=[1], color=colour, label=None if group else "peak", zorder=4
        )
    if len(shapes) == 1:
        title = f"{result.null}: p = {np.ravel(result.p_value)[0]:.2g}"
        ax.set_title(title, loc="right", fontsize="small")
    if len(shapes) <= MOST_IN_LEGEND:
        ax.legend(frameon=False)
    return ax
