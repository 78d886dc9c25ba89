"""The stacked picture of a decomposition, with matplotlib."""

import itertools

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from nearfit._decompose import Decomposition
from nearfit._plot import (
    COLOURS,
    GREY,
    MOST_IN_LEGEND,
    _along_x,
    _shorten_dates,
    by_group,
    on_axis,
)

PANEL_INCHES = 1.5


def plot_decomposition(parts: Decomposition) -> Figure:
    """The data, the trend with its interval, each season, and the remainder."""
    count = parts.seasonal.size // len(parts.x)
    periods = parts._part_names("seasonal", count) if count > 1 else [""]
    labels = [parts._names.get("y", ["y"])[0], "trend"]
    labels += [f"seasonal {period}".strip() for period in periods] + ["remainder"]
    size = (8, 1 + PANEL_INCHES * len(labels))
    figure: Figure
    figure, axes = plt.subplots(len(labels), sharex=True, layout="constrained", figsize=size)
    observed, trend, *seasons, remainder = axes
    series = by_group(parts.tables["rows"])
    for colour, (group, table) in zip(itertools.cycle(COLOURS), series.items()):
        rows = _along_x(table)
        x, plain = rows["x"].ravel(), colour if group else GREY
        observed.plot(x, rows["y"], ".-", color=plain, linewidth=0.6, markersize=1.5, label=group)
        trend.plot(x, rows["trend"], color=colour, linewidth=1.8)
        if "trend_lower" in rows:
            limits = rows["trend_lower"].ravel(), rows["trend_upper"].ravel()
            trend.fill_between(x, *limits, color=colour, alpha=0.25, linewidth=0)
        for ax, values in zip(seasons, rows["seasonal"].T, strict=True):
            ax.plot(x, values, color=colour, linewidth=0.8)
        remainder.plot(x, rows["remainder"], ".", color=plain, markersize=2)
    remainder.axhline(int(parts.form == "multiplicative"), color="black", linewidth=0.6)
    for ax, label in zip(axes, labels, strict=True):
        ax.set_ylabel(label)
    remainder.set_xlabel(on_axis(parts._names.get("x", ["x"])[0], parts.x[:1])[0])
    _shorten_dates(remainder, parts.x)
    if 1 < len(series) <= MOST_IN_LEGEND:
        observed.legend(frameon=False)
    return figure
