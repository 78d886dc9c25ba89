"""A fit whose x wraps around."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

AROUND = np.arange(0, 360, 7.5)
SHAPES = {
    "flat": lambda x: 0 * x,
    "wave": lambda x: np.sin(np.radians(x)),
    "peak": lambda x: 2 * np.exp(8 * (np.cos(np.radians(x)) - 1)),
}


def compass(rows=400, seed=0, shape="wave"):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 360, rows)
    return x, SHAPES[shape](x) + 0.5 * random.standard_normal(rows)


@pytest.mark.parametrize(
    "options",
    [
        {"bandwidth": 40},
        {"bandwidth": 180, "degree": 2, "deriv": 1},
        {"bandwidth": 15, "kernel": "gaussian"},
        {"span": 0.3},
        {"span": 1, "degree": 3},
        {"neighbors": 50, "quantile": 0.7},
        {"bandwidth": 60, "family": "poisson"},
    ],
)
def test_a_given_window_is_the_fit_to_rows_at_their_nearest_turn(options):
    x, y = compass()
    y = np.round(np.exp(y)) if "family" in options else y
    turns = np.random.default_rng(1).integers(-3, 3, len(x))
    options = options | {"intervals": "none"}
    fit = nearfit.fit(x + 360 * turns, y, period=360, at=AROUND, **options)
    each = [nearfit.fit((x - at + 180) % 360 - 180, y, at=0, **options) for at in AROUND]
    assert_allclose(fit.estimate, [one.estimate[0] for one in each], atol=1e-7)
    assert_array_equal(fit.count, [one.count[0] for one in each])
    assert_array_equal(fit.x, AROUND)
    assert (fit.rows, fit.flagged, fit.period) == (len(x), 0, 360)


def test_each_target_may_have_its_own_bandwidth():
    x, y = compass()
    fit = nearfit.fit(x, y, period=360, at=AROUND, bandwidth=30 + AROUND / 4)
    assert_allclose(fit.bandwidth, 30 + AROUND / 4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"deriv": 1},
        {"robust": 2},
        {"quantile": [0.2, 0.8]},
        {"family": "binomial"},
        {"intervals": ["prediction", "band"], "extras": "corrected"},
        {"bandwidth": 50, "variance": "hc1", "bias": "corrected"},
        {"span": "aicc"},
        {"bandwidth": "cv", "degree": "auto"},
        *({"bandwidth": name} for name in ("rot", "plugin", "cv", "gcv", "aicc")),
    ],
)
def test_the_curve_and_its_limits_have_no_seam(options):
    x, y = compass(shape="peak")
    y = 1.0 * (y > 0.5) if "family" in options else y
    fit = nearfit.fit(x, y, period=360, grid=7201, **options)
    assert fit.x[-1] - fit.x[0] == pytest.approx(360)
    for curve in (fit.estimate, fit.lower, fit.upper):
        assert_allclose(curve[0], curve[-1], atol=1e-9)
        assert np.abs(np.diff(curve, axis=0)).max() < (
            0.1 if "quantile" in options else 0.01
        ) * np.ptp(curve)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("bandwidth", ["auto", "cv"])
def test_intervals_cover(shape, bandwidth):
    truth = SHAPES[shape](AROUND)
    fits = [
        nearfit.fit(*compass(200, seed, shape), period=360, at=AROUND, bandwidth=bandwidth)
        for seed in range(100)
    ]
    assert np.mean([(fit.lower <= truth) & (truth <= fit.upper) for fit in fits]) > 0.92
    assert max(np.median(fit.bandwidth) for fit in fits) < 200


def test_turning_the_compass_turns_the_curve():
    x, y = compass()
    turned = nearfit.fit((x + 100) % 360, y, period=360, at=AROUND + 100)
    assert_allclose(turned.estimate, nearfit.fit(x, y, period=360, at=AROUND).estimate, atol=1e-6)


def test_rows_predictions_groups_and_responses_agree():
    x, y = compass()
    y[3] = np.nan
    fit = nearfit.fit(x, y, period=360, at="data", extras="residuals")
    assert_allclose(np.delete(fit.fitted, 3), np.delete(fit.estimate, 3), atol=1e-9)
    assert_allclose(fit.predict(x[:5] - 720).estimate, fit.estimate[:5], atol=1e-9)
    groups = nearfit.fit(
        np.r_[x, x], np.r_[y, -y], by=np.repeat([1, 2], 400), period=360, at="data"
    )
    assert_allclose(groups.estimate, np.r_[fit.estimate, -fit.estimate], atol=1e-9)
    both = nearfit.fit(x, np.c_[y, -y], period=360, at="data")
    assert_allclose(both.estimate, np.c_[fit.estimate, -fit.estimate], atol=1e-9)


def test_times_fold_into_exact_ties():
    hours = np.arange(24 * 200)
    y = np.sin(hours * np.pi / 12) + np.random.default_rng(2).standard_normal(len(hours))
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(hours, "h")
    fit = nearfit.fit(times, y, period="1d", grid=25)
    assert_allclose(
        fit.estimate, nearfit.fit(hours % 24, y, period=24, grid=25).estimate, atol=1e-3
    )
    assert fit.period == np.timedelta64(1, "D")
    assert np.ptp(fit.plot().get_xlim()) < 1.2


def test_refusals_name_the_cause():
    x, y = compass()
    with pytest.raises(nearfit.OptionError, match="at most half"):
        nearfit.fit(x, y, period=360, bandwidth=200)
    with pytest.raises(nearfit.DataError, match="only 400 rows"):
        nearfit.fit(x, y, period=360, neighbors=401)
    with pytest.raises(nearfit.DataError, match="row 8"):
        nearfit.fit(x, np.where(np.arange(400) == 7, -1, 1), period=360, family="poisson")
    with pytest.raises(nearfit.OptionError, match="with period"):
        nearfit.fit(np.c_[x, y], y, period=360)


@pytest.mark.parametrize("x", [[5], [5, 5, 5], [0, 360], [1, 2], [0, 90, 180, 270], [1, 2, 3] * 9])
@pytest.mark.parametrize("bandwidth", ["auto", "cv", 180])
def test_a_constant_comes_back_from_very_few_places(x, bandwidth):
    fit = nearfit.fit(x, np.full(len(x), 2.0), period=360, at="data", bandwidth=bandwidth)
    assert_allclose(fit.estimate, 2)
