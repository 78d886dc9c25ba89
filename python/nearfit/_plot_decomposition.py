"""The stacked picture of a decomposition, with matplotlib."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nearfit._canvas import GREY, Canvas, subplots
from nearfit._decompose import Decomposition
from nearfit._plot import along_x, by_group, on_axis

PANEL_INCHES = 1.5


def plot_decomposition(
    parts: Decomposition, given: Iterable[Axes] | None, style: dict[str, Any]
) -> Figure:
    """The data, the trend with its interval, each season, and the remainder."""
    count = parts.seasonal.size // len(parts.x)
    periods = parts._part_names("seasonal", count) if count > 1 else [""]
    labels = [parts._names.get("y", ["y"])[0], "trend"]
    labels += [f"seasonal {period}".strip() for period in periods] + ["remainder"]
    size = (8, 1 + PANEL_INCHES * len(labels))
    axes = subplots(len(labels), sharex=True, figsize=size) if given is None else given
    panels = [Canvas(ax, style) for ax in np.ravel(axes)]  # type: ignore[arg-type]
    if len(panels) != len(labels):
        raise ValueError(f"ax must hold {len(labels)} axes, for {', '.join(labels)}")
    observed, trend, *seasons, remainder = (panel.ax for panel in panels)
    top, series = panels[0], by_group(parts.tables["rows"])
    for look, (group, table) in zip(top.looks(list(series)), series.items(), strict=True):
        rows = along_x(table)
        x, plain = rows["x"].ravel(), GREY if top.alone and group is None else look.colour
        observed.plot(x, rows["y"], ".-", color=plain, lw=0.6, markersize=1.5, label=look.label)
        look.draw(trend, x, rows["trend"], linewidth=1.8)
        if "trend_lower" in rows:
            limits = rows["trend_lower"].ravel(), rows["trend_upper"].ravel()
            trend.fill_between(x, *limits, **look.faded(0.25))
        for ax, values in zip(seasons, rows["seasonal"].T, strict=True):
            look.draw(ax, x, values, linewidth=0.8)
        remainder.plot(x, rows["remainder"], ".", color=plain, markersize=2)
    remainder.axhline(int(parts.form == "multiplicative"), color="black", linewidth=0.6)
    for panel, label in zip(panels, labels, strict=True):
        panel.name_axes(y=label)
        panel.shorten_dates(parts.x)
    panels[-1].name_axes(x=on_axis(parts._predictors(1)[0], parts.x[:1])[0])
    top.legend(len(series))
    return observed.figure  # type: ignore[return-value]
