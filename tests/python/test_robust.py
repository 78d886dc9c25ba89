"""Robust passes where many rows lie flat."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nearfit
from nearfit.compat import loess, lowess

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(0)
X, NOISE, OTHER, CHANCE = (
    RANDOM.random(500),
    0.3 * RANDOM.normal(size=500),
    *RANDOM.random((2, 500)),
)
RAMP = np.maximum(0, 10 * (X - 0.7) + NOISE)
SHAPES = {
    "ramp": RAMP,
    "late ramp": np.maximum(0, 10 * (X - 0.9) + NOISE),
    "ceiling": np.minimum(7.3, 7.3 + 10 * (X - 0.3) + NOISE),
    "floor and ceiling": np.clip(10 * (X - 0.35) + NOISE, 0, 3),
    "exact line, then noise": 1 + 2 * X + RAMP,
    "tenths": np.round(RAMP, 1),
    "rain": (CHANCE < 0.3) * (1 + OTHER),
}
NEAR = 0.15  # half the noise of a row
AT_ROWS = {"at": "data", "intervals": "none"}


def smooth(x, y, **options):
    return nearfit.fit(x, y, **AT_ROWS, **options).estimate


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("span", [0.1, 0.2])
def test_a_curve_stays_near_the_plain_fit_and_still_sheds_outliers(shape, span):
    y = SHAPES[shape]
    plain = smooth(X, y, span=span)
    for given in [y, y + 50 * (np.arange(len(y)) < 5)]:
        assert_allclose(smooth(X, given, span=span, robust=3), plain, atol=NEAR)
        assert_allclose(lowess(given, X, span, return_sorted=False), plain, atol=NEAR)
        symmetric = loess(X, given, span=span, degree=1, family="symmetric")
        assert_allclose(symmetric.outputs.fitted_values, plain, atol=NEAR)


@pytest.mark.parametrize("window", [{"span": 2 / 3}, {"bandwidth": 0.1}], ids=str)
def test_other_windows(window):
    assert_allclose(smooth(X, RAMP, robust=3, **window), smooth(X, RAMP, **window), atol=NEAR)


@pytest.mark.parametrize("shape", ["ramp", "ceiling", "tenths", "rain"])
@pytest.mark.parametrize("options", [{}, {"tolerance": 0.01}], ids=str)
def test_a_surface_stays_near_the_plain_fit(shape, options):
    x, y = np.c_[X, OTHER], SHAPES[shape]
    robust = smooth(x, y + 50 * (np.arange(len(y)) < 5), span=0.2, robust=3, **options)
    assert_allclose(robust, smooth(x, y, span=0.2), atol=NEAR)


@pytest.mark.parametrize(
    "x", [X, np.round(X, 1), np.c_[X, OTHER]], ids=["curve", "ties", "surface"]
)
def test_lone_spikes_are_outliers_in_any_order(x):
    y = 4 + (CHANCE < 0.08) * (1 + OTHER)
    for order in [np.arange(len(y)), np.argsort(y)]:
        assert_allclose(smooth(x[order], y[order], span=0.4, robust=5), 4, atol=1e-9)


def test_spikes_that_outnumber_a_ramp_do_not_set_its_scale():
    x = np.linspace(0, 1, 2000)
    y = np.maximum(0, 40 * (x - 0.96) + np.resize(NOISE, len(x)))
    spikes = 30 * ((np.arange(len(x)) % 15 == 0) & (x < 0.85))
    assert_allclose(smooth(x, y + spikes, span=0.03, robust=3), smooth(x, y, span=0.03), atol=NEAR)


def test_a_y_of_0_and_1_is_sent_to_its_family():
    y = np.append(CHANCE[1:] < 0.1, np.nan)
    for call in [
        lambda: nearfit.fit(X, y, robust=3),
        lambda: nearfit.fit(np.c_[X, OTHER], y, robust=1),
        lambda: nearfit.bandwidth(X, y, robust=3),
    ]:
        with pytest.raises(nearfit.DataError, match=r"y holds only 0 and 1.*family=binomial"):
            call()
    with pytest.raises(nearfit.DataError, match="response 2 holds only 0 and 1"):
        nearfit.fit(X, np.c_[RAMP, y], robust=3)
    assert_allclose(smooth(X, np.ones(len(X)), span=0.3, robust=3), 1)


def test_the_adapter_gives_0_and_1_their_plain_fit():
    y = CHANCE < 0.1
    assert_allclose(lowess(y, X, return_sorted=False), smooth(X, y, span=2 / 3), atol=1e-12)
