"""The jobs that all four interfaces share, and what each should cost."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bench.harness import Data

Numbers = NDArray[np.float64]

DESIGNS: dict[str, Callable[[Generator, int], Numbers]] = {
    "uniform": lambda r, n: r.random(n),
    "sorted": lambda r, n: np.sort(r.random(n)),
    "reversed": lambda r, n: np.sort(r.random(n))[::-1].copy(),
    "counted": lambda r, n: np.arange(float(n)),
    "even": lambda r, n: np.arange(n) / n,
    "tied": lambda r, n: r.integers(0, 40, n) / 40,
    "rounded": lambda r, n: r.integers(0, n // 5, n) / (n // 5),
    "skewed": lambda r, n: r.lognormal(0, 1.5, n) / 8,
    "cauchy": lambda r, n: r.standard_cauchy(n) / 8,
    "clustered": lambda r, n: r.integers(0, 12, n) / 12 + r.normal(0, 1e-4, n),
    "plane": lambda r, n: r.random((n, 2)),
    "space": lambda r, n: r.random((n, 3)),
}

# What a job can have besides x and a noisy wave, from the generator, x and the wave.
COLUMNS: dict[str, Callable[[Generator, Numbers, Numbers], dict[str, Any]]] = {
    "weights": lambda r, x, m: {"weights": r.exponential(1, len(m))},
    "wild-weights": lambda r, x, m: {"weights": r.lognormal(0, 5, len(m))},
    "noiseless": lambda r, x, m: {"y": m},
    "steps": lambda r, x, m: {"y": np.round(2 * m)},
    "outliers": lambda r, x, m: {"y": m + 0.1 * r.standard_cauchy(len(m))},
    "walk": lambda r, x, m: {"y": np.cumsum(r.normal(0, 1, len(m)))},
    "clusters": lambda r, x, m: {"cluster": r.integers(0, max(len(m) // 50, 10), len(m))},
    "responses": lambda r, x, m: {"y": m[:, None] + r.normal(0, 0.3, (len(m), 8))},
    "binary": lambda r, x, m: {"y": r.logistic(2 * m) > 0},
    "separated": lambda r, x, m: {"y": r.logistic(40 * m) > 0},
    "counts": lambda r, x, m: {"y": r.poisson(np.exp(1 + m))},
    "treatment": lambda r, x, m: {"treatment": r.random(len(m)) < 0.2 + 0.6 * (x >= 0.4)},
    "groups": lambda r, x, m: {"by": np.arange(len(m)) // 100},
    "two-groups": lambda r, x, m: {"by": r.integers(0, 2, len(m))},
    "effects": lambda r, x, m: {"absorb": r.integers(0, max(len(m) // 500, 4), (len(m), 2))},
    "time": lambda r, x, m: {"time": np.arange(len(m))},
    "seasons": lambda r, x, m: {"y": m + np.sin(np.arange(len(m)) * np.pi / 6) + r.random(len(m))},
    "covariates": lambda r, x, m: {"covariates": r.normal(0, 1, (len(m), 3))},
}


@dataclass(frozen=True)
class Job:
    """It should cost `factor` times the plain job of its kind, which is first in its name."""

    name: str
    factor: float
    options: dict[str, Any] = field(default_factory=dict)
    design: str = "uniform"
    columns: str = ""
    command: str = "fit"

    @property
    def plain(self) -> str:
        return self.name.partition("/")[0]

    def options_for(self, rows: int) -> dict[str, Any]:
        if "neighbors" in self.options:
            return {**self.options, "neighbors": min(self.options["neighbors"], rows // 2)}
        return self.options


def draw(design: str, columns: str, rows: int) -> Data:
    random = np.random.default_rng(rows)
    x = DESIGNS[design](random, rows)
    mean = np.sin(7 * np.arctan(x.reshape(rows, -1)).sum(axis=1))
    drawn = {"x": x, "y": mean + random.normal(0, 0.3, rows)}
    if columns:
        drawn |= COLUMNS[columns](random, x, mean)
    return Data(**{name: np.asfortranarray(values, float) for name, values in drawn.items()})


def data_for(job: Job, drawn: Data) -> Data:
    if job.command != "density":
        return drawn
    return Data(**{name: values for name, values in vars(drawn).items() if name != "y"})


def kind(plain: str, command: str = "fit", **shared: Any) -> Callable[..., Job]:
    """Makes jobs that are named after how they differ from the plain one."""

    def job(factor: float = 1, design: str = "", columns: str = "", **changes: Any) -> Job:
        words = [design, columns, *(f"{name}={value}" for name, value in changes.items())]
        name = "/".join([plain, *filter(None, words)]).replace(" ", "")
        options = shared | changes
        if changes.keys() & {"neighbors", "bandwidth"} and "span" not in changes:
            options.pop("span", None)
        return Job(name, factor, options, design or "uniform", columns, command)

    return job


rows = kind("rows", at="data", span=0.2, intervals="none")
grid = kind("grid", bandwidth=0.07, intervals="none")
default = kind("default")
rd = kind("rd", "rd", cutoff=0.4)
density = kind("density", "density")
contrast = kind("default/contrast", "contrast")
shape = kind("default/shape", "shape")
decompose = kind("default/decompose", "decompose", period=12)

KERNELS = ["epanechnikov", "biweight", "triweight", "triangular", "tricube", "uniform", "gaussian"]
SHAPES = ["sorted", "reversed", "even", "tied", "rounded", "skewed", "cauchy", "clustered"]
HARD = ["tied", "skewed", "clustered"]
BINARY = ["binary", "separated"]
ODD = ["wild-weights", "noiseless", "steps", "outliers"]

# A factor counts passes and sums: degree p has (p + 1)/2 times the sums of a line, a variance or
# a robust pass is one more fit, and an iterative fit takes about five steps.
JOBS = [
    *(job() for job in (rows, grid, default, rd)),
    *(job(1, design) for job in (rows, grid, default, rd) for design in SHAPES),
    *(job(1, "", "weights") for job in (rows, grid, default, rd)),
    *(job(2, instructions="avx2") for job in (rows, grid, default)),
    *(job(1, kernel=kernel) for job in (rows, grid, default) for kernel in KERNELS),
    *(job((p + 1) / 2, degree=p) for job in (rows, grid, default) for p in (2, 3, 5, 7)),
    *(job(1.5, design, degree=2) for job in (rows, grid) for design in HARD),
    *(job(1 + d / 2, deriv=d) for job in (rows, grid, default) for d in (1, 2)),
    *(job(4, "", "responses") for job in (rows, grid)),
    default(8, "", "responses"),
    *(rows(1, neighbors=k) for k in (5, 30, 1000)),
    *(rows(1, neighbors=k, kernel="gaussian") for k in (20, 100)),
    *(rows(3, neighbors=k, degree=5) for k in (30, 1000)),
    *(rows(1, design, bandwidth=0.01) for design in ("", *HARD)),
    *(rows(4, design, robust=3) for design in ("", *HARD)),
    *(default(4, design, at="data", span=0.2) for design in ("", *HARD)),
    default(6, "", "clusters", at="data", span=0.2),
    rows(2, extras="residuals"),
    rows(1, "", "groups"),
    *(rows(10, "", y, family=f) for y, f in [("binary", "binomial"), ("counts", "poisson")]),
    rows(10, "", "separated", family="binomial"),
    *(default(2, "", y, family="binomial", span=0.5, intervals="none") for y in BINARY),
    default(6, "skewed", "counts", family="poisson", degree=7, span=0.5, intervals="none"),
    rows(10, quantile=0.5),
    *(rows(10, design, "binary", family="binomial") for design in HARD),
    rows(30, "skewed", "counts", family="poisson", degree=5),
    *(rows(10, design, quantile=0.5) for design in HARD),
    rows(10, "", "steps", quantile=0.5),
    *(rows(4, "", y, robust=3) for y in ODD),
    *(job(1, "", y) for job in (rows, grid, default) for y in ODD),
    *(job(1, design, kernel="gaussian") for job in (rows, grid, default) for design in HARD),
    *(job(3, design, degree=5) for job in (rows, grid, default) for design in HARD),
    default(1, "even", "walk"),
    rows(3, "plane", tolerance=0.01),
    rows(10, "plane", neighbors=50),
    *(default(1, intervals=which) for which in ("none", "prediction", "band")),
    *(default(1, variance=which) for which in ("hc0", "hc2", "nn", "constant", "hac")),
    *(default(1, bandwidth=which) for which in ("rot", "plugin", 0.07)),
    *(default(5, bandwidth=which) for which in ("cv", "gcv", "aicc")),
    *(default(5, design, bandwidth="cv") for design in HARD),
    default(5, span="cv"),
    default(3, degree="auto"),
    default(2, at="data"),
    default(2, "", "clusters"),
    default(4, robust=3),
    default(30, "", "groups"),  # each group selects its own bandwidth
    *(default(5, design, "binary", family="binomial") for design in ("", *HARD)),
    default(5, "", "separated", family="binomial"),
    default(5, "", "counts", family="poisson"),
    default(15, "skewed", "counts", family="poisson", degree=5),
    *(default(5, design, quantile=0.9) for design in ("", *HARD)),
    default(15, quantile=[0.1, 0.5, 0.9]),
    default(10, "plane"),
    default(30, "space"),
    rd(2, "", "clusters"),
    rd(2, "", "treatment"),
    rd(4, "", "covariates"),
    rd(1, variance="hc3"),
    rd(1.5, deriv=1),
    rd(4, "", "effects"),
    rd(2, "even", "walk"),
    rd(2, bias="bounded"),
    default(2, bias="bounded"),
    default(2, "", "time"),
    default(2, period=1),
    *(default(4, design, "covariates") for design in ("", *HARD)),
    default(8, "", "effects"),
    *(contrast(3, design, "two-groups") for design in ("", *HARD)),
    *(
        shape(3, design, null=null)
        for design in ("", "skewed")
        for null in ("linear", "increasing")
    ),
    decompose(10, "counted", "seasons"),
    decompose(30, "counted", "seasons", robust=3),
    density(),
    *(density(1, design) for design in SHAPES),
    density(1, "", "weights"),
    density(8, at="data"),
    density(2, intervals="band"),
    density(2, period=1),
]
