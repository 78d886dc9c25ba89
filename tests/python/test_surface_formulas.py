"""A surface in a given window, against its definitions worked out with dense matrices."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit
from nearfit import Status

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

ROWS = 400
WINDOW = {"bandwidth": 0.6, "kernel": "epanechnikov"}


def sample(axes=2):
    random = np.random.default_rng(axes)
    x, at = random.random((ROWS, axes)), random.uniform(0.1, 0.9, (6, axes))
    return random, x, at, np.sin(3 * x[:, 0]) * x[:, 1]


def design(x, target, degree):
    """The monomials, with the constant and then the slopes first, and the kernel's weights."""
    offset = x - target
    terms = [
        offset[:, axes].prod(axis=1)
        for order in range(degree + 1)
        for axes in itertools.combinations_with_replacement(range(x.shape[1]), order)
    ]
    return np.transpose(terms), np.maximum(
        0, 1 - (offset**2).sum(axis=1) / WINDOW["bandwidth"] ** 2
    )


def smoother(x, at, degree, term=0):
    rows = []
    for target in at:
        terms, kernel = design(x, target, degree)
        rows.append(np.linalg.solve(terms.T * kernel @ terms, terms.T * kernel)[term])
    return np.array(rows)


def maximise(x, y, total, weights, target, degree, family):
    terms, kernel = design(x, target, degree)
    terms, y, total, weights = (v[kernel > 0] for v in (terms, y, total, weights * kernel))
    beta = np.zeros(terms.shape[1])
    for _ in range(50):
        odds = np.exp(terms @ beta)
        mean = odds / (1 + odds) if family == "binomial" else odds
        variance = mean * (1 - mean) if family == "binomial" else mean
        information = terms.T * (weights * total * variance) @ terms
        beta += np.linalg.solve(information, terms.T @ (weights * (y - total * mean)))
    return beta, variance, information


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize(("axes", "degree"), [(2, 0), (2, 1), (2, 2), (3, 2), (4, 1)])
def test_a_family_maximises_each_windows_likelihood(family, axes, degree):
    random, x, at, link = sample(axes)
    total, weights = random.integers(2, 9, ROWS), random.uniform(0.5, 2, ROWS)
    binomial = family == "binomial"
    y = (
        random.binomial(total, 1 / (1 + np.exp(-link)))
        if binomial
        else random.poisson(total * np.exp(link))
    )
    options = {"trials" if binomial else "exposure": total, "weights": weights, **WINDOW}
    fit = nearfit.fit(x, y, at=at, degree=degree, family=family, **options)
    beta = np.array([maximise(x, y, total, weights, target, degree, family)[0] for target in at])
    odds = np.exp(beta[:, 0])
    assert_allclose(fit.estimate, odds / (1 + odds) if binomial else odds, rtol=1e-9)
    assert np.all((fit.lower > 0) & (fit.lower < fit.estimate) & (fit.estimate < fit.upper))
    if degree:
        slopes = nearfit.fit(x, y, at=at, degree=degree, deriv=1, family=family, **options)
        assert_allclose(slopes.estimate, beta[:, 1 : 1 + axes], atol=1e-8)


def test_a_familys_rows_get_their_fits_and_leverages():
    random, x, _, link = sample()
    y, ones = random.poisson(np.exp(link)), np.ones(ROWS)
    fit = nearfit.fit(x, y, family="poisson", degree=1, extras="residuals", **WINDOW)
    for row in range(5):
        beta, _, information = maximise(x, y, ones, ones, x[row], 1, "poisson")
        rate = np.exp(beta[0])
        assert_allclose([fit.fitted[row], fit.residual[row]], [rate, y[row] - rate], atol=1e-9)
        assert_allclose(fit.leverage[row], rate * np.linalg.inv(information)[0, 0], rtol=1e-4)
    assert 1 <= fit.facts["dispersion"] < 1.3


def test_separated_outcomes_are_flagged_and_keep_their_intervals():
    _, x, _, _ = sample()
    at = [[0.05, 0.5], [0.4, 0.5], [0.6, 0.5], [0.95, 0.5]]
    fit = nearfit.fit(x, x[:, 0] > 0.5, at=at, family="binomial", bandwidth=0.3)
    assert_array_equal(fit.status, Status.UNCONVERGED)
    assert_allclose(fit.estimate, [0, 0, 1, 1], atol=1e-3)
    assert np.all((fit.lower <= fit.estimate) & (fit.estimate <= fit.upper))


def test_a_bad_count_is_named_by_its_row():
    _, x, _, _ = sample()
    with pytest.raises(nearfit.DataError, match=r"negative .* row 38"):
        nearfit.fit(x, np.where(np.arange(ROWS) == 37, -1, 1), family="poisson")


@pytest.mark.parametrize(("variance", "power"), [("hc0", 0), ("hc2", 1), ("hc3", 2)])
def test_ignored_and_corrected_follow_their_formulas(variance, power):
    stats = pytest.importorskip("scipy.stats")
    random, x, at, mean = sample()
    y = mean + random.normal(0, 0.1 + 0.3 * x[:, 0])
    hat, line, quadratic = smoother(x, x, 1), smoother(x, at, 1), smoother(x, at, 2)
    squares = (y - hat @ y) ** 2 / (1 - np.diag(hat)) ** power
    options = {"at": at, "degree": 1, "variance": variance, "level": 0.9, **WINDOW}

    ignored = nearfit.fit(x, y, bias="ignored", **options)
    se, df = np.sqrt(line**2 @ squares), (line**2).sum(axis=1) ** 2 / (line**4).sum(axis=1)
    assert_allclose(ignored.se, se, rtol=1e-8)
    assert_allclose(ignored.upper - line @ y, stats.t.ppf(0.95, df) * se, rtol=1e-5)

    corrected = nearfit.fit(x, y, bias="corrected", extras="corrected", **options)
    se = np.sqrt(quadratic**2 @ squares)
    assert_allclose([corrected.corrected, corrected.robust_se], [quadratic @ y, se], rtol=1e-8)
    assert_allclose(quadratic @ y - corrected.lower, stats.norm.ppf(0.95) * se, rtol=1e-5)
    assert_array_equal(corrected.estimate, ignored.estimate)


@pytest.mark.parametrize("deriv", [0, 1])
def test_clusters_are_summed_before_they_are_squared(deriv):
    random, x, at, mean = sample()
    cluster = np.arange(ROWS) % 25
    y = mean + random.normal(0, 0.2, ROWS) + random.normal(0, 0.2, 25)[cluster]
    hat, members = smoother(x, x, 1), cluster[:, None] == np.arange(25)
    companions = [design(x, x[i], 1)[1][cluster == cluster[i]].sum() for i in range(ROWS)]
    error = (y - hat @ y) / (1 - np.minimum(0.6, np.diag(hat) * companions))
    fit = nearfit.fit(x, y, at=at, degree=1, deriv=deriv, cluster=cluster, **WINDOW)
    for part in range(1 + deriv):
        scores = smoother(x, at, 1, deriv + part) * error @ members
        assert_allclose(fit.se.reshape(6, -1)[:, part], np.linalg.norm(scores, axis=1), rtol=1e-8)
    assert fit.facts["variance"] == "cluster"


def test_a_bands_multiplier_is_that_of_the_greatest_error():
    random, x, _, _ = sample()
    options = {"degree": 1, "bias": "ignored", "variance": "constant", "grid": 20, **WINDOW}
    fit = nearfit.fit(x, random.standard_normal(ROWS), intervals="band", **options)
    weights = smoother(x, fit.x, 1)
    errors = (
        weights @ random.standard_normal((ROWS, 4000)) / np.linalg.norm(weights, axis=1)[:, None]
    )
    multiplier = np.quantile(np.abs(errors).max(axis=0), 0.95)
    assert_allclose((fit.band_upper - fit.estimate) / fit.se, multiplier, rtol=0.04)
