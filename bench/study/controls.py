"""Coverage and width of adjusted curves, coefficients and contrasts; size and power of the tests.

python -m bench.study.controls [samples] [file]

With a file, it writes samples there for controls.R, which gives mgcv's size and power.
"""

import math
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.signal import lfilter

import nearfit

AT = np.linspace(0.05, 0.95, 10)
BETA = np.array([0.5, -0.4])
LINKS: dict[str, Any] = {
    "gaussian": lambda v: v,
    "poisson": np.exp,
    "binomial": lambda v: 1 / (1 + np.exp(-v)),
}


@dataclass(frozen=True)
class Design:
    """x confounds both controls, and any effects. The second group lies further to the right."""

    rows: int
    family: str = "gaussian"
    unequal: bool = False  # the noise grows tenfold along x, and is twice as great in one group
    clusters: int = 0  # with an error of their own, and a slope
    two_way: bool = False
    periods: int = 0  # of a panel, whose units and periods are absorbed
    serial: float = 0


DESIGNS = {
    "120 rows": Design(120),
    "120 rows, unequal noise": Design(120, unequal=True),
    "1,000 rows, unequal noise": Design(1000, unequal=True),
    "30 clusters of 20": Design(600, clusters=30),
    "200 clusters of 5": Design(1000, clusters=200, unequal=True),
    "40 by 25 clusters": Design(1000, clusters=40, two_way=True),
    "300 units, 2 periods": Design(600, periods=2),
    "200 units, 6 periods": Design(1200, periods=6, unequal=True),
    "AR(0.6) errors": Design(1000, serial=0.6),
    "binomial, 1,000 rows": Design(1000, "binomial"),
    "Poisson, 300 rows": Design(300, "poisson"),
    "Poisson, 100 units": Design(1000, "poisson", periods=10),
}


def draw(design: Design, random: np.random.Generator, curve: Any, gap: Any) -> dict[str, Any]:
    """The arguments of a call, with `by`. The second group's curve is `gap` above the first's."""
    n, more = design.rows, {}
    by = random.random(n) < 0.35
    x = np.where(by, random.random(n) ** 0.7, random.random(n))
    noise, effects = random.standard_normal(n), np.zeros(n)
    if design.serial:
        x = np.sort(x)
        noise = lfilter([np.sqrt(1 - design.serial**2)], [1, -design.serial], noise)
    if design.periods:
        unit, period = np.divmod(np.arange(n), design.periods)
        home = random.random(unit[-1] + 1)[unit]
        x = np.abs(1 - np.abs(1 - home - 0.25 * random.standard_normal(n))) % 1
        effects = home + 0.3 * np.sin(period) + 0.3 * random.standard_normal(n)[unit]
        effects -= effects.mean()
        more = {"absorb": np.column_stack([unit, period]), "cluster": unit}
    z = np.column_stack([np.sin(5 * x), x]) + random.standard_normal((n, 2)) * [0.5, 0.3]
    if design.clusters:
        ways = [np.arange(n) % design.clusters, np.arange(n) // design.clusters]
        ways = ways[: 1 + design.two_way]
        for way in ways:
            level, slope, control = random.standard_normal((3, n))[:, way]
            noise = 0.8 * noise + 0.5 * level + slope * (x - 0.5)
            z[:, 0] += 0.5 * control
        more = {"cluster": np.column_stack(ways)}
    if design.unequal:
        noise *= (0.2 + 1.8 * x) * (0.75 + 0.75 * by)
    link = curve(x) + by * gap(x) + (z - z.mean(axis=0)) @ BETA + effects
    if design.family == "gaussian":
        y = link + 0.5 * noise
    else:
        mean = LINKS[design.family](link)
        y = random.poisson(mean) if design.family == "poisson" else random.random(n) < mean
    return {"x": x, "y": 1.0 * y, "by": by, "covariates": z, "family": design.family, **more}


def samples(name: str, count: int, curve: Any, gap: Any = None) -> Iterator[dict[str, Any]]:
    """With no gap, there is no `by`."""
    random = np.random.default_rng(list(name.encode()))
    for _ in range(count):
        sample = draw(DESIGNS[name], random, curve, gap or np.zeros_like)
        yield sample if gap else sample | {"by": None}


def hill(x: Any) -> Any:
    """Its peak is at 0.4."""
    return 1.5 * np.exp(-(((x - 0.4) / 0.25) ** 2)) - 0.3


def ramp(x: Any) -> Any:
    """The gap between the groups."""
    return 0.8 * x * x


def judge(lower: Any, truth: Any, upper: Any) -> tuple[float, float]:
    """The coverage in percent, and the mean width."""
    return 100 * np.mean((lower <= truth) & (truth <= upper)), np.mean(upper - lower)


def intervals(name: str, count: int) -> dict[str, Any]:
    """The coverage and the width of each kind of interval."""
    mean = LINKS[DESIGNS[name].family]
    found: dict[str, list[Any]] = {}

    def note(kind: str, lower: Any, truth: Any, upper: Any) -> None:
        coverage, width = judge(lower, truth, upper)
        whole = 100.0 * (coverage == 100) if kind == "band" else coverage
        found.setdefault(kind, []).append((whole, width))

    for sample in samples(name, count, hill):
        fit, shape = nearfit.fit(**sample, at=AT), nearfit.shape(**sample)
        note("curve", fit.lower, mean(hill(AT)), fit.upper)
        note("coefficients", fit.coefficients.lower, BETA, fit.coefficients.upper)
        against = nearfit.contrast(**sample, at=AT, reference=0.5)
        note("reference", against.lower, mean(hill(AT)) - mean(hill(0.5)), against.upper)
        note("peak", shape.peak_lower, 0.4, shape.peak_upper)
        slope = np.mean(mean(hill(sample["x"] + 1e-6)) - mean(hill(sample["x"]))) / 1e-6
        margin = 1.96 * shape.average_slope_se
        note("slope", shape.average_slope - margin, slope, shape.average_slope + margin)
    for sample in samples(name, count, hill, ramp):
        gap, truth = nearfit.contrast(**sample, at=AT), mean(hill(AT) + ramp(AT)) - mean(hill(AT))
        note("contrast", gap.lower, truth, gap.upper)
        note("band", gap.band_lower, truth, gap.band_upper)
    return {kind: np.mean(values, axis=0) for kind, values in found.items()}


def hypotheses(size: float) -> dict[Any, tuple[Any, Any]]:
    """For each test, the curve and the gap. Its hypothesis holds at a size of 0."""
    return {
        "flat": (lambda x: 0.3 + size * hill(x), None),
        "linear": (lambda x: x + size * np.sin(9 * x), None),
        "increasing": (lambda x: 0.3 + 2 * size * hill(x), None),
        "equal": (hill, lambda x: 3 * size * ramp(x)),
    }


def rejections(name: str, count: int, size: float) -> dict[str, float]:
    """The percentage of samples in which each test rejects at 5%."""
    rates = {}
    for test, (curve, gap) in hypotheses(size).items():
        p_values = [
            nearfit.contrast(**one, grid=2).p_value
            if gap
            else nearfit.shape(**one, null=test).p_value
            for one in samples(name, count, curve, gap)
        ]
        rates[test] = 100 * float(np.mean(np.less(p_values, 0.05)))
    return rates


def departure(name: str) -> float:
    """A size at which the tests have some power, but not all."""
    design = DESIGNS[name]
    return (
        3 if design.family == "gaussian" else 7 if design.family == "binomial" else 4
    ) / math.sqrt(design.rows)


def write_samples(path: str, count: int) -> None:
    """Of the designs and tests that gam has an answer for."""
    import pandas

    frames = []
    for name, design in DESIGNS.items():
        for size in () if design.periods or design.two_way else (0, departure(name)):
            for test, (curve, gap) in hypotheses(size).items():
                for number, one in enumerate(
                    samples(name, count * (test != "increasing"), curve, gap)
                ):
                    keys = {"design": name, "test": test, "size": size, "sample": number}
                    columns = {key: one[key] for key in ("x", "y", "family")}
                    controls = dict(zip(("z1", "z2"), one["covariates"].T, strict=True))
                    frames.append(
                        pandas.DataFrame(
                            keys | columns | controls | {"by": 1 * one["by"] if gap else 0}
                        )
                    )
    pandas.concat(frames).to_csv(path, index=False, float_format="%.6g")


def main() -> None:
    """Prints the two tables of docs/controls.md and docs/shape.md."""
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    if len(sys.argv) > 2:
        write_samples(sys.argv[2], count)
        return
    for name in DESIGNS:
        cells = (f"{k} {c:.1f} ({w:.2f})" for k, (c, w) in intervals(name, count).items())
        print(name, *cells, sep=" | ")
    for name in DESIGNS:
        size, power = rejections(name, count, 0), rejections(name, count, departure(name))
        print(name, *(f"{test} {size[test]:.1f}, {power[test]:.0f}" for test in size), sep=" | ")


if __name__ == "__main__":
    main()
