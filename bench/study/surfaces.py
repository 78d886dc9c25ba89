"""How often intervals about surfaces cover, and how far the estimates are from the truth.

Run `python -m bench.study.surfaces [samples]`. Coverage is at a 5 × 5 grid that includes edges and
corners, for 95% intervals.
"""

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nearfit

Floats = NDArray[np.float64]
Surface = Callable[[Floats], Floats]

SURFACES: dict[str, Surface] = {
    "plane": lambda x: x[:, 0] + 2 * x[:, 1],
    "waves": lambda x: np.sin(2 * np.pi * x[:, 0]) * np.cos(2 * np.pi * x[:, 1]),
    "bump": lambda x: 1.5 * np.exp(-25 * ((x[:, :2] - 0.5) ** 2).sum(axis=1)),
    "ridge": lambda x: np.sin(10 * x[:, 0]) + x[:, 1],
}
SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "degree 2": {"degree": 2},
    "span 0.75": {"span": 0.75},
    "gradient": {"deriv": 1},
    "robust": {"robust": 2},
}
STEP = 1e-5  # of the differences that give the true gradient


def noisy(surface: Surface, x: Floats, random: np.random.Generator) -> Floats:
    """The noise grows along the first axis."""
    return surface(x) + (0.15 + 0.3 * x[:, 0]) * random.standard_normal(len(x))


def study(surface: Surface, rows: int, axes: int, options: dict[str, Any], samples: int) -> str:
    random = np.random.default_rng(rows)
    at = np.full((25, axes), 0.5)
    at[:, :2] = np.reshape(np.meshgrid(*[np.linspace(0.02, 0.98, 5)] * 2), (2, -1)).T
    gradient = "deriv" in options
    slopes = [
        (surface(at + step) - surface(at - step)) / (2 * STEP) for step in STEP * np.eye(axes)
    ]
    truth = np.transpose(slopes) if gradient else surface(at)
    covered, predicted, errors, widths = [], [], [], []
    for _ in range(samples):
        x = random.random((rows, axes))
        intervals = "confidence" if gradient else "prediction"
        fit = nearfit.fit(x, noisy(surface, x, random), at=at, intervals=intervals, **options)
        covered.append((fit.lower <= truth) & (truth <= fit.upper))
        errors.append(np.square(fit.estimate - truth).mean())
        widths.append(np.median(fit.upper - fit.lower))
        if not gradient:
            new = noisy(surface, at, random)
            predicted.append((fit.pred_lower <= new) & (new <= fit.pred_upper))
    coverage = 100 * np.mean(covered, axis=0)
    prediction = f"{100 * np.mean(predicted):.1f}" if predicted else ""
    return (
        f"{coverage.mean():7.1f}{coverage.min():7.1f}{prediction:>11}"
        f"{np.sqrt(np.mean(errors)):8.3f}{np.mean(widths):8.3f}"
    )


def main(samples: int = 200) -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    print(f"{'':32}   mean  worst prediction   error   width")
    for rows, axes, settings in [
        (500, 2, list(SETTINGS)),
        (5000, 2, ["default"]),
        (1000, 3, ["default"]),
    ]:
        for setting in settings:
            for name, surface in SURFACES.items():
                figures = study(surface, rows, axes, SETTINGS[setting], samples)
                print(f"{rows:5} × {axes}  {setting:12}{name:9}{figures}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
