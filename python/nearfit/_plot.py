"""Pictures of results, with matplotlib."""

import itertools
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.dates import ConciseDateFormatter
from matplotlib.tri import Triangulation
from numpy.typing import NDArray

from nearfit._axis import DAY
from nearfit._call import Request, Table
from nearfit._core import DataError
from nearfit._result import Result, Status
from nearfit._times import fractional_year

if TYPE_CHECKING:
    from nearfit._fit import Curve

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
GREY = "#707070"
DENSITY_SHADES = LinearSegmentedColormap.from_list("density", ["#e8e8e8", "#505050"])

MOST_POINTS = 5000  # more are drawn as a density
DENSITY_CELLS = (240, 160)
MOST_VERTICES = 20_000  # far more than a figure has pixels across
MOST_IN_LEGEND = 8

# The columns' prefix, the name and the opacity of each interval, widest first.
INTERVALS = [("pred_", "prediction", 0.10), ("band_", "band", 0.14), ("", "confidence", 0.25)]
LIMITS = ("lower", "upper")


def new_axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    return ax or plt.subplots(layout="constrained")[1]


def plot_fit(fit: "Curve", request: Request | None, ax: Axes | None) -> Axes:
    """The rows are drawn too if `request` is given."""
    predictors = fit.x.size // len(fit.x)
    if predictors == 1:
        return _plot_curves(fit, request, new_axes(ax))
    if predictors == 2 and fit.estimate.size == len(fit.x) and "groups" not in fit.tables:
        return _plot_surface(fit, request, new_axes(ax))
    raise ValueError("plot() draws curves of one predictor, or one surface of two")


def plot_criterion(choice: Result, ax: Axes | None) -> Axes:
    """Each candidate's score; or, where the bandwidth varies with x, its profile."""
    if "profile" in choice.tables:
        return _plot_profiles(choice, new_axes(ax))
    if not len(choice.tables["criterion"]["score"]):
        raise ValueError(f"the method {choice.method} has no criterion to plot")
    ax = new_axes(ax)
    chosen = by_group(choice.tables.get("groups", {"value": np.array([choice.value])}))
    for colour, (group, table) in zip(
        itertools.cycle(COLOURS), by_group(choice.tables["criterion"]).items()
    ):
        name, candidates = on_axis(*next(iter(table.items())))
        value = on_axis(name, chosen[group]["value"])[1][0]
        order = np.argsort(candidates)
        ax.plot(candidates[order], table["score"][order], ".-", color=colour)
        label = f"{group or 'chosen'}: {value:.4g}"
        ax.axvline(value, color=colour if group else COLOURS[1], linestyle="--", label=label)
    ax.set(xscale="log", xlabel=name, ylabel=choice.method)
    if len(chosen) <= MOST_IN_LEGEND:
        ax.legend(frameon=False)
    return ax


def _plot_profiles(choice: Result, ax: Axes) -> Axes:
    profiles = by_group(choice.tables["profile"])
    for colour, (group, profile) in zip(itertools.cycle(COLOURS), profiles.items()):
        name, bandwidths = on_axis("bandwidth", profile["bandwidth"])
        x_label, x = on_axis(choice._names.get("x", ["x"])[0], profile["x"])
        ax.plot(x, bandwidths, color=colour, label=group)
    ax.set(xlabel=x_label, ylabel=name, ylim=(0, None))
    _shorten_dates(ax, profile["x"])
    if 1 < len(profiles) <= MOST_IN_LEGEND:
        ax.legend(frameon=False)
    return ax


def on_axis(name: str, values: Any) -> tuple[str, Any]:
    """matplotlib has no axis for durations, nor for cftime's dates, which it gets as years."""
    if values.dtype.kind == "O":
        return name, np.vectorize(fractional_year, otypes=[float])(values)
    return (f"{name} (days)", values / DAY) if values.dtype.kind == "m" else (name, values)


def _shorten_dates(ax: Axes, x: NDArray[Any]) -> None:
    if x.dtype.kind == "M":
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))


def _keep_curves_readable(ax: Axes, table: dict[str, Any], shown: list[float]) -> None:
    """Where data are thin an interval can be vast, and is let run off the figure."""
    limits = [table[name][np.isfinite(table[name])] for name in table if name.endswith(LIMITS)]
    usual = [np.median(limit) for limit in limits if limit.size]
    values = np.array([*table["estimate"].ravel(), *usual, *shown])
    values = values[np.isfinite(values)]
    if values.size and (room := np.ptp(values) / 2):
        bottom, top = ax.get_ylim()
        ax.set_ylim(max(bottom, values.min() - room), min(top, values.max() + room))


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


def _along_x(table: Table) -> Table:
    """In ascending order of x, thinned to what a figure can show, with every column a matrix."""
    x = on_axis("", table["x"].ravel())[1]
    order = np.argsort(x, kind="stable")[: np.count_nonzero(x == x)]
    order = np.append(order[:-1][:: 1 + len(order) // MOST_VERTICES], order[-1:])
    return {name: values.reshape(len(x), -1)[order] for name, values in (table | {"x": x}).items()}


def _plot_curves(fit: "Curve", request: Request | None, ax: Axes) -> Axes:
    if request and not fit.facts.get("deriv"):
        if "bins" in fit.tables:
            _draw_bins(ax, fit.tables["bins"])
        elif not request.columns.keys() & {"covariates", "absorb"}:
            groups = list(by_group(fit._main()))
            _draw_rows(ax, request, groups, fit.estimate.size // len(fit.x))
    draw_curves(fit, fit._main(), ax)
    return ax


def _draw_bins(ax: Axes, bins: Table) -> None:
    """Rows that are not adjusted for the controls would not lie around the curve."""
    for colour, (group, table) in zip(itertools.cycle(COLOURS), by_group(bins).items()):
        style: dict[str, Any] = (
            {"color": GREY, "label": "adjusted means"} if group is None else {"color": colour}
        )
        ax.scatter(on_axis("", table["x"])[1], table["y"], s=16, linewidths=0, **style)


def draw_curves(result: Result, table: Table, ax: Axes, unnamed: str = "fit") -> None:
    """Of a table with x, estimate and any limits, for each group and each response."""
    tables = {group: _along_x(part) for group, part in by_group(table).items()}
    width = table["estimate"].size // len(table["x"])
    shown = list(ax.dataLim.intervaly)
    parts = [None] if width == 1 else result._part_names("estimate", width)
    curves = list(itertools.product(tables, enumerate(parts)))
    for number, (group, (i, part)) in enumerate(curves):
        columns = {key: values[:, i % values.shape[1]] for key, values in tables[group].items()}
        name = ": ".join(name for name in (group, part) if name is not None) or unnamed
        _draw_curve(ax, columns, name, COLOURS[number % len(COLOURS)], result.facts, number == 0)
    x_label = on_axis(result._names.get("x", ["x"])[0], table["x"][:1])[0]
    ax.set(xlabel=x_label, ylabel=_response_label(result))
    _keep_curves_readable(ax, table, shown)
    _shorten_dates(ax, table["x"])
    if len(curves) <= MOST_IN_LEGEND:
        ax.legend(frameon=False)


def _draw_curve(
    ax: Axes, table: dict[str, Any], name: str, colour: str, facts: dict[str, Any], first: bool
) -> None:
    x, estimate = table["x"], table["estimate"]
    level = f"{100 * facts['level']:g}% " if "level" in facts else ""
    ax.plot(x, estimate, color=colour, linewidth=1.8, label=name, zorder=3)
    for prefix, kind, opacity in INTERVALS:
        if f"{prefix}lower" in table:
            limits = table[f"{prefix}lower"], table[f"{prefix}upper"]
            label = level + kind if first else None
            ax.fill_between(x, *limits, color=colour, alpha=opacity, linewidth=0, label=label)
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
            label=flags if first else None,
        )


def _draw_rows(ax: Axes, request: Request, groups: list[str | None], curves: int) -> None:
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

    if y.size <= MOST_POINTS:
        rows = {"x": x, "y": y}
        if request.groups:
            rows["group"] = request.groups.restore(columns["by"])
        parts = by_group(rows)
        for (number, group), i in itertools.product(enumerate(groups), range(y.shape[1])):
            own_x, own_y = parts[group]["x"], parts[group]["y"][:, i]
            alone = y.shape[1] == len(groups) == 1
            colour = GREY if alone else COLOURS[(number * curves + i) % len(COLOURS)]
            kept = np.isfinite(own_x + own_y)
            ax.scatter(shown(own_x[kept]), own_y[kept], s=9, color=colour, alpha=0.4, linewidths=0)
    elif y.shape[1] == 1:
        kept = np.isfinite(x + y[:, 0])
        counts, across, up = np.histogram2d(x[kept], y[kept, 0], DENSITY_CELLS)
        ax.pcolormesh(
            shown(across), up, counts.T, norm=LogNorm(), cmap=DENSITY_SHADES, rasterized=True
        )


def _response_label(fit: Result) -> str:
    names = fit._names.get("y", [])
    name = names[0] if len(names) == 1 else "y"
    deriv = int(fit.facts.get("deriv", 0))
    return f"derivative {deriv} of {name}" if deriv else name


def _triangles(targets: NDArray[Any]) -> Triangulation:
    """Found on the unit square, so that the predictors' units do not make slivers."""
    unit = (targets - targets.min(axis=0)) / np.ptp(targets, axis=0)
    return Triangulation(targets[:, 0], targets[:, 1], Triangulation(*unit.T).triangles)


def _plot_surface(fit: "Curve", request: Request | None, ax: Axes) -> Axes:
    placed = np.isfinite(fit.x).all(axis=1)
    targets, estimate = fit.x[placed], fit.estimate.ravel()[placed]
    status = fit.status.ravel()[placed]
    blank = np.isnan(estimate) | (status & Status.DISTANT != 0)
    if blank.all():
        raise DataError("there is nothing to plot: every target is empty or far from the rows")
    flagged = ~blank & (status & ~int(Status.WIDENED | Status.EXTRAPOLATED) != 0)
    mesh = _triangles(targets)
    mesh.set_mask(blank[mesh.triangles].any(axis=1))
    # Wild values must not use up the colours.
    trusted = estimate[~blank if flagged[~blank].all() else ~blank & ~flagged]
    levels = plt.MaxNLocator(12).tick_values(np.nanmin(trusted), np.nanmax(trusted))
    filled = ax.tricontourf(mesh, estimate, levels=levels, cmap="viridis", extend="both")
    ax.tricontour(mesh, estimate, levels=levels, colors="white", linewidths=0.4, linestyles="-")
    ax.figure.colorbar(filled, ax=ax, label=_response_label(fit))
    if flagged.any():
        ax.tricontourf(mesh, 1.0 * flagged, levels=[0.5, 2], colors="white", alpha=0.6)
        ax.set_title("paler where flagged", loc="right", fontsize="small")
    if request and len(request.columns["x"]) <= MOST_POINTS:
        rows = request.columns["x"]
        ax.scatter(rows[:, 0], rows[:, 1], s=4, color="black", alpha=0.5, linewidths=0)
    across, up = fit._part_names("x", 2)
    ax.set(xlabel=across, ylabel=up)
    return ax
