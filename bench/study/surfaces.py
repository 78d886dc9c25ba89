"""The error, width and coverage of surfaces, beside mgcv's `gam` with `s(a, b)` and REML.

Run `python -m bench.study.surfaces [samples]`. The surfaces had no part in choosing any constant.
Targets are a grid from corner to corner, or new rows where the design is not a box.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nearfit

Floats = NDArray[np.float64]
Surface = Callable[[Floats, Floats], Floats]

SURFACES: dict[str, Surface] = {
    "tilt": lambda a, b: 1.3 * a - 0.4 * b,
    "bowl": lambda a, b: 2 * (a - 0.6) ** 2 + 3 * (b - 0.45) ** 2 - a * b,
    "growth": lambda a, b: np.log1p(6 * a * b + a),
    "dome": lambda a, b: 14 * a * (1 - a) * b * (1 - b),
    "hill": lambda a, b: 1.1 * np.exp(-7 * (a - 0.55) ** 2 - 11 * (b - 0.5) ** 2),
    "two peaks": lambda a, b: (
        1 / (1 + 30 * ((a - 0.3) ** 2 + (b - 0.7) ** 2))
        + 0.8 / (1 + 20 * ((a - 0.75) ** 2 + (b - 0.3) ** 2))
    ),
    "swell": lambda a, b: 0.6 * np.sin(4 * a + 5 * b),
    "ripple": lambda a, b: 0.5 * np.sin(8 * np.hypot(a - 0.9, b - 0.1)),
    "terrace": lambda a, b: np.arctan(9 * (a - 0.4)) / 2 + 0.4 * b**2,
    "furrows": lambda a, b: 0.5 * np.cos(11 * a) * (1 + 0.3 * b),
}
STEP = 1e-5  # of the differences that give the true gradient
NOISE = 0.25
CLUSTER_ROWS = 10


@dataclass
class Setting:
    name: str
    rows: int = 500
    axes: int = 2  # those after the second have no effect
    skewed: bool = False
    growing: bool = False  # the noise triples along the first axis
    options: dict[str, Any] | None = None  # the default is compared with gam


SETTINGS = [
    Setting("default", 100),
    Setting("default"),
    Setting("default", 3000),
    Setting("skewed design", skewed=True),
    Setting("growing noise", growing=True),
    Setting("an idle predictor", axes=3),
    Setting("two idle predictors", 1000, axes=4, options={}),
    Setting("span=0.75", options={"span": 0.75}),
    Setting("bandwidth=cv", options={"bandwidth": "cv"}),
    Setting("bias=corrected", options={"bias": "corrected"}),
    Setting("deriv=1", options={"deriv": 1}),
    Setting("robust=3, 5% outliers", options={"robust": 3}),
    Setting("clusters of 10", options={"cluster": np.arange(500) // CLUSTER_ROWS}),
    Setting("binomial", options={"family": "binomial"}),
    Setting("poisson", options={"family": "poisson"}),
]


@dataclass
class Sample:
    x: Floats
    y: Floats
    at: Floats
    truth: Floats


def draw(surface: Surface, setting: Setting, random: np.random.Generator) -> Sample:
    options, shape = setting.options or {}, (setting.rows, setting.axes)
    x, at = random.random(shape), random.random((121, setting.axes))
    at[:, :2] = np.reshape(np.meshgrid(*[np.linspace(0, 1, 11)] * 2), (2, -1)).T
    if setting.skewed:
        x, at = random.beta(2, 4, shape), random.beta(2, 4, at.shape)
    noise = NOISE * random.standard_normal(setting.rows)
    if setting.growing:
        noise *= 0.5 + x[:, 0]
    if "robust" in options:
        noise += 8 * (random.random(setting.rows) < 0.05)
    if "cluster" in options:
        x = np.clip(x[options["cluster"]] + random.normal(0, 0.03, shape), 0, 1)
        noise = (noise + NOISE * random.standard_normal(setting.rows)[options["cluster"]]) / 2**0.5
    mean, truth = surface(x[:, 0], x[:, 1]), surface(at[:, 0], at[:, 1])
    if "deriv" in options:
        steps = STEP * np.eye(2)
        truth = (
            np.transpose([surface(*(at + s).T) - surface(*(at - s).T) for s in steps]) / 2 / STEP
        )
    if options.get("family") == "binomial":
        chance = 1 / (1 + np.exp(1 - 2 * mean))
        return Sample(
            x, random.binomial(1, chance).astype(float), at, 1 / (1 + np.exp(1 - 2 * truth))
        )
    if options.get("family") == "poisson":
        return Sample(x, np.array(random.poisson(np.exp(mean)), float), at, np.exp(truth))
    return Sample(x, mean + noise, at, truth)


def measure(truth: Floats, estimate: Floats, lower: Floats, upper: Floats) -> list[float]:
    covered = (lower <= truth) & (truth <= upper)
    return [np.square(estimate - truth).mean(), (upper - lower).mean(), 100 * covered.mean()]


def by_nearfit(samples: list[Sample], options: dict[str, Any]) -> Floats:
    figures = []
    for each in samples:
        fit = nearfit.fit(each.x, each.y, at=each.at, intervals="band", **options)
        banded = np.all((fit.band_lower <= each.truth) & (each.truth <= fit.band_upper), axis=0)
        pointwise = measure(each.truth, fit.estimate, fit.lower, fit.upper)
        figures.append([*pointwise, 100 * banded.mean()])
    return np.array(figures)


def by_gam(samples: list[Sample]) -> Floats:
    columns = [np.r_[len(s.x), *s.at.shape, s.x.T.ravel(), s.y, s.at.T.ravel()] for s in samples]
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given"), Path(folder, "found")
        np.concatenate(columns).tofile(given)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), given, found], check=True)
        fits = np.fromfile(found).reshape(len(samples), 2, -1)
    return np.array(
        [
            measure(each.truth, estimate, estimate - 1.96 * se, estimate + 1.96 * se)
            for each, (estimate, se) in zip(samples, fits, strict=True)
        ]
    )


def study(setting: Setting, count: int) -> str:
    random = np.random.default_rng(setting.rows)
    samples = [
        draw(surface, setting, random) for surface in SURFACES.values() for _ in range(count)
    ]

    def by_surface(figures: Floats) -> Floats:
        return np.asarray(figures.reshape(len(SURFACES), count, -1).mean(axis=1).T)

    error, width, coverage, band = by_surface(by_nearfit(samples, setting.options or {}))
    cells = [
        f"{setting.rows:,} × {setting.axes}",
        setting.name,
        f"{coverage.mean():.1f} ({coverage.min():.0f})",
        f"{band.mean():.0f}",
        f"{np.exp(np.log(width).mean()):.2f}",
    ]
    if setting.options is None:
        their_error, their_width, their_coverage = by_surface(by_gam(samples))
        for ratio in (width / their_width, error / their_error):
            cells.append(f"{np.exp(np.log(ratio).mean()):.2f} ({ratio.max():.2f})")
        cells.append(f"{their_coverage.mean():.1f}")
    return "| " + " | ".join(cells + [""] * (8 - len(cells))) + " |"


def main(count: int = 20) -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    print(
        "| rows | setting | coverage | band | width | over gam's | squared error over gam's | ",
        end="",
    )
    print("gam's coverage |\n|--:|---|--:|--:|--:|--:|--:|--:|")
    for setting in SETTINGS:
        print(study(setting, count), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
