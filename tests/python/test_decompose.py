"""Trend, seasons and remainder."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import nearfit
from bench.study.seasons import measure

CO2 = pd.read_csv(Path(__file__).parents[2] / "examples/co2.csv", parse_dates=["date"])


def wave(x, period):
    angle = 2 * np.pi * x / period
    return 2 * np.sin(angle + 1) + np.cos(2 * angle)


def drift(x):
    return 10 + 3 * np.sin(3 * x / x.max())


def noise(count, size=0.3, seed=0):
    return size * np.random.default_rng(seed).standard_normal(count)


def error(estimate, truth):
    return np.sqrt(np.mean((estimate - truth) ** 2))


@pytest.fixture
def monthly():
    x = np.arange(360.0)
    return x, drift(x) + wave(x, 12) + noise(len(x))


def test_the_parts_add_up_and_the_trend_is_a_fit_to_the_rest(monthly):
    x, y = monthly
    parts = nearfit.decompose(x, y, period=12, bandwidth=40)
    assert_allclose(parts.trend + parts.seasonal + parts.remainder, y)
    for deriv, curve in enumerate([parts.trend, parts.slope]):
        given = {"bandwidth": 40, "deriv": deriv, "at": "data", "intervals": "none"}
        assert_allclose(curve, nearfit.fit(x, y - parts.seasonal, **given).estimate)


@pytest.mark.parametrize("period", [2, 3, 7, 12, 52, 30.4])
@pytest.mark.parametrize("cycles", [2, 3, 20])
def test_a_line_and_a_pattern_without_noise_come_back(period, cycles):
    x = np.arange(max(cycles * period, 24))
    pattern = noise(int(period), 1)
    season = np.resize(pattern - pattern.mean(), len(x)) if period % 1 == 0 else wave(x, period)
    parts = nearfit.decompose(x, 5 + x / 10 + season, period=period, intervals="none")
    assert_allclose(parts.seasonal, season, atol=1e-4)
    assert_allclose(parts.slope, 0.1, atol=1e-4)


def test_uneven_times_in_any_order_need_no_filling():
    x = np.random.default_rng(1).uniform(0, 3000, 900)
    x = x[(x < 1200) | (x > 1500)]
    y = drift(x) + wave(x, 365.25) + noise(len(x))
    parts = nearfit.decompose(x, y, period=365.25)
    assert error(parts.seasonal, wave(x, 365.25)) < 0.05
    assert error(parts.trend, drift(x)) < 0.05
    assert_array_equal(nearfit.decompose(x[::-1], y[::-1], period=365.25).trend, parts.trend[::-1])


def test_a_missing_value_gets_a_trend_and_a_season(monthly):
    x, y = monthly
    y[100:108] = x[200] = np.nan
    with pytest.warns(nearfit.NearfitWarning, match="1 empty"):
        parts = nearfit.decompose(x, y, period=12)
    assert_allclose(parts.seasonal[100:108], wave(x[100:108], 12), atol=0.15)
    assert np.isfinite(parts.trend[100:108]).all()
    assert np.isnan([*parts.remainder[100:108], parts.seasonal[200], parts.trend[200]]).all()
    assert parts.dropped == 9


def test_two_seasons_are_told_apart_in_the_order_given():
    x = np.arange(24.0 * 7 * 12)
    y = drift(x) + wave(x, 24) + wave(x, 168) + noise(len(x))
    parts = nearfit.decompose(x, y, period=[168, 24])
    assert error(parts.seasonal, np.c_[wave(x, 168), wave(x, 24)]) < 0.04
    assert {"seasonal_168", "seasonal_24"} <= set(parts.to_pandas())


def test_a_season_drifts_only_if_it_has_to(monthly):
    x, y = monthly
    season = wave(x, 12) * (1 + np.sin(x / 60))
    growing = y - wave(x, 12) + season
    assert error(nearfit.decompose(x, growing, period=12).seasonal, season) < 0.15
    assert np.isnan(nearfit.decompose(x, y, period=12).seasonal_bandwidth)
    fixed = nearfit.decompose(x, y, period=12, seasonal_bandwidth="fixed").seasonal
    assert_allclose(fixed[12:], fixed[:-12], atol=1e-12)
    given = nearfit.decompose(x, growing, period=12, seasonal_bandwidth=50)
    assert_allclose(given.seasonal_bandwidth, 50)


def test_one_busy_day_in_the_year_is_part_of_the_season():
    x = np.arange(3650.0)
    season = 10.0 * (x % 365 == 200)
    parts = nearfit.decompose(x, season + noise(len(x)), period=365)
    assert parts.seasonal[season > 0].min() > 8


def test_a_season_that_is_never_seen_whole_averages_0_over_the_rows():
    x = np.arange(700.0)
    x = x[x % 7 < 5]
    season = np.array([3.0, -1, 0, 0, -2])[x.astype(int) % 7]
    parts = nearfit.decompose(x, drift(x) + season + noise(len(x)), period=7)
    assert error(parts.seasonal, season) < 0.06


def test_robust_passes_leave_outliers_in_the_remainder(monthly):
    x, y = monthly
    y[5::23] += 30
    parts = nearfit.decompose(x, y, period=12, robust=3)
    assert error(parts.seasonal, wave(x, 12)) < 0.08
    assert error(parts.trend, drift(x)) < 0.08
    assert not parts.weight[5::23].any()


def test_weights_discount_noisy_rows(monthly):
    x, y = monthly
    size = np.where(np.random.default_rng(2).random(len(x)) < 0.3, 30, 1)
    y = y + noise(len(x), seed=1) * (size - 1)
    parts = nearfit.decompose(x, y, period=12, weights=1 / size**2)
    assert error(parts.seasonal + parts.trend, wave(x, 12) + drift(x)) < 0.12


def test_the_multiplicative_form_is_that_of_the_logarithm(monthly):
    x, y = monthly
    logs = nearfit.decompose(x, np.log(y), period=12)
    parts = nearfit.decompose(x, y, period=12, multiplicative=True)
    assert_allclose(parts.trend * parts.seasonal * parts.remainder, y)
    assert_allclose([parts.trend_lower, parts.slope], [np.exp(logs.trend_lower), logs.slope])


def test_a_bend_in_the_trend_stays_out_of_the_season():
    x = np.arange(1095.0)
    parts = nearfit.decompose(x, drift(x) + wave(x, 365) + noise(len(x), 0.01), period=365)
    assert error(parts.seasonal, wave(x, 365)) < 0.01
    with pytest.warns(nearfit.NearfitWarning, match="too narrow"):
        nearfit.decompose(x[:730], parts.y[:730], period=365)


def test_a_trend_passes_over_a_short_event():
    x = np.arange(3650.0)
    y = wave(x, 365) + noise(len(x)) + 6 * (np.abs(x - 2000) < 5)
    assert nearfit.decompose(x, y, period=365).trend.max() < 2


def test_groups_and_threads_change_nothing(monthly):
    x, y = monthly
    both = nearfit.decompose(np.r_[x, x], np.r_[y, y**2], by=np.repeat(["a", "b"], len(x)))
    assert_array_equal(both.trend[len(x) :], nearfit.decompose(x, y**2, threads=1).trend)
    assert len(both.plot().axes) == 4


@pytest.mark.parametrize(("period", "rows"), [(4, 80), (7, 400), (12, 120), (24, 30_000)])
def test_a_whole_period_is_found_even_if_a_harmonic_is_stronger(period, rows):
    x = np.arange(float(rows))
    angle = 2 * np.pi * x / period
    y = drift(x) + np.sin(angle) + 2 * np.cos(2 * angle) + noise(rows)
    assert nearfit.decompose(x, y).period == period


def test_any_other_period_is_found_closely():
    x = np.arange(2000.0)
    assert nearfit.decompose(x, wave(x, 29.53) + noise(2000)).period == pytest.approx(29.53, 1e-3)


def test_serial_errors_are_seldom_taken_for_a_period():
    def has_period(seed):
        try:
            nearfit.decompose(np.arange(500), lfilter([1], [1, -0.8], noise(500, seed=seed)))
        except nearfit.DataError:
            return False
        return True

    assert sum(map(has_period, range(100))) <= 3


@pytest.mark.filterwarnings("error")
def test_dates_take_durations():
    parts = nearfit.decompose("date", "co2", data=CO2, period="1y", per="year")
    assert 1.2 < parts.slope.mean() < 1.4
    assert 5 < np.ptp(parts.seasonal[-52:]) < 8
    assert parts.to_pandas().index.equals(CO2.index)
    assert_array_equal(pickle.loads(pickle.dumps(parts)).trend, parts.trend)
    found = nearfit.decompose("date", "co2", data=CO2).period
    assert abs(found - parts.period) < np.timedelta64(1, "D")


def test_notices_point_to_a_cycle_that_is_followed():
    with pytest.warns(nearfit.NearfitWarning, match="decompose"):
        nearfit.fit("date", "co2", data=CO2)
    x = np.arange(1000.0)
    with pytest.warns(nearfit.NearfitWarning, match="give its period too"):
        nearfit.decompose(x, wave(x, 7) + wave(x, 90) + noise(1000), period=7)


@pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
@pytest.mark.parametrize(("rows", "period"), [(144, 12), (1000, 24)])
@pytest.mark.parametrize("rho", [0, 0.6])
def test_with_gaps_it_beats_stl_and_its_intervals_cover(rows, period, rho):
    random = np.random.default_rng(18)
    figures = np.mean([measure(random, rows, period, rho, 0.3) for _ in range(60)], axis=0)
    trend, stl_trend, season, stl_season, *coverages = figures[:6]
    assert trend < stl_trend
    assert season < stl_season
    assert min(coverages) > 0.92


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"period": 200}, "it takes 2"),
        ({"period": 1}, "at least 2"),
        ({"period": -12}, "positive"),
        ({"period": [12, 12]}, "twice"),
        ({"period": 12, "seasonal_bandwidth": 7}, "units of x"),
        ({"period": 12, "seasonal_bandwidth": [50, 60]}, "2 values for 1"),
        ({"intervals": "band"}, "in decompose"),
        ({"multiplicative": True}, "above 0"),
    ],
)
def test_refusals_name_the_cause(monthly, settings, message):
    x, y = monthly
    with pytest.raises(ValueError, match=message):
        nearfit.decompose(x, y - 10, **settings)


@pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
@pytest.mark.parametrize("seed", range(300))
def test_odd_designs_give_parts_or_a_reason(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([1, 2, 4, 9, 30, 200]))
    x = [np.arange(rows), random.integers(6, size=rows), random.lognormal(0, 3, rows)][seed % 3]
    y = [np.ones(rows), noise(rows), wave(x, 3) * 1e40, 1.0 * (x == x[0]) * 2][seed % 4]
    period = [None, 2, 3, [2.5, 5], 1e-3][seed % 5]
    try:
        parts = nearfit.decompose(x, y, period=period, robust=seed % 7 // 5)
    except nearfit.DataError:
        return
    seasons = parts.seasonal.reshape(rows, -1).sum(axis=1)
    assert_allclose(parts.trend + seasons + parts.remainder, y, atol=1e-9 * np.abs(y).max())
    assert np.abs(seasons).max() <= 10 * np.ptp(y) + 1e-9
