"""bias="bounded": worst-case intervals over the curves within a curvature."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
AT = np.array([-0.1, 0, 0.03, 0.1, 0.5, 0.93, 1])


def fit(x, y, **options):
    return nearfit.fit(x, y, bias="bounded", **options)


def worst_bias(x, weights, at):
    """By brute force: the sum of the sizes of the biases on hinges at many places."""
    edges = np.linspace(min(x.min(), at), max(x.max(), at), 4001)
    edges = np.sort(np.append(edges, at))
    knots = (edges[1:] + edges[:-1])[:, None] / 2
    hinges = np.maximum(np.where(knots > at, x - knots, knots - x), 0)
    return np.abs(hinges @ weights) @ np.diff(edges)


def weights_of(x, at, **options):
    return nearfit.fit(x, np.eye(len(x)), at=at, intervals="none", **options).estimate


def folded_reach(se, bias, level=0.95):
    return se * np.sqrt(stats.ncx2.ppf(level, 1, (bias / se) ** 2))


@pytest.mark.parametrize(("degree", "deriv"), [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0)])
@pytest.mark.parametrize(
    "window",
    [
        {"bandwidth": 0.25},
        {"span": 0.3},
        {"bandwidth": 0.1, "kernel": "gaussian"},
        {"bandwidth": 0.3, "kernel": "uniform", "weights": 1 + np.arange(400) % 5},
    ],
)
def test_the_bias_is_the_worst_that_the_weights_allow(wave, degree, deriv, window):
    x, y = wave
    options = {"degree": degree, "deriv": deriv, **window}
    worst = [
        worst_bias(x, row, at) for at, row in zip(AT, weights_of(x, AT, **options), strict=True)
    ]
    assert_allclose(fit(x, y, at=AT, curvature=7, **options).max_bias / 7, worst, rtol=1e-3)


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_the_limits_fold_the_bias_into_those_for_noise(wave, level):
    options = {"at": AT, "bandwidth": 0.2, "level": level, "intervals": "band,prediction"}
    plain = nearfit.fit(*wave, bias="ignored", **options)
    bounded = fit(*wave, curvature=30, **options)
    assert_array_equal(bounded.se, plain.se)
    spread = (plain.upper - plain.estimate) / stats.norm.ppf((1 + level) / 2)
    reach = folded_reach(spread, bounded.max_bias, level)
    assert_allclose(bounded.upper - bounded.estimate, reach)
    assert_allclose(bounded.estimate - bounded.lower, reach)
    assert_allclose(bounded.band_lower, plain.band_lower - bounded.max_bias)
    assert np.all(bounded.pred_upper > np.maximum(plain.pred_upper, bounded.upper))
    assert_allclose(fit(*wave, curvature=0, **options).lower, plain.lower)


@pytest.mark.parametrize("deriv", [0, 1])
@pytest.mark.parametrize("window", [{}, {"bandwidth": "cv"}])
def test_the_bound_holds_and_is_reached_across_a_gap(deriv, window):
    x = np.r_[np.linspace(0, 0.3, 200), np.linspace(0.7, 1, 200)]
    offset = x - 0.5
    y = offset * np.abs(offset) if deriv else offset**2
    result = fit(x, y, grid=101, degree=1, deriv=deriv, curvature=2, **window)
    error = np.abs(
        result.estimate - (2 * np.abs(result.x - 0.5) if deriv else (result.x - 0.5) ** 2)
    )
    assert np.all(error <= result.max_bias + 1e-12)
    assert error[50] > 0.95 * result.max_bias[50]


def test_a_window_with_one_x_has_a_bound_only_there():
    x = np.repeat(np.arange(6.0), 20)
    y = np.random.default_rng(1).normal(size=len(x))
    result = fit(x, y, at=[2, 2.1], bandwidth=0.4, curvature=1)
    assert result.max_bias[0] == 0
    assert np.isfinite([result.lower[0], result.estimate[1]]).all()
    assert np.isnan([result.max_bias[1], result.lower[1]]).all()
    assert "no_interval" in result.notice_codes


@pytest.mark.parametrize("deriv", [0, 1])
def test_many_targets_get_the_bias_that_each_would_alone(deriv):
    random = np.random.default_rng(2)
    x = np.sort(random.beta(1, 2, 20_000))
    y = random.normal(size=len(x))
    options = {"bandwidth": 0.1, "curvature": 1, "deriv": deriv}
    every = fit(x, y, at="data", **options)
    assert_allclose(every.max_bias[::97], fit(x, y, at=x[::97], **options).max_bias, rtol=0.02)
    assert_array_equal(fit(x, y, at="data", threads=1, **options).upper, every.upper)


@pytest.mark.parametrize("deriv", [0, 1])
@pytest.mark.parametrize("clustered", [False, True])
def test_the_default_window_gives_about_the_shortest_interval(deriv, clustered):
    random = np.random.default_rng(3)
    x = np.sort(random.random(8000))
    cluster = np.arange(len(x)) // 8
    y = 0.2 * random.normal(size=len(x)) + clustered * 0.5 * random.normal(size=len(x))[cluster]
    options = {"at": AT[1:], "curvature": 20, "deriv": deriv}
    options |= {"cluster": cluster} if clustered else {"variance": "model"}
    chosen = fit(x, y, **options)
    assert (chosen.method, chosen.degree) == ("shortest", 1)
    others = [
        fit(x, y, bandwidth=h, degree=1, kernel="biweight", **options)
        for h in np.geomspace(0.02, 0.5, 25)
    ]
    ratio = (chosen.upper - chosen.lower) / np.min([f.upper - f.lower for f in others], axis=0)
    assert ratio.mean() < 1.04
    assert ratio.max() < 1.1


@pytest.mark.parametrize("kind", ["plain", "discrete", "weights", "cluster", "covariates", "slope"])
def test_the_least_favourable_curve_is_covered_and_no_more(kind):
    random = np.random.default_rng(4)
    at, rows, covered, held = np.array([0, 0.25, 0.5, 0.75, 1]), 400, [], []
    for _ in range(200):
        x = random.integers(9, size=rows) / 8 if kind == "discrete" else random.random(rows)
        noise, options = random.normal(0, 0.3, rows), {"at": at}
        if kind == "weights":
            options["weights"] = random.integers(1, 10, rows)
            noise /= np.sqrt(options["weights"])
        if kind == "cluster":
            options["cluster"] = random.integers(50, size=rows)
            noise += random.normal(0, 0.2, 50)[options["cluster"]]
        if kind == "covariates":
            options["covariates"] = random.normal(size=rows)
            noise += options["covariates"] - options["covariates"].mean()
        if kind == "slope":
            options = {"at": at[[0, -1]], "deriv": 1}
        result = fit(x, 5 * x**2 + noise, curvature=10, intervals="band", **options)
        truth = 10 * result.x if kind == "slope" else 5 * at**2
        covered.append((result.lower <= truth) & (truth <= result.upper))
        held.append(np.all((result.band_lower <= truth) & (truth <= result.band_upper)))
    assert 0.93 <= np.mean(covered) <= 0.975
    assert np.mean(held) >= 0.95


def test_the_rule_of_thumb_is_a_quartic_until_the_data_reject_it():
    random = np.random.default_rng(5)
    x, noise = random.random(2000), random.normal(0, 0.3, 2000)
    y = np.exp(2 * x) + noise
    second = np.polynomial.Polynomial.fit(x, y, 4).deriv(2)
    assert_allclose(fit(x, y).curvature, np.abs(second.linspace(2000)[1]).max(), rtol=1e-5)
    assert 40**2 <= fit(x, np.sin(40 * x) + noise).curvature <= 3 * 40**2
    assert fit(np.round(2 * x), np.round(2 * x) ** 2).curvature == pytest.approx(2)
    with pytest.raises(nearfit.DataError, match="three distinct x; give curvature"):
        fit(np.round(x), y)


@pytest.mark.parametrize("curvature", [None, 30.0])
@pytest.mark.parametrize("deriv", [0, 1])
@pytest.mark.parametrize(("of_x", "of_y"), [(2.0**-200, 2.0**300), (2.0**150, 1.0), (1e3, -1e-3)])
def test_units_do_not_matter(wave, of_x, of_y, deriv, curvature):
    x, y = wave
    plain = fit(x, y, at=AT, deriv=deriv, curvature=curvature)
    unit, bend = abs(of_y) / of_x**deriv, abs(of_y) / of_x**2
    scaled = fit(of_x * x, of_y * y, at=of_x * AT, deriv=deriv, curvature=curvature and 30 * bend)
    assert_allclose(scaled.curvature / bend, plain.curvature)
    assert_allclose(scaled.max_bias / unit, plain.max_bias, rtol=1e-5)
    assert_allclose((scaled.upper - scaled.lower) / unit, plain.upper - plain.lower, rtol=1e-5)


def test_along_dates_the_curvature_is_per_the_unit_of_a_derivative(wave):
    days, y = np.round(1000 * wave[0]), wave[1]
    dates = np.datetime64("2020-01-01T00") + (24 * days).astype("m8[h]")
    plain = fit(days, y, curvature=4e-5)
    assert_allclose(fit(dates, y, curvature=4e-5).upper, plain.upper, rtol=1e-5)
    assert_allclose(fit(dates, y, curvature=49 * 4e-5, per="7d").upper, plain.upper, rtol=1e-5)


@pytest.mark.parametrize("extra", [{}, {"cluster": np.arange(400) // 4}, {"period": 1}])
def test_a_model_predicts_what_a_fit_gives(wave, extra):
    model, direct = fit(*wave, **extra), fit(*wave, at=AT, level=0.8, **extra)
    for fitted in (model, pickle.loads(pickle.dumps(model))):
        assert_array_equal(fitted(AT), direct.estimate)
        assert_array_equal(fitted.predict(AT, level=0.8).lower, direct.lower)
    assert np.all(direct.max_bias > 0)


def test_groups_and_responses_are_fitted_as_if_alone(wave):
    x, y = wave
    other = np.where(np.arange(400) % 9, y + 5 * x**2, np.nan)
    alone = [fit(x, each, at=AT) for each in (y, other)]
    upper = np.array([each.upper for each in alone])
    grouped = fit(np.r_[x, x], np.r_[y, other], by=np.arange(800) // 400, at=AT)
    assert_allclose(grouped.upper, upper.ravel())
    assert_allclose(grouped.tables["groups"]["curvature"], [each.curvature for each in alone])
    assert_allclose(grouped(AT), grouped.estimate)
    assert_allclose(fit(x, np.c_[y, other], at=AT).upper, upper.T)
    assert_allclose(fit(x, np.c_[y, 2 * y], at=AT).upper, np.c_[upper[0], 2 * upper[0]])
