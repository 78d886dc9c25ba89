"""Coverage of the default intervals for binomial and Poisson fits, by seeded simulation.

Run it as `python -m bench.study.families [replications] [part of a name]`.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nearfit

Floats = NDArray[np.float64]
Curve = Callable[[Floats], Floats]

AT = np.linspace(0, 1, 41)
DESIGNS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "uniform": lambda random, rows: random.random(rows),
    "skewed": lambda random, rows: random.beta(1, 2, rows),
    "tied": lambda random, rows: random.integers(21, size=rows) / 20,
    "even": lambda _, rows: np.linspace(0, 1, rows),
}


def series(random: np.random.Generator, rows: int, persistence: float) -> Floats:
    """An AR(1) series of variance 1."""
    memory = persistence ** np.arange(50)
    return np.convolve(random.normal(size=rows + 49), memory / np.linalg.norm(memory), "valid")


@dataclass(frozen=True)
class Scenario:
    """`noise` is the spread of the error that multiplies a row's rate or chance.

    It is shared within clusters of `shared_by` rows, or carried along x with `persistence`.
    """

    name: str
    family: str
    link: Curve
    totals: tuple[int, int] | None = None
    noise: float = 0
    shared_by: int = 1
    persistence: float = 0
    design: str = "uniform"
    weighted: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    rows: tuple[int, ...] = (200, 1000, 10_000)

    def mean(self, x: Floats) -> Floats:
        odds = np.exp(self.link(x))
        return odds / (1 + odds) if self.family == "binomial" else odds

    def truth(self, x: Floats) -> Floats:
        if self.options.get("deriv"):
            return (self.link(x + 1e-6) - self.link(x - 1e-6)) / 2e-6
        return self.mean(x)

    def draw(self, rows: int, random: np.random.Generator) -> dict[str, Any]:
        x = DESIGNS[self.design](random, rows)
        weights = random.lognormal(0, 0.7, rows) if self.weighted else None
        mean = self.mean(x)
        totals = random.integers(*self.totals, rows, endpoint=True) if self.totals else None
        size = 1 if totals is None else totals
        if self.family == "binomial":
            if self.noise:
                mean = random.beta(mean / self.noise**2, (1 - mean) / self.noise**2)
            return {"x": x, "y": random.binomial(size, mean), "trials": totals, "weights": weights}
        cluster = np.arange(rows) // self.shared_by
        if self.persistence:
            mean *= np.exp(self.noise * series(random, rows, self.persistence) - self.noise**2 / 2)
        elif self.noise:
            mean *= random.gamma(self.noise**-2, self.noise**2, rows)[cluster]
        columns = {"x": x, "y": random.poisson(size * mean), "exposure": totals, "weights": weights}
        return columns | ({"cluster": cluster} if self.shared_by > 1 else {})


def wave(level: float, height: float) -> Curve:
    return lambda x: level + height * np.sin(2 * np.pi * x)


def bump(level: float, height: float) -> Curve:
    return lambda x: level + height * np.exp(-(((x - 0.4) / 0.08) ** 2))


SCENARIOS = [
    Scenario("yes/no, line", "binomial", lambda x: 4 * x - 2),
    Scenario("yes/no, steep line", "binomial", lambda x: 16 * x - 8),
    Scenario("yes/no, wave", "binomial", wave(0, 1.5), rows=(60, 200, 1000, 10_000)),
    Scenario("yes/no, bump", "binomial", bump(-1, 2.5)),
    Scenario("yes/no, rare", "binomial", wave(-3.5, 1)),
    Scenario("yes/no, skewed x", "binomial", wave(0, 1.5), design="skewed"),
    Scenario("yes/no, tied x", "binomial", wave(0, 1.5), design="tied"),
    Scenario("yes/no, weights", "binomial", wave(0, 1.5), weighted=True),
    Scenario(
        "yes/no, rare, gcv", "binomial", wave(-3.5, 1), options={"bandwidth": "gcv"}, rows=(1000,)
    ),
    Scenario("yes/no, span 0.5", "binomial", wave(0, 1.5), options={"span": 0.5}),
    Scenario("yes/no, cv", "binomial", wave(0, 1.5), options={"bandwidth": "cv"}, rows=(500,)),
    Scenario("yes/no, slope", "binomial", wave(0, 1.5), options={"deriv": 1}),
    Scenario("trials", "binomial", wave(-1, 2), totals=(5, 60), rows=(12, 40, 200, 1000)),
    Scenario("trials, overdispersed", "binomial", wave(-1, 2), (5, 60), 0.3, rows=(40, 200, 1000)),
    Scenario("counts, wave", "poisson", wave(1, 1), rows=(60, 200, 1000, 10_000)),
    Scenario("counts, rare", "poisson", wave(-2.5, 1)),
    Scenario("counts, spike", "poisson", bump(0, 7)),
    Scenario("counts, growth", "poisson", lambda x: 14 * x - 4),
    Scenario("counts, exposure", "poisson", wave(-3, 1), totals=(1, 200)),
    Scenario("counts, overdispersed", "poisson", wave(2, 1.5), noise=0.5),
    Scenario("counts, very overdispersed", "poisson", wave(0, 1), totals=(1, 10), noise=1),
    Scenario("counts, clusters", "poisson", wave(2, 1), noise=0.5, shared_by=10),
    Scenario("counts, series", "poisson", wave(2, 1), noise=0.3, persistence=0.6, design="even"),
    Scenario("counts, slope", "poisson", wave(1, 1), options={"deriv": 1}),
]


def measure(scenario: Scenario, rows: int, replications: int) -> Floats:
    """Coverage on average, at the worst target and of the band; the median width; the error."""
    random = np.random.default_rng(rows)
    covered, held, widths, errors = [], [], [], []
    truth = scenario.truth(AT)
    for _ in range(replications):
        columns = scenario.draw(rows, random)
        options = {"family": scenario.family, **scenario.options}
        fit = nearfit.fit(**columns, **options, at=AT, intervals="band", threads=1)
        inside = (columns["x"].min() <= AT) & (columns["x"].max() >= AT)
        covered.append((fit.lower <= truth) & (truth <= fit.upper))
        held.append(np.all(((fit.band_lower <= truth) & (truth <= fit.band_upper))[inside]))
        widths.append(np.median(fit.upper - fit.lower))
        errors.append(np.median(np.abs(fit.estimate - truth)))
    by_target = 100 * np.mean(covered, axis=0)
    return np.array(
        [by_target.mean(), by_target.min(), 100 * np.mean(held), np.median(widths), np.mean(errors)]
    )


def main(replications: str = "400", part: str = "") -> None:
    warnings.simplefilter("ignore", nearfit.NearfitWarning)
    coverage = "{:28}{:>6}{:10.1f}{:7.1f}{:7.1f}"
    line = coverage + "{:10.3g}{:10.3g}"
    print(f"{'':28}  rows  coverage  worst   band     width     error")
    for family in ("binomial", "poisson"):
        results = []
        for scenario in SCENARIOS:
            if scenario.family == family and part in scenario.name:
                for rows in scenario.rows:
                    results.append(measure(scenario, rows, int(replications)))
                    print(line.format(scenario.name, rows, *results[-1]), flush=True)
        if results:
            print(coverage.format(f"all {family}", "", *np.mean(results, axis=0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
