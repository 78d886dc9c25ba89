"""Pictures of curves, with matplotlib."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba
from numpy.typing import NDArray

from nearfit._axis import DAY
from nearfit._call import Request, Table
from nearfit._canvas import COLOURS, GREY, Canvas, Look
from nearfit._fit import MOST_VERTICES, Curve
from nearfit._result import Result, Status
from nearfit._times import fractional_year

DARK_GREY = "#505050"
MOST_POINTS = 5000  # more are drawn as a density
ROOM = 0.4  # for intervals, on each side, as a share of the height of all else
DENSITY_CELLS = (240, 160)

# The columns' prefix, the name and the opacity of each interval, widest first.
INTERVALS = [("pred_", "prediction", 0.10), ("band_", "band", 0.14), ("", "confidence", 0.25)]
LIMITS = ("lower", "upper")

Key = tuple[str | None, int]  # a curve's group, and its column of the estimates
Curves = dict[Key, tuple[Table, Look]]


def plot_curves(fit: Curve, request: Request | None, canvas: Canvas) -> Axes:
    """The rows are drawn too if `request` is given."""
    curves = curves_of(fit, fit._main(), canvas)
    if request and not fit.facts.get("deriv"):
        looks = {key: look for key, (_, look) in curves.items()}
        if "bins" in fit.tables:
            _draw_bins(canvas, fit.tables["bins"], looks)
        elif not request.columns.keys() & {"covariates", "absorb"}:
            _draw_rows(canvas, request, looks)
    draw_curves(fit, fit._main(), curves, canvas, response_label(fit))
    return canvas.ax


def plot_criterion(choice: Result, ax: Axes | None, style: dict[str, Any]) -> Axes:
    """Each candidate's score; or, where the bandwidth varies with x, its profile."""
    if "profile" in choice.tables:
        return _plot_profiles(choice, Canvas(ax, style))
    if not len(choice.tables["criterion"]["score"]):
        raise ValueError(f"the method {choice.method} has no criterion to plot")
    canvas = Canvas(ax, style)
    chosen = by_group(choice.tables.get("groups", {"value": np.array([choice.value])}))
    criteria = by_group(choice.tables["criterion"])
    looks = canvas.looks(list(criteria), "chosen")
    for look, (group, table) in zip(looks, criteria.items(), strict=True):
        name, candidates = on_axis(*next(iter(table.items())))
        value = on_axis(name, chosen[group]["value"])[1][0]
        order = np.argsort(candidates)
        look.draw(canvas.ax, candidates[order], table["score"][order], marker=".", label=None)
        colour = COLOURS[1] if canvas.alone and group is None else look.colour
        canvas.ax.axvline(value, color=colour, linestyle="--", label=f"{look.label}: {value:.4g}")
    if canvas.was_empty:
        canvas.ax.set_xscale("log")
    canvas.name_axes(name, choice.method)
    canvas.legend(len(looks))
    return canvas.ax


def _plot_profiles(choice: Result, canvas: Canvas) -> Axes:
    profiles = by_group(choice.tables["profile"])
    for look, profile in zip(canvas.looks(list(profiles)), profiles.values(), strict=True):
        name, bandwidths = on_axis("bandwidth", profile["bandwidth"])
        x_label, x = on_axis(choice._predictors(1)[0], profile["x"])
        look.draw(canvas.ax, x, bandwidths)
    canvas.name_axes(x_label, name)
    canvas.stand_on_zero()
    canvas.shorten_dates(profile["x"])
    canvas.legend(len(profiles))
    return canvas.ax


def on_axis(name: str, values: Any) -> tuple[str, Any]:
    """matplotlib has no axis for durations, nor for cftime's dates, which it gets as years."""
    if values.dtype.kind == "O":
        return name, np.vectorize(fractional_year, otypes=[float])(values)
    return (f"{name} (days)", values / DAY) if values.dtype.kind == "m" else (name, values)


def _keep_curves_readable(ax: Axes, table: dict[str, Any], shown: list[float]) -> None:
    """Where data are thin an interval can be vast, and is let run off the figure."""
    limits = [table[name][np.isfinite(table[name])] for name in table if name.endswith(LIMITS)]
    usual = [np.median(limit) for limit in limits if limit.size]
    values = np.array([*table["estimate"].ravel(), *usual, *shown])
    values = values[np.isfinite(values)]
    if values.size and (room := ROOM * np.ptp(values)):
        bottom, top = ax.dataLim.intervaly
        ax.dataLim.intervaly = max(bottom, values.min() - room), min(top, values.max() + room)
        ax.autoscale_view()


def by_group(table: Table) -> dict[str | None, Table]:
    """The rows of each group by its name, in order of appearance. Without groups, all by None."""
    if "group" not in table:
        return {None: table}
    members: dict[Any, list[int]] = {}
    labels = table["group"].reshape(len(table["group"]), -1)
    for row, label in enumerate(map(tuple, labels)):
        if label[0] is not None and label[0] == label[0]:
            members.setdefault(label, []).append(row)
    return {
        ", ".join(map(str, label)): {k: v[rows] for k, v in table.items() if k != "group"}
        for label, rows in members.items()
    }


def along_x(table: Table) -> Table:
    """In ascending order of x, thinned to what a figure can show, with every column a matrix."""
    x = on_axis("", table["x"].ravel())[1]
    order = np.argsort(x, kind="stable")[: np.count_nonzero(x == x)]
    order = np.append(order[:-1][:: 1 + len(order) // MOST_VERTICES], order[-1:])
    return {name: values.reshape(len(x), -1)[order] for name, values in (table | {"x": x}).items()}


def curves_of(result: Result, table: Table, canvas: Canvas, unnamed: str = "fit") -> Curves:
    """Of a table with x, estimate and any limits, for each group and each response."""
    width = table["estimate"].size // len(table["x"])
    parts = [None] if width == 1 else result._part_names("estimate", width)
    tables, names = {}, []
    for group, rows in by_group(table).items():
        rows = along_x(rows)
        for i, part in enumerate(parts):
            tables[group, i] = {key: values[:, i % values.shape[1]] for key, values in rows.items()}
            names.append(": ".join(name for name in (group, part) if name is not None) or None)
    looks = canvas.looks(names, unnamed)
    return {key: (tables[key], look) for key, look in zip(tables, looks, strict=True)}


def draw_curves(result: Result, table: Table, curves: Curves, canvas: Canvas, of: str) -> None:
    """With their intervals and flags. `of` names the vertical axis."""
    shown = list(canvas.ax.dataLim.intervaly)
    for number, (columns, look) in enumerate(curves.values()):
        _draw_curve(canvas, columns, look, result.facts, number == 0)
    canvas.name_axes(on_axis(result._predictors(1)[0], table["x"][:1])[0], of)
    _keep_curves_readable(canvas.ax, table, shown)
    canvas.shorten_dates(table["x"])
    canvas.legend(len(curves))


def _draw_curve(
    canvas: Canvas, table: Table, look: Look, facts: dict[str, Any], first: bool
) -> None:
    ax, x = canvas.ax, table["x"]
    level = f"{100 * facts['level']:g}% " if "level" in facts else ""
    look.draw(ax, x, table["estimate"], linewidth=1.8, zorder=3)
    for prefix, kind, opacity in INTERVALS:
        if f"{prefix}lower" in table:
            limits = table[f"{prefix}lower"], table[f"{prefix}upper"]
            label = canvas.once(level + kind) if first else None
            ax.fill_between(x, *limits, label=label, **look.faded(opacity))
    flagged = table.get("status", np.zeros(1)) != 0
    if flagged.any():
        flags = Status(int(np.bitwise_or.reduce(table["status"]))).label.replace("+", ", ")
        # Along the bottom edge, since an empty window has no estimate to mark.
        ax.plot(
            x[flagged],
            np.full(flagged.sum(), 0.01),
            "|",
            color=COLOURS[1],
            transform=ax.get_xaxis_transform(),
            label=canvas.once(flags) if first else None,
        )


def _draw_bins(canvas: Canvas, bins: Table, looks: dict[Key, Look]) -> None:
    """Rows that are not adjusted for the controls would not lie around the curve."""
    for group, table in by_group(bins).items():
        colour = GREY if canvas.alone and group is None else looks[group, 0].colour
        label = canvas.once("adjusted means") if group is None else None
        x = on_axis("", table["x"])[1]
        canvas.ax.scatter(x, table["y"], s=16, linewidths=0, color=colour, label=label)


def _draw_rows(canvas: Canvas, request: Request, looks: dict[Key, Look]) -> None:
    """Each in the colour of its group's or its response's curve."""
    columns = request.columns
    x = columns["x"].ravel()
    if "period" in request.options:
        x = np.nanmin(x) + (x - np.nanmin(x)) % request.options["period"]
    y = columns["y"].reshape(len(x), -1)
    out_of = columns.get("trials", columns.get("exposure"))
    if out_of is not None:
        y = y / np.where(out_of > 0, out_of, np.nan)[:, None]
    if "weights" in columns:
        y = np.where(columns["weights"][:, None] > 0, y, np.nan)

    def shown(x: NDArray[Any]) -> Any:
        return on_axis("", request.axis.restore_positions(x))[1] if request.axis else x

    groups = list(dict.fromkeys(group for group, _ in looks))
    each = len(looks) // len(groups) // y.shape[1]  # curves for a response: its quantiles
    if y.size <= MOST_POINTS:
        rows = {"x": x, "y": y}
        if request.groups:
            rows["group"] = request.groups.restore(columns["by"])
        parts = by_group(rows)
        grey = y.shape[1] == len(groups) == 1 and (canvas.alone or each > 1)
        for group, i in itertools.product(groups, range(y.shape[1])):
            own_x, own_y = parts[group]["x"], parts[group]["y"][:, i]
            colour = GREY if grey else looks[group, i * each].colour
            kept = np.isfinite(own_x + own_y)
            own_x = shown(own_x[kept])
            canvas.ax.scatter(own_x, own_y[kept], s=9, color=colour, alpha=0.4, linewidths=0)
    elif y.shape[1] == 1:
        kept = np.isfinite(x + y[:, 0])
        counts, across, up = np.histogram2d(x[kept], y[kept, 0], DENSITY_CELLS)
        colour = DARK_GREY if canvas.alone or len(looks) > 1 else looks[groups[0], 0].colour
        # Translucent and at the back, so that it hides nothing.
        ends = [to_rgba(colour, 0.13), to_rgba(colour, 1 if canvas.alone else 0.6)]
        shades = LinearSegmentedColormap.from_list("density", ends)
        canvas.ax.pcolormesh(
            shown(across), up, counts.T, norm=LogNorm(), cmap=shades, rasterized=True, zorder=0.4
        )


def response_label(fit: Result) -> str:
    """What the estimates are of."""
    names = fit._names.get("y", [])
    name = names[0] if len(names) == 1 else "y"
    deriv = int(fit.facts.get("deriv", 0))
    return f"derivative {deriv} of {name}" if deriv else name
