"""Pictures of a contrast and of a curve's shape, with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from nearfit._canvas import COLOURS, GREY, Canvas
from nearfit._contrast import Contrast
from nearfit._display import as_text
from nearfit._plot import by_group, curves_of, draw_curves, on_axis, response_label
from nearfit._shape import Shape


def plot_contrast(result: Contrast, ax: Axes | None, style: dict[str, Any]) -> Axes:
    """A ratio gets a logarithmic axis, unless other things are drawn there."""
    canvas, table = Canvas(ax, style), result.tables["contrast"]
    ax = canvas.ax
    is_ratio = result.measure != "difference"
    ax.axhline(float(is_ratio), color=GREY, linewidth=0.8)
    if "reference" in result.facts:
        against = as_text(result.facts["reference"])
    else:
        against = ", ".join(map(str, np.ravel(result.facts["baseline"])))
    response = result._names.get("y", ["y"])[0]
    label = f"{response}: {result.measure.replace('_', ' ')} against {against}"
    draw_curves(result, table, curves_of(result, table, canvas), canvas, label)
    if is_ratio and canvas.was_empty:
        ax.set_yscale("log")  # which has room for the whole band
        band = np.r_[table["band_lower"], table["band_upper"]]
        ax.update_datalim(np.c_[band, band][band > 0], updatex=False)
        ax.autoscale_view()
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter("{x:g}" if np.divide(*ax.get_ylim()) > 0.1 else "")
    if "p_value" in result.facts:
        canvas.note(f"no difference: p = {result.p_value:.2g}")
    return ax


def plot_shape(result: Shape, ax: Axes | None, style: dict[str, Any]) -> Axes:
    """A bar through the top of each curve spans the interval for its peak."""
    if "curve" not in result.tables:
        raise ValueError("plot() draws the shape of one response")
    canvas = Canvas(ax, style)
    curves = curves_of(result, result.tables["curve"], canvas)
    draw_curves(result, result.tables["curve"], curves, canvas, response_label(result))
    shapes = by_group(result.tables["shape"])
    for (group, _), (curve, look) in curves.items():
        ends = ("peak_lower", "peak", "peak_upper")
        x = [on_axis("", shapes[group][name])[1][0] for name in ends]
        top = [np.nanmax(curve["estimate"])] * 3
        colour = COLOURS[1] if canvas.alone and group is None else look.colour
        label = canvas.once("peak") if group is None else None
        canvas.ax.plot(x, top, "o-", markevery=[1], color=colour, label=label, zorder=4)
    if len(shapes) == 1:
        canvas.note(f"{result.null}: p = {np.ravel(result.p_value)[0]:.2g}")
    canvas.legend(len(shapes))
    return canvas.ax
