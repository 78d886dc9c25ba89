"""Densities whose truth is known: Marron and Wand's (1992) mixtures, and some with bounds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats


@dataclass
class Mixture:
    """Of SciPy's frozen distributions."""

    shares: list[float]
    parts: list[Any]

    def pdf(self, x: Any) -> Any:
        return sum(share * part.pdf(x) for share, part in zip(self.shares, self.parts, strict=True))

    def cdf(self, x: Any) -> Any:
        return sum(share * part.cdf(x) for share, part in zip(self.shares, self.parts, strict=True))

    def ppf(self, probabilities: Any) -> Any:
        x = np.sort(np.ravel([part.ppf(np.linspace(1e-6, 1 - 1e-6, 2000)) for part in self.parts]))
        return np.interp(probabilities, self.cdf(x), x)

    def rvs(self, size: int, random_state: np.random.Generator) -> Any:
        counts = random_state.multinomial(size, self.shares)
        drawn = [part.rvs(n, random_state) for part, n in zip(self.parts, counts, strict=True)]
        return random_state.permutation(np.concatenate(drawn))

    def support(self) -> tuple[float, float]:
        return min(p.support()[0] for p in self.parts), max(p.support()[1] for p in self.parts)


def normals(*parts: tuple[float, float, float]) -> Mixture:
    """Each part is a share, a mean and a standard deviation."""
    return Mixture([part[0] for part in parts], [stats.norm(*part[1:]) for part in parts])


MARRON_WAND = {
    "normal": normals((1, 0, 1)),
    "skewed": normals((0.2, 0, 1), (0.2, 0.5, 2 / 3), (0.6, 13 / 12, 5 / 9)),
    "strongly skewed": normals(*((1 / 8, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8))),
    "kurtotic": normals((2 / 3, 0, 1), (1 / 3, 0, 0.1)),
    "outlier": normals((0.1, 0, 1), (0.9, 0, 0.1)),
    "bimodal": normals((0.5, -1, 2 / 3), (0.5, 1, 2 / 3)),
    "separated": normals((0.5, -1.5, 0.5), (0.5, 1.5, 0.5)),
    "skewed bimodal": normals((0.75, 0, 1), (0.25, 1.5, 1 / 3)),
    "trimodal": normals((0.45, -1.2, 0.6), (0.45, 1.2, 0.6), (0.1, 0, 0.25)),
    "claw": normals((0.5, 0, 1), *((0.1, k / 2 - 1, 0.1) for k in range(5))),
    "double claw": normals(
        (0.49, -1, 2 / 3), (0.49, 1, 2 / 3), *((1 / 350, (k - 3) / 2, 0.01) for k in range(7))
    ),
    "asymmetric claw": normals(
        (0.5, 0, 1), *((2.0 ** (1 - k) / 31, k + 0.5, 2.0**-k / 10) for k in range(-2, 3))
    ),
    "asymmetric double claw": normals(
        *((0.46, 2 * k - 1, 2 / 3) for k in (0, 1)),
        *((1 / 300, -k / 2, 0.01) for k in (1, 2, 3)),
        *((7 / 300, k / 2, 0.07) for k in (1, 2, 3)),
    ),
    "smooth comb": normals(
        *((2 ** (5 - k) / 63, (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6))
    ),
    "discrete comb": normals(
        *((2 / 7, (12 * k - 15) / 7, 2 / 7) for k in range(3)),
        *((1 / 21, 2 * k / 7, 1 / 21) for k in (8, 9, 10)),
    ),
}

FINE_MIXTURES = list(MARRON_WAND)[9:]

BOUNDED = {
    "exponential": stats.expon(),
    "uniform": stats.uniform(),
    "half normal": stats.halfnorm(),
    "beta(2, 5)": stats.beta(2, 5),
    "beta(1, 3)": stats.beta(1, 3),
    "gamma(2)": stats.gamma(2),
    "truncated normal": stats.truncnorm(-0.5, 1.5),
    "lognormal": stats.lognorm(1),
    "pareto": stats.pareto(2.5),
    "ramp and bump": Mixture([0.7, 0.3], [stats.truncexpon(2, scale=0.5), stats.beta(30, 15)]),
}

# These had no part in choosing any constant.
OTHERS = {
    "gumbel": stats.gumbel_r(),
    "logistic": stats.logistic(),
    "weibull(1.5)": stats.weibull_min(1.5),
    "triangular": stats.triang(0.3),
    "lomax": stats.genpareto(0.25),
    "beta(3, 1)": stats.beta(3, 1),
    "two gammas": Mixture([0.6, 0.4], [stats.expon(), stats.gamma(16, scale=0.25)]),
    "shoulder": Mixture([0.85, 0.15], [stats.t(5), stats.norm(2, 0.5)]),
}
