"""Pictures of a discontinuity, with matplotlib."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import offset_copy
from numpy.typing import NDArray

from nearfit._call import Table
from nearfit._canvas import GREY, Canvas, Look, subplots
from nearfit._plot import by_group, on_axis
from nearfit._rd import Discontinuity

INK = "#222222"
OVERHANG = 1.08  # how much wider than its frame a title may be
SIDES = ("left", "right")
# Groups differ in these too, for print in grey.
MARKERS = "os^Dv<>P"
DASHES = ("-", "--", "-.", ":")

# The tables of effects: the column that varies, and its name on the axis.
VARIED = {
    "sensitivity": ("multiple", "multiple of the bandwidth"),
    "placebo": ("cutoff", "cutoff"),
    "donut": ("radius", "radius left out"),
}


class Series(NamedTuple):
    """A group, or all the rows, and its look."""

    look: Look
    marker: str
    dashes: str
    tables: dict[str, Table]


def plot_discontinuity(
    result: Discontinuity, ax: Axes | None, table: str | None, style: dict[str, Any]
) -> Axes:
    """The picture of one table, or by default the binned means and the fits."""
    if table not in (None, "stages", "density", *VARIED):
        raise ValueError(f"table must be stages, density, {', '.join(VARIED)} or None")
    if table and table not in result.tables:
        needed = "a treatment" if table == "stages" else f"{table}=True"
        raise ValueError(f"there is nothing to draw: call rd() with {needed}")
    if table == "density":
        return _plot_density(result, Canvas(ax, style))
    if table in VARIED:
        return _plot_effects(result, Canvas(ax, style), table)
    if table or ax or "treatment" not in result.tables["bins"]:
        return _plot_stage(result, Canvas(ax, style), table == "stages")
    width, height = plt.rcParams["figure.figsize"]
    above, below = subplots(2, sharex=True, figsize=(width, 1.5 * height), height_ratios=(3, 2))
    _plot_stage(result, Canvas(below, style), True, key=False)
    _plot_stage(result, Canvas(above, style), False).set_xlabel("")
    return above  # type: ignore[no-any-return]


def _series(result: Discontinuity, canvas: Canvas) -> list[Series]:
    """One that shares the axes is named, so that its numbers go in the legend, not the title."""
    parts = {name: by_group(table) for name, table in result.tables.items()}
    groups = list(parts["effect"])
    looks = canvas.looks(groups, None if canvas.was_empty else "another")
    marks = zip(looks, itertools.cycle(MARKERS), itertools.cycle(DASHES), groups, strict=False)
    return [
        Series(look, marker, dashes, {k: v[group] for k, v in parts.items() if group in v})
        for look, marker, dashes, group in marks
    ]


def _sides(table: Table) -> Iterator[Table]:
    """Each side's rows, with an x that matplotlib can place."""
    placed = table | {"x": on_axis("", table["x"])[1]}
    for side in SIDES:
        yield {name: values[table["side"] == side] for name, values in placed.items()}


def _width_in_points(ax: Axes) -> float:
    return 72 * ax.bbox.width / ax.figure.dpi


def _label_dates(canvas: Canvas, x: NDArray[Any]) -> None:
    ax = canvas.ax
    if x.dtype.kind == "M" and ax.xaxis.isDefault_majloc:
        most = max(5, int(_width_in_points(ax) / 45))
        ax.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=most))
    canvas.shorten_dates(x)


def _describe(result: Discontinuity, series: Series, first_stage: bool) -> str:
    table, row = (series.tables["stages"], 1) if first_stage else (series.tables["effect"], 0)
    estimate, lower, upper = (table[name][row] for name in ("estimate", "lower", "upper"))
    name = "first stage" if first_stage else "effect"
    if series.look.label is not None:
        return f"{name} {estimate:.3g} ({lower:.3g}, {upper:.3g})"
    return f"{name} {estimate:.4g}, {100 * result.level:g}% interval {lower:.4g} to {upper:.4g}"


def _limits(table: Table, prefix: str) -> list[NDArray[Any]]:
    """A result that was saved in format 1 has none."""
    return [table.get(prefix + end, np.full(len(table["x"]), np.nan)) for end in ("lower", "upper")]


def _draw_fits(ax: Axes, series: Series, curves: Table, prefix: str, label: str | None) -> None:
    usual = {"linestyle": series.dashes, "linewidth": 2, "solid_capstyle": "butt", "zorder": 4}
    for side, own_label in zip(_sides(curves), (label, None), strict=True):
        lower, upper = _limits(side, prefix)
        ax.fill_between(side["x"], lower, upper, zorder=2, **series.look.faded(0.25))
        estimate = side[prefix.rstrip("_") or "estimate"]
        series.look.draw(ax, side["x"], estimate, label=own_label, **usual)


def _draw_means(ax: Axes, series: Series, prefix: str) -> None:
    plotted = series.tables["bins"].get("plotted", series.tables["bins"]["count"]) > 0
    bins = {name: values[plotted] for name, values in series.tables["bins"].items()}
    x, alone = on_axis("", bins["x"])[1], series.look.label is None
    colour = GREY if alone else series.look.colour
    limits = _limits(bins, prefix)
    ax.vlines(x, *limits, color=colour, linewidth=0.6, alpha=0.6 if alone else 0.35, zorder=1)
    ax.scatter(
        x,
        bins[prefix.rstrip("_") or "y"],
        s=np.clip(3 * _width_in_points(ax) / len(x), 4, 20),
        marker=series.marker,
        color=INK if alone else colour,
        alpha=0.8,
        linewidths=0,
        label="binned means" if alone else None,
        zorder=3,
    )


def _plot_stage(result: Discontinuity, canvas: Canvas, first_stage: bool, key: bool = True) -> Axes:
    ax, prefix, title = canvas.ax, "treatment_" if first_stage else "", ""
    for series in _series(result, canvas):
        summary, curves = _describe(result, series, first_stage), series.tables["curves"]
        _draw_means(ax, series, prefix)
        if series.look.label is not None:
            _draw_fits(ax, series, curves, prefix, f"{series.look.label}: {summary}")
            continue
        _draw_fits(ax, series, curves, prefix, "local fits")
        window = on_axis("", curves["x"][[0, -1]])[1]
        ax.axvspan(*window, color=series.look.colour, alpha=0.08, lw=0, zorder=0, label="bandwidth")
        title = summary
        if "stages" in series.tables and not first_stage:
            title += f"\nfrom a reduced form of {series.tables['stages']['estimate'][0]:.4g}"
    name = "treatment" if first_stage else "y"
    canvas.name_axes(y=result._names.get(name, [name])[0])
    _mark_cutoff(result, canvas)
    return _head(result, canvas, title, key or not title)


def _plot_density(result: Discontinuity, canvas: Canvas) -> Axes:
    ax, title = canvas.ax, ""
    for series in _series(result, canvas):
        bins = series.tables["density_bins"]
        x = on_axis("", bins["x"])[1]
        x = x.astype("M8[us]") if x.dtype.kind == "M" else x
        width = (x[-1] - x[0]) / (len(x) - 1)
        facts = series.tables.get("groups", {})
        p_value = facts["density_p_value"][0] if facts else result.facts["density_p_value"]
        verdict = "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.2g}"
        verdict = "too little data" if np.isnan(p_value) else verdict
        if series.look.label is None:
            title, label = f"manipulation test: {verdict}", "fitted densities"
            ax.bar(x, bins["estimate"], width, color="#d9d9d9", ec="w", lw=0.5, label="histogram")
        else:
            label = f"{series.look.label}: {verdict}"
            edges, heights = np.append(x, x[-1] + width) - width / 2, bins["estimate"]
            ax.step(edges, [heights[0], *heights], color=series.look.colour, lw=0.7, alpha=0.6)
        _draw_fits(ax, series, series.tables["density_curves"], "", label)
    canvas.name_axes(y="density")
    canvas.stand_on_zero()
    _mark_cutoff(result, canvas)
    return _head(result, canvas, title)


def _plot_effects(result: Discontinuity, canvas: Canvas, name: str) -> Axes:
    ax, (column, label) = canvas.ax, VARIED[name]
    everyone = _series(result, canvas)
    for number, series in enumerate(everyone):
        table = series.tables[name]
        axis_label, x = on_axis(label, table[column])
        usual = {"marker": series.marker, "linestyle": "", "markersize": 5}
        (dots,) = series.look.draw(ax, x, table["estimate"], **usual)
        bars = ax.vlines(x, table["lower"], table["upper"], color=series.look.colour, linewidth=1.2)
        if len(everyone) > 1:  # side by side, in points
            shift = min(5, 20 / len(everyone)) * (number - (len(everyone) - 1) / 2)
            ax.autoscale_view()
            for marks in dots, bars:
                marks.set_transform(offset_copy(ax.transData, ax.figure, shift, units="points"))  # type: ignore[arg-type]
    ax.axhline(0, color=GREY, linewidth=0.8)
    estimated = "jump" if name == "placebo" else "effect"
    canvas.name_axes(axis_label, f"{estimated} and {100 * result.level:g}% interval")
    if name == "placebo":
        _mark_cutoff(result, canvas)
    return _head(result, canvas, "")


def _mark_cutoff(result: Discontinuity, canvas: Canvas) -> None:
    curves = result.tables["curves"]
    cutoff = curves["x"][curves["side"] == "right"][:1]
    label, place = on_axis(result._predictors(1)[0], cutoff)
    canvas.ax.axvline(place[0], color=INK, linestyle="--", linewidth=0.8, zorder=2)
    canvas.name_axes(x=label)
    _label_dates(canvas, cutoff)


def _head(result: Discontinuity, canvas: Canvas, title: str, key: bool = True) -> Axes:
    """The legend goes between the title and the frame, where it hides no data."""
    ax, usual = canvas.ax, FontProperties().get_size_in_points()
    in_a_row = bool(title)  # the entries hold no numbers
    title = "\n".join(filter(None, [ax.get_title(), title]))
    key = key and canvas.legend(
        len(result.tables["effect"]["estimate"]),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3 if in_a_row else 1,
        fontsize="small",
        borderaxespad=0,
        columnspacing=1,
        handlelength=1.2 if in_a_row else 2.5,
        handletextpad=0.4,
    )
    needed = max(
        text_to_path.get_text_width_height_descent(line, FontProperties(), ismath=False)[0]
        for line in title.split("\n")
    )
    size = usual / max(1, needed / (OVERHANG * _width_in_points(ax)))
    below = ax.get_legend().get_window_extent().height * 72 / ax.figure.dpi if key else 0  # type: ignore[union-attr]
    ax.set_title(title, fontsize=size, pad=below + 0.2 * usual if key else None)
    return ax
