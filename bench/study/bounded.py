"""Coverage and width of bias="bounded": the table of docs/bounded.md."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nearfit

Floats = NDArray[np.float64]
Curve = Callable[[Floats], Floats]
SAMPLES, NOISE, ROWS = 400, 0.3, (100, 500, 5000)
AT = np.linspace(0, 1, 11)
# Each with its greatest second derivative. The first is the least favourable for a level.
CURVES: dict[str, tuple[Curve, float]] = {
    "parabola": (lambda x: 5 * x**2, 10),
    "sin 6x": (lambda x: np.sin(6 * x), 36),
    "narrow peak": (lambda x: np.exp(-200 * (x - 0.5) ** 2), 400),
}


def summary(results: list[Any], truth: Floats | float) -> str:
    lower, upper = np.array([[r.lower, r.upper] for r in results]).swapaxes(0, 1)
    covered = 100 * np.mean((lower <= truth) & (truth <= upper), axis=0)
    worst = f", {covered.min():.0f}" if covered.size > 1 else ""
    return f"{covered.mean():.0f}{worst} ({np.median(upper - lower):.2f})"


def of_fit(rows: int, curve: Curve, **options: Any) -> str:
    random = np.random.default_rng(rows)
    samples = ((random.random(rows), random.normal(0, NOISE, rows)) for _ in range(SAMPLES))
    return summary([nearfit.fit(x, curve(x) + e, at=AT, **options) for x, e in samples], curve(AT))


def of_rd(rows: int, values: int | None, **options: Any) -> str:
    random = np.random.default_rng(rows)
    results = []
    for _ in range(SAMPLES):
        x = (
            random.integers(-values, values, rows) / values
            if values
            else random.uniform(-1, 1, rows)
        )
        results.append(nearfit.rd(x, x * np.abs(x) + random.normal(0, NOISE, rows), **options))
    return summary(results, 0)


def main() -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    print("| design | curvature |", " | ".join(f"{rows:,} rows" for rows in ROWS), "|")
    print("|---|---|" + "--:|" * len(ROWS))
    for name, (curve, greatest) in CURVES.items():
        for bound in (greatest, None):
            cells = (of_fit(rows, curve, bias="bounded", curvature=bound) for rows in ROWS)
            print(f"| `fit`, {name} | {'true' if bound else 'rule'} |", " | ".join(cells), "|")
    for name, values in {"continuous": None, "5 values a side": 5}.items():
        for bound in (2, None):
            cells = (of_rd(rows, values, bias="bounded", curvature=bound) for rows in ROWS)
            print(f"| `rd`, {name} | {'true' if bound else 'rule'} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
