"""The three ways in which intervals treat smoothing bias."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
AT = np.array([0.01, 0.3, 0.7, 0.99])


@pytest.mark.parametrize(("degree", "deriv"), [(0, 0), (1, 0), (2, 1)])
@pytest.mark.parametrize("variance", ["nn", "hc0", "hc1", "hc2", "hc3", "cluster"])
def test_corrected_gives_the_intervals_of_nprobust(wave, degree, deriv, variance):
    nprobust = pytest.importorskip("nprobust")
    x, y = wave
    labels = {"cluster": np.arange(len(x)) % 30} if variance == "cluster" else {}
    ours = labels or {"variance": variance}
    theirs = labels | {"vce": "hc1" if labels else variance}
    fit = nearfit.fit(
        x, y, at=AT, bandwidth=0.2, degree=degree, deriv=deriv, bias="corrected", **ours
    )
    peer = nprobust.lprobust(y, x, eval=AT, h=0.2, b=0.2, p=degree, deriv=deriv, **theirs)
    corrected, se, robust_se = np.asarray(peer.Estimate)[:, -3:].T
    assert_allclose(fit.se, se, rtol=1e-7)
    assert_allclose(fit.lower, corrected - 1.959963984540054 * robust_se, atol=1e-6)
    assert_allclose(fit.upper, corrected + 1.959963984540054 * robust_se, atol=1e-6)


def test_ignored_is_the_estimate_plus_or_minus_t_standard_errors(wave):
    fit = nearfit.fit(*wave, at=AT, bandwidth=0.2, bias="ignored")
    assert_allclose(fit.upper - fit.estimate, fit.estimate - fit.lower)
    assert_allclose((fit.upper - fit.estimate) / fit.se, 1.98, atol=0.02)
    assert fit.bias == "ignored"


@pytest.mark.parametrize("window", [{}, {"span": 0.4}])
def test_the_estimate_does_not_depend_on_it(wave, window):
    fit = nearfit.fit(*wave, at=AT, **window)
    for bias in ("corrected", "ignored"):
        other = nearfit.fit(*wave, at=AT, bias=bias, **window)
        assert_array_equal(other.estimate, fit.estimate)
        assert_array_equal(other(AT), fit.estimate)


def test_a_window_that_averages_the_seasons_shows_the_growth_of_co2():
    rows = pd.read_csv(Path(__file__).parents[2] / "examples/co2.csv", parse_dates=["date"])
    options = {"bandwidth": "5y", "degree": 1, "deriv": 1, "per": "year", "bias": "ignored"}
    rate = nearfit.fit("date", "co2", data=rows, at=["1965-01-01", "1987-01-01"], **options)
    assert 0.4 < rate.lower[0] < rate.upper[0] < rate.lower[1] < rate.upper[1] < 2.1
    assert np.all(rate.upper - rate.lower > 0.3)  # the years differ, not only the weeks


def test_a_discontinuity_can_ignore_it(wave):
    usual = nearfit.rd(*wave, cutoff=0.5)
    plain = nearfit.rd(*wave, cutoff=0.5, bias="ignored")
    assert plain.estimate == usual.estimate
    assert (plain.lower + plain.upper) / 2 == pytest.approx(plain.estimate)
    assert plain.upper - plain.lower < usual.upper - usual.lower
