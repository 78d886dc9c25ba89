"""Inputs on which a default curve or its limits can go plainly wrong."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from study import DOSES, SETTINGS, blocks, faint_bump, peak, sine, steps

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
EXAMPLES = Path(__file__).parents[2] / "examples"


def turning_points(values):
    signs = np.sign(np.diff(values))
    return np.count_nonzero(np.diff(signs[signs != 0]))


def in_a_stream(x, y, **options):
    state = nearfit.Accumulator(**options)
    while state.add(x, y).end_pass():
        pass
    return state.finish()


def test_a_ribbon_is_smooth_and_centred(wave):
    fit = nearfit.fit(*wave)
    assert_allclose(fit.upper - fit.estimate, fit.estimate - fit.lower)
    assert [turning_points(curve) for curve in (fit.lower, fit.estimate, fit.upper)] == [2, 2, 2]


def test_auto_chooses_kernel_and_degree_only_if_neither_is_given(wave):
    def chosen(**options):
        fit = nearfit.fit(*wave, **options)
        return fit.kernel, fit.degree

    assert chosen() == ("biweight", 2)
    assert chosen(degree=1) == chosen(kernel="epanechnikov") == ("epanechnikov", 1)
    assert chosen(bandwidth=0.1) == chosen(bandwidth="cv") == ("epanechnikov", 1)


def test_the_slope_of_a_line_is_found():
    random = np.random.default_rng(0)
    draws = (random.random(500) for _ in range(100))
    fits = [nearfit.fit(x, 2 * x + random.normal(size=500), deriv=1, grid=21) for x in draws]
    assert np.mean([fit.lower > 0 for fit in fits]) > 0.9


@pytest.mark.parametrize("labelled", [False, True])
def test_copies_of_the_rows_add_nothing(labelled):
    rows = np.loadtxt(EXAMPLES / "engel.csv", delimiter=",", skiprows=1)
    at, labels = np.linspace(400, 2000, 9), np.tile(np.arange(len(rows)), 4)
    once = nearfit.fit(*rows.T, at=at)
    copies = nearfit.fit(*np.tile(rows, (4, 1)).T, at=at, cluster=labels if labelled else None)
    assert np.all((once.lower < copies.estimate) & (copies.estimate < once.upper))
    assert_allclose(copies.upper - copies.lower, once.upper - once.lower, rtol=0.6)


@pytest.mark.parametrize(("copies", "fit"), [(1, nearfit.fit), (3000, in_a_stream)])
def test_the_curve_rises_steadily_between_doses(copies, fit):
    x = np.repeat([0, 0.01, 0.1, 1, 10, 100], 3 * copies)
    curve = fit(x, x / (1 + x) + np.tile([-0.01, 0, 0.01], 6 * copies), at=np.linspace(10, 100, 46))
    assert np.all(np.diff(curve.estimate) > 0)
    assert 0.9 < curve.estimate[0] < curve.estimate[-1] < 1
    assert np.all(curve.upper - curve.lower < 0.5)


def test_a_quantile_falls_between_the_last_samples():
    x = np.repeat(DOSES, 80)
    noise = np.exp(0.4 * np.random.default_rng(0).normal(size=len(x)))
    y = 100 * (np.exp(-x / 4) - np.exp(-2 * x)) * noise
    fit = nearfit.fit(x, y, quantile=0.95, at=np.linspace(12, 24, 49))
    assert np.all(np.diff(fit.estimate) < 0)


def test_a_stream_finds_a_cycle_that_is_shorter_than_its_bins():
    x = np.arange(400_000.0)
    curve = in_a_stream(x, sine(x / 24) + 0.5 * np.random.default_rng(0).normal(size=len(x)))
    truth = sine(curve.x / 24)
    assert np.std(curve.estimate - truth) < 0.3
    assert np.mean((curve.lower < truth) & (truth < curve.upper)) > 0.9


@pytest.mark.parametrize("name", ["steps", "cycle", "rare events", "blocks", "peaks of counts"])
def test_signal_and_rare_events_are_not_called_correlation(name):
    random, setting = np.random.default_rng(1), SETTINGS[name]
    fits = [nearfit.fit(**setting.draw(random), grid=3, **setting.options) for _ in range(20)]
    assert sum("serial_correlation" in fit.facts for fit in fits) <= 2


def test_limits_stay_within_what_y_can_be():
    t = np.arange(30.0)
    median = nearfit.fit(t, 5.0 * (t % 10 == 3), quantile=0.5)
    assert np.all((median.lower >= 0) & (median.upper <= 5))
    counts = np.where(t == 14, 500, np.tile([2, 3, 1, 4, 2], 6))
    assert nearfit.fit(t, counts, family="poisson").upper.max() < 1000
    ones = nearfit.fit(t, 1.0 * (t > 25), at="data", intervals="band", extras="residuals")
    assert np.all((ones.band_lower >= 0) & (ones.band_upper <= 1))
    assert_allclose(ones.fitted, ones.estimate, atol=1e-9)


@pytest.mark.parametrize("curve", [blocks, steps, peak, faint_bump, lambda x: 1.0 * (x > 0.8)])
@pytest.mark.parametrize("rows", [300, 5000])
def test_a_curve_without_noise_is_followed_and_not_called_correlation(curve, rows):
    for seed in range(10):
        x = np.random.default_rng(seed).random(rows)
        fit = nearfit.fit(x, curve(x), at="data")
        assert np.quantile(np.abs(fit.estimate - curve(x)), 0.98) < 0.01
        assert np.all(np.isfinite(fit.upper - fit.lower))
        assert "serial_correlation" not in fit.facts


def test_a_gross_error_leaves_the_far_curve_alone(wave):
    x, y = wave
    spoilt = nearfit.fit(x, np.where(x == np.sort(x)[40], 1e15, y), at=0.8)
    assert spoilt.upper - spoilt.lower < 0.3
    assert spoilt.estimate == pytest.approx(np.sin(4.8), abs=0.1)


@pytest.mark.parametrize("window", [{}, {"bandwidth": 4}])
def test_a_default_grid_that_aliases_the_curve_says_so(window):
    hour = np.arange(8760.0)
    y = sine(hour / 24) + 0.3 * np.random.default_rng(0).normal(size=len(hour))
    with pytest.warns(nearfit.NearfitWarning, match="detail that falls between the 200 targets"):
        fit = nearfit.fit(hour, y, **window)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        finer = nearfit.fit(hour, y, grid=fit.resolving_grid, **window)
    assert np.count_nonzero(np.diff(np.sign(finer.estimate))) >= 2 * 365 - 2
    assert "resolving_grid" not in nearfit.fit(hour, y, bandwidth=200).facts


def ar1(random, n, memory=0.7):
    return lfilter([1], [1, -memory], random.standard_normal(n))


def test_the_residual_sd_of_correlated_errors_is_theirs():
    random = np.random.default_rng(0)
    serial = nearfit.fit(np.arange(5000.0), ar1(random, 5000))
    assert serial.facts["residual_sd"] == pytest.approx(1 / np.sqrt(1 - 0.49), rel=0.1)
    shared = np.repeat(random.standard_normal(300), 10) + random.standard_normal(3000)
    tied = nearfit.fit(np.repeat(np.arange(300.0), 10), shared)
    assert tied.facts["residual_sd"] == pytest.approx(np.sqrt(2), rel=0.1)


@pytest.mark.parametrize("blur", [0.05, 5])
def test_a_separate_time_gives_the_true_standard_error(blur):
    random = np.random.default_rng(1)
    time = np.arange(1000.0)
    x = time / 1000 + blur * random.standard_normal(1000)
    settings = {"bandwidth": 0.7 * x.std(), "at": [x.mean()]}
    weights = nearfit.prediction_weights(x, **settings)[0]
    truth = np.sqrt(weights @ (0.7 ** np.abs(time - time[:, None]) / (1 - 0.49)) @ weights)
    errors = [nearfit.fit(x, ar1(random, 1000), time=time, **settings).se[0] for _ in range(20)]
    assert np.mean(errors) == pytest.approx(truth, rel=0.15)


@pytest.mark.parametrize(("rows", "seed"), [(10**5, 3), (10**5, 17), (10**6, 3), (10**6, 28)])
def test_noise_in_a_long_series_is_not_taken_for_a_jump(rows, seed):
    random = np.random.default_rng(seed)
    x = np.sort(random.random(rows))
    fit = nearfit.fit(x, np.sin(6 * x) + random.standard_normal(rows), grid=1000)
    assert fit.se.max() < 5 * np.median(fit.se)
