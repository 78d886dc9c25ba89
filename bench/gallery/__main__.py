"""Draws the default fit beside mgcv's gam on real data sets, and compares their held-out errors.

python -m bench.gallery    # the pictures are build/gallery/page-*.png
"""

import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import nearfit

FOLDER = Path("build/gallery")
SCRIPT = Path(__file__).with_name("export.R")
ROWS, COLUMNS = 3, 4
Floats = NDArray[np.float64]


@dataclass
class DataSet:
    name: str
    kind: str
    x: Floats
    y: Floats
    fold: Floats
    peer_held_out: Floats
    peer: Floats  # the targets, the estimate and its limits

    @property
    def options(self) -> dict[str, Any]:
        if self.kind in ("binomial", "poisson"):
            return {"family": self.kind}
        return {"quantile": float(self.kind)} if self.kind[0] == "0" else {}

    def loss(self, predicted: Floats) -> float:
        """The check loss for a quantile, and else the squared error."""
        error = (self.y - predicted)[self.fold > 0]
        if "quantile" in self.options:
            return float(np.mean(error * (self.options["quantile"] - (error < 0))))
        return float(np.mean(error**2))


def read_sets() -> list[DataSet]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    names = sorted(FOLDER.glob("*.name"))
    if not names or names[0].stat().st_mtime < SCRIPT.stat().st_mtime:
        subprocess.run(["Rscript", SCRIPT, FOLDER], check=True)
    sets = []
    for path in sorted(FOLDER.glob("*.name")):
        name, kind = path.read_text().splitlines()
        rows, peer = (
            np.loadtxt(path.with_suffix(suffix), delimiter=",", skiprows=1).T
            for suffix in (".rows", ".curve")
        )
        sets.append(DataSet(name, kind, rows[0], rows[1], rows[2], rows[3], peer))
    return sets


def held_out_ratio(data: DataSet) -> float:
    predicted = np.full(len(data.y), np.nan)
    for fold in np.unique(data.fold[data.fold > 0]):
        out = data.fold == fold
        fit = nearfit.fit(data.x[~out], data.y[~out], at=data.x[out], **data.options)
        predicted[out] = fit.estimate
    return data.loss(predicted) / data.loss(data.peer_held_out)


def draw(axes: Any, data: DataSet, ratio: float) -> nearfit.Fit:
    at, estimate, lower, upper = data.peer
    fit = nearfit.fit(data.x, data.y, grid=len(at), **data.options)
    step = 1 + len(data.x) // 3000
    axes.plot(data.x[::step], data.y[::step], ".", color="0.6", markersize=2)
    axes.plot(at, estimate, color="C1", linewidth=1)
    axes.plot(at, lower, at, upper, color="C1", linewidth=0.6, linestyle="--")
    axes.fill_between(fit.x, fit.lower, fit.upper, color="C0", alpha=0.3, linewidth=0)
    axes.plot(fit.x, fit.estimate, color="C0", linewidth=1.3)
    margin = 0.2 * np.ptp(data.y)
    axes.set_ylim(data.y.min() - margin, data.y.max() + margin)
    axes.set_title(f"{data.name} ({data.kind}, {fit.variance}): {ratio:.2f}", fontsize=9)
    return fit


def main() -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    sets = read_sets()
    ratios = np.array([held_out_ratio(data) for data in sets])
    widths = []
    for page, first in enumerate(range(0, len(sets), ROWS * COLUMNS), start=1):
        figure, grid = plt.subplots(ROWS, COLUMNS, figsize=(18, 11), layout="constrained")
        figure.suptitle("nearfit in blue, its peer in orange, and the ratio of held-out errors")
        for axes, data, ratio in zip(grid.flat, sets[first:], ratios[first:], strict=False):
            fit = draw(axes, data, ratio)
            widths.append(np.median((fit.upper - fit.lower) / (data.peer[3] - data.peer[2])))
        for axes in grid.flat[len(sets) - first :]:
            axes.set_visible(False)
        figure.savefig(FOLDER / f"page-{page}.png", dpi=90)
        plt.close(figure)
    kinds = np.array(["quantile" if data.kind[0] == "0" else data.kind for data in sets])
    print("kind       sets  held-out error: geometric mean, median, worst   median width")
    for kind in [*dict.fromkeys(kinds), "all"]:
        chosen = (kinds == kind) | (kind == "all")
        own = ratios[chosen]
        print(
            f"{kind:10} {len(own):4} {np.exp(np.log(own).mean()):31.3f} {np.median(own):7.3f}"
            f" {own.max():6.2f} {np.median(np.array(widths)[chosen]):14.2f}"
        )


main()
