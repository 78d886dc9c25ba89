"""The contour map of a surface, with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation
from numpy.typing import NDArray

from nearfit._call import Request
from nearfit._canvas import Canvas
from nearfit._core import DataError
from nearfit._fit import Curve
from nearfit._plot import MOST_POINTS, response_label
from nearfit._result import Status

BACK = 0.5  # the zorder of the map, which must not hide what is on the axes


def _triangles(targets: NDArray[Any]) -> Triangulation:
    """Found on the unit square, so that the predictors' units do not make slivers."""
    unit = (targets - targets.min(axis=0)) / np.ptp(targets, axis=0)
    return Triangulation(targets[:, 0], targets[:, 1], Triangulation(*unit.T).triangles)


def plot_surface(
    fit: Curve, request: Request | None, ax: Axes | None, style: dict[str, Any]
) -> Axes:
    """`color` is that of the contour lines, and `label` and `legend` are about the colour bar."""
    if fit.x.shape[1] > 2 or fit.estimate.size > len(fit.x) or "groups" in fit.tables:
        raise ValueError("plot() draws curves of one predictor, or one surface of two")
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
    canvas = Canvas(ax, {"legend": style.pop("legend", True)})
    ax, colour = canvas.ax, style.pop("color", "white")
    label = style.pop("label", response_label(fit))
    least, most = style.pop("vmin", None), style.pop("vmax", None)
    ends = (
        np.nanmin(trusted) if least is None else least,
        np.nanmax(trusted) if most is None else most,
    )
    usual = {"levels": MaxNLocator(12).tick_values(*ends), "extend": "both", "zorder": BACK}
    filled = ax.tricontourf(mesh, estimate, **usual | style)
    lines: dict[str, Any] = {"linewidths": 0.4, "linestyles": "-", "zorder": filled.get_zorder()}
    ax.tricontour(mesh, estimate, levels=filled.levels, colors=[colour], **lines)
    if canvas.keyed:
        ax.figure.colorbar(filled, ax=ax, label=label)
    if flagged.any():
        veil: dict[str, Any] = {"colors": "white", "alpha": 0.6, "zorder": filled.get_zorder()}
        ax.tricontourf(mesh, 1.0 * flagged, levels=[0.5, 2], **veil)
        canvas.note("paler where flagged")
    if request and len(request.columns["x"]) <= MOST_POINTS:
        rows = request.columns["x"]
        ax.scatter(rows[:, 0], rows[:, 1], s=4, color="black", alpha=0.5, linewidths=0)
    canvas.name_axes(*fit._predictors(2))
    return ax
