"""Small seeded samples of known curves, and what the fit makes of them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri

import nearfit

AT = np.linspace(0, 1, 41)


def bump(x, middle, deviation):
    return np.exp(-0.5 * ((x - middle) / deviation) ** 2)


def line(x):
    return 1 + 2 * x


def sine(x):
    return np.sin(2 * np.pi * x)


def peak(x):
    return np.sin(8 * x - 4) + 2 * bump(x, 0.5, 0.044)


def faint_bump(x):
    return x + 0.5 * bump(x, 0.4, 0.04)


def scatter(curve, rows, deviation=lambda x: 0.3, design=lambda u: u):
    def draw(random):
        x = design(np.r_[0, random.random(rows - 2), 1])
        return {"x": x, "y": curve(x) + deviation(x) * random.standard_normal(rows)}

    return draw


def series(curve, rows, ar, ma=(), white=0.0):
    """ARMA errors, with `white` of their variance independent."""

    def draw(random):
        filter_ = [1, *ma], [1, *-np.array(ar)]
        scale = np.linalg.norm(lfilter(*filter_, np.eye(1, 2000)[0]))
        shared = lfilter(*filter_, random.standard_normal(rows + 500))[500:] / scale
        noise = np.sqrt(1 - white) * shared + np.sqrt(white) * random.standard_normal(rows)
        x = np.linspace(0, 1, rows)
        return {"x": x, "y": curve(x) + 0.3 * noise}

    return draw


def subjects(labelled):
    def draw(random):
        x = np.r_[0, random.random(98), 1]
        y = np.repeat(sine(x) + 0.3 * random.standard_normal(100), 5)
        rows = {"x": np.repeat(x, 5), "y": y + 0.05 * random.standard_normal(500)}
        return rows | ({"cluster": np.repeat(np.arange(100), 5)} if labelled else {})

    return draw


def clusters(random):
    """Twenty, each over a fifth of the range."""
    label = np.repeat(np.arange(20), 20)
    x = np.clip(label / 19 + 0.2 * (random.random(400) - 0.5), 0, 1)
    noise = random.standard_normal(20)[label] + random.standard_normal(400)
    return {"x": x, "y": sine(x) + 0.2 * noise, "cluster": label}


def drawn(rows, response):
    def draw(random):
        x = np.r_[0, random.random(rows - 2), 1]
        return {"x": x, "y": response(random, x).astype(float)}

    return draw


def regions(random):
    """Rates whose own variation outweighs the counting error wherever the population is large."""
    x, people = random.random(2000), np.exp(random.uniform(0, 7, 2000))
    cases = random.poisson(people * np.exp(sine(x)) * random.gamma(4, 1 / 4, 2000))
    return {"x": x, "y": cases, "exposure": people}


DOSES = np.array([0.25, 0.5, 1, 2, 4, 6, 8, 12, 24])


def concentration(x, z):
    return np.maximum(2, 100 * (np.exp(-x / 4) - np.exp(-2 * x)) * np.exp(0.4 * z))


def blood_samples(random):
    x = np.repeat(DOSES, 80)
    return {"x": x, "y": concentration(x, random.standard_normal(len(x)))}


def calibration(random):
    risk = expit(-4 + 2 * random.standard_normal(2000))
    return {"x": risk, "y": random.random(2000) < risk}


@dataclass(frozen=True)
class Setting:
    draw: Callable
    truth: Callable
    options: dict = field(default_factory=dict)
    at: np.ndarray = field(default_factory=lambda: AT)
    limits: str = ""


def of(curve, draw, *shape, **more):
    return Setting(draw(curve, *shape, **more), curve)


def with_options(setting, **options):
    return Setting(setting.draw, setting.truth, options, setting.at)


def steps(x):
    return 0.02 + 0.96 * (np.floor(5.999 * x) % 2)


def cycle(x):
    return 0.6 * np.sin(2 * np.pi * x * 1999 / 24)


def smoothed(curve, rows, **window):
    x = np.linspace(0, 1, rows)
    return lambda at: nearfit.fit(x, curve(x), at=at, intervals="none", **window).estimate


def growing(x):
    return 0.05 + 0.5 * x


def skewed(u):
    return np.expm1(6 * u) / np.expm1(6)


def saturating(x):
    return np.log(x + 0.003) / 2


def even(u):
    return np.linspace(0, 1, len(u))


def burst(x):
    return np.sin(600 * x) * bump(x, 0.6, 0.03)


def blocks(x):
    return np.floor(8.9 * x) ** 2 % 5 / 2


def cusps(x):
    return 1 + 9 / (1 + np.abs((6 * x) % 1 - 0.5) / 0.04) ** 4


def arches(x):
    return 1 + 4 * np.abs(np.sin(2.1 * np.pi / (x + 0.08)))


def crash(x):
    return 0.4 * bump(x, 0.53, 0.06) - 1.2 * bump(x, 0.35, 0.06)


def gapped(u):
    return np.where(u < 0.5, 0.7 * u, 0.3 + 0.7 * u)


SETTINGS = {
    "line": of(line, scatter, 300),
    "sine": of(sine, scatter, 300),
    "twelve rows": of(line, scatter, 12),
    "faint sine": of(lambda x: 0.07 * sine(x), scatter, 500),
    "peak": of(peak, scatter, 500),
    "narrow bump": of(lambda x: x + 1.5 * bump(x, 0.3, 0.015), scatter, 1000),
    "spike": of(lambda x: x + 3 * bump(x, 0.5, 0.0005), scatter, 20_000),
    "burst": Setting(
        scatter(burst, 1000, lambda x: 0.03, even), burst, at=np.linspace(0.5, 0.7, 41)
    ),
    "blocks": of(blocks, scatter, 10_000),
    "growing noise": of(sine, scatter, 500, deviation=growing),
    "skewed x": Setting(scatter(saturating, 200, design=skewed), saturating, at=skewed(AT)),
    "gap": of(sine, scatter, 300, design=gapped),
    "beyond the data": Setting(scatter(sine, 300), sine, at=np.linspace(1, 1.2, 9)),
    "slope": Setting(scatter(sine, 500), lambda x: 2 * np.pi * sine(x + 0.25), {"deriv": 1}),
    "third derivative": Setting(
        scatter(sine, 500), lambda x: -((2 * np.pi) ** 3) * sine(x + 0.25), {"deriv": 3}
    ),
    "band": Setting(scatter(peak, 500), peak, {"intervals": "band"}, limits="band_"),
    "band and a faint bump": Setting(
        scatter(faint_bump, 300), faint_bump, {"intervals": "band"}, limits="band_"
    ),
    "wide span": with_options(of(peak, scatter, 500), span=0.5),
    "corrected": with_options(of(sine, scatter, 500), bandwidth=0.15, bias="corrected"),
    "smoothed trend": Setting(
        series(peak, 2000, [0.8]),
        smoothed(peak, 2000, bandwidth=0.1),
        {"bandwidth": 0.1, "bias": "ignored"},
    ),
    "AR(0.6)": of(sine, series, 500, [0.6]),
    "AR(0.6) and a peak": of(peak, series, 500, [0.6]),
    "AR(0.95)": of(sine, series, 1000, [0.95]),
    "AR(0.98)": of(line, series, 1000, [0.98]),
    "ARMA": of(sine, series, 1000, [0.9], [-0.5]),
    "drift": of(sine, series, 1000, [0.9], white=0.7),
    "AR(2)": with_options(of(sine, series, 300, [1.5, -0.7]), variance="hac"),
    "cycle": of(cycle, series, 2000, [0.0]),
    "steps": Setting(
        scatter(steps, 180, lambda x: 0.02, even),
        steps,
        at=np.linspace(0, 1, 180),
    ),
    "subjects": Setting(subjects(False), sine),
    "subjects as clusters": Setting(subjects(True), sine),
    "clusters": Setting(clusters, sine),
    "rare events": Setting(
        drawn(5000, lambda random, x: np.log1p(random.poisson(0.002, len(x)))),
        lambda x: 0.002 * np.log(2) + 0 * x,
    ),
    "mostly zero": Setting(
        drawn(300, lambda random, x: (random.random(300) < 0.1) * random.lognormal(size=300)),
        lambda x: 0.1 * np.exp(0.5) + 0 * x,
    ),
    "2% ones": Setting(
        drawn(500, lambda random, x: random.random(500) < 0.02), lambda x: 0.02 + 0 * x
    ),
    "binomial": Setting(
        drawn(500, lambda random, x: random.random(500) < expit(1.5 * sine(x))),
        lambda x: expit(1.5 * sine(x)),
        {"family": "binomial"},
    ),
    "binomial, rare": Setting(
        drawn(500, lambda random, x: random.random(500) < expit(sine(x) - 3.5)),
        lambda x: expit(sine(x) - 3.5),
        {"family": "binomial"},
    ),
    "binomial steps": Setting(
        drawn(180, lambda random, x: random.random(180) < steps(x)), steps, {"family": "binomial"}
    ),
    "calibration": Setting(
        calibration, lambda x: x, {"family": "binomial"}, np.array([0.001, 0.01, 0.05, 0.2, 0.5])
    ),
    "peaks of counts": Setting(
        drawn(10_000, lambda random, x: random.poisson(cusps(x))), cusps, {"family": "poisson"}
    ),
    "arches of counts": Setting(
        drawn(20_000, lambda random, x: random.poisson(arches(x))), arches, {"family": "poisson"}
    ),
    "regions": Setting(regions, lambda x: np.exp(sine(x)), {"family": "poisson"}),
    "quantile": Setting(
        scatter(sine, 500, growing),
        lambda x: sine(x) + growing(x) * ndtri(0.95),
        {"quantile": 0.95},
    ),
    "median of a crash": Setting(
        scatter(crash, 120, lambda x: 0.02 + 0.25 * bump(x, 0.55, 0.2)), crash, {"quantile": 0.5}
    ),
    "far quantile": Setting(
        scatter(line, 1000), lambda x: line(x) + 0.3 * ndtri(0.99), {"quantile": 0.99}
    ),
    "quantile on a floor": Setting(
        blood_samples, lambda x: concentration(x, ndtri(0.05)), {"quantile": 0.05}, DOSES[:7]
    ),
}


@dataclass(frozen=True)
class Outcome:
    coverage: float  # percent; for a band, of the whole curve
    worst: float  # the same at the worst target
    width: float  # the median
    error: float  # the root mean square


def measure(name, samples=100):
    setting, random = SETTINGS[name], np.random.default_rng(0)
    truth = setting.truth(setting.at)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nearfit.NearfitWarning)
        fits = [
            nearfit.fit(**setting.draw(random), at=setting.at, threads=1, **setting.options)
            for _ in range(samples)
        ]
    estimate, lower, upper = (
        np.array([getattr(fit, column) for fit in fits])
        for column in ("estimate", setting.limits + "lower", setting.limits + "upper")
    )
    held = (lower <= truth) & (truth <= upper)
    return Outcome(
        100 * np.mean(held.all(axis=1) if setting.limits else held),
        100 * held.mean(axis=0).min(),
        float(np.median(upper - lower)),
        float(np.sqrt(np.mean((estimate - truth) ** 2))),
    )
