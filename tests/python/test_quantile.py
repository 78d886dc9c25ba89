"""Quantile curves, against the optimum of their linear programs."""

import numpy as np
import pytest

import nearfit
from nearfit import Status

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

KERNELS = {
    "epanechnikov": lambda u: np.maximum(0, 1 - u**2),
    "biweight": lambda u: np.maximum(0, 1 - u**2) ** 2,
    "triweight": lambda u: np.maximum(0, 1 - u**2) ** 3,
    "triangular": lambda u: np.maximum(0, 1 - u),
    "tricube": lambda u: np.maximum(0, 1 - u**3) ** 3,
    "uniform": lambda u: 1.0 * (u <= 1 + 1e-12),
    "gaussian": lambda u: np.exp(-(u**2) / 2) * (u < 9),
}


def draw(kind, n, seed=0):
    rng = np.random.default_rng(seed)
    x, weights = rng.random(n), np.ones(n)
    y = np.sin(6 * x) + (0.2 + x) * rng.standard_t(2, n)
    if kind == "weighted":
        weights = rng.lognormal(0, 2, n)
    elif kind == "counts":
        y = 1.0 * rng.poisson(3 * x)
    elif kind == "lattice":
        x = rng.integers(41, size=n) / 40
        y = np.round(40 * x + rng.normal(size=n))
        weights = 1.0 * rng.integers(1, 4, n)
    elif kind == "line":
        y = 0.1 + 0.7 * x + (rng.random(n) < 0.2) * rng.normal(size=n)
    return x, y, weights


def assert_optimal(x, y, weights, tau, checked=slice(None), **options):
    """Rebuilds each polynomial from its derivatives, and compares its loss with the least."""
    linprog = pytest.importorskip("scipy.optimize").linprog
    terms = options["degree"] + 1
    fits = [
        nearfit.fit(x, y, weights=weights, quantile=tau, deriv=k, intervals="none", **options)
        for k in range(terms)
    ]
    assert not (fits[0].status & Status.UNCONVERGED).any()
    for i in np.arange(len(fits[0].x))[checked]:
        h = fits[0].bandwidth[i]
        u = (x - fits[0].x[i]) / h
        w = weights * KERNELS[options["kernel"]](abs(u))
        design, own, w = np.vander(u[w > 0], terms, increasing=True), y[w > 0], w[w > 0]
        scales = np.cumprod([1, *(h / np.arange(1, terms))])
        residual = own - design @ (scales * [fit.estimate[i] for fit in fits])
        loss = w @ (residual * (tau - (residual < 0)))
        bounds = np.c_[(tau - 1) * w, tau * w]
        tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
        basis = np.linalg.qr(design)[0].T
        dual = linprog(-own, A_eq=basis, b_eq=np.zeros(terms), bounds=bounds, options=tight)
        assert loss == pytest.approx(-dual.fun, rel=1e-8, abs=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", ["plain", "weighted", "counts", "lattice", "line"])
def test_the_optimum_is_reached(kernel, kind):
    x, y, weights = draw(kind, 2000)
    bandwidth = 0.11 if kernel == "gaussian" else 0.31
    for degree, tau, window in [
        (0, 0.5, {"bandwidth": bandwidth, "grid": 7}),
        (1, 0.9, {"bandwidth": bandwidth, "at": "data"}),
        (2, 0.3, {"span": 0.4, "at": "data"}),
    ]:
        checked = slice(0, None, 3 if "grid" in window else 701)
        assert_optimal(x, y, weights, tau, checked, kernel=kernel, degree=degree, **window)


@pytest.mark.parametrize("degree", range(3, 8))
def test_high_degrees(degree):
    for kind in ("weighted", "counts"):
        options = {"kernel": "tricube", "span": 0.5, "grid": 300, "degree": degree}
        assert_optimal(*draw(kind, 1500), 0.25, slice(0, None, 149), **options)


@pytest.mark.parametrize("tau", [1e-4, 0.02, 0.5, 0.999])
def test_small_windows_and_far_tails(tau):
    options = {"kernel": "epanechnikov", "at": "data", "degree": 1}
    assert_optimal(*draw("plain", 30), tau, neighbors=5, **options)
    assert_optimal(*draw("plain", 1500), tau, slice(0, None, 400), span=0.8, **options)
