import math

import numpy as np
import pytest

import nearfit
from nearfit import theory


def rising(x):
    return 0.5 + x


def test_moments_over_half_the_kernel():
    moments = theory.moments("epanechnikov", order=2, support=(0, 1))
    np.testing.assert_allclose(moments, [1 / 2, 3 / 16, 1 / 10], rtol=1e-14)
    np.testing.assert_array_equal(theory.moments(boundary=0), moments)
    matrix = theory.moment_matrix(boundary=0)
    np.testing.assert_array_equal(matrix, [moments[:2], moments[1:]])
    assert theory.moment_matrix(degree=0).shape == (1, 1)
    assert theory.moments("gaussian", 1, support=(0, np.inf))[1] == pytest.approx(0.3989422804)


def test_constants_are_attributes():
    edge = theory.constants("triangular", boundary=0)
    assert edge.variance_constant == pytest.approx(4.8)
    assert edge.bias_constant == pytest.approx(-0.05)
    matrix = edge.tables["matrix"]
    np.testing.assert_allclose(matrix["moment"] @ matrix["inverse"], np.eye(2), atol=1e-14)
    # For a local slope it is (μ4 - μ2²) / (2 μ2).
    slope = theory.constants("gaussian", degree=1, deriv=1)
    assert slope.design_constant == pytest.approx(1)


def test_the_equivalent_kernel_keeps_the_shape_of_u():
    u = np.array([[-0.5, 0.0], [0.5, np.nan]])
    values = theory.equivalent_kernel(u, "uniform", boundary=0)
    np.testing.assert_allclose(values, [[0, 4], [1, np.nan]], rtol=1e-14)
    assert theory.equivalent_kernel(0.0) == pytest.approx(0.75)


@pytest.mark.parametrize(("degree", "deriv"), [(0, 0), (1, 0), (3, 2)])
def test_prediction_weights_tend_to_the_equivalent_kernel(degree, deriv):
    n, h = 20000, 0.25
    x = (np.arange(n) + 0.5) / n
    shape = {"degree": degree, "deriv": deriv}
    weights = nearfit.prediction_weights(x, at=[0.3 * h], bandwidth=h, **shape)[0]
    limit = theory.equivalent_kernel(x / h - 0.3, boundary=0.3, **shape)
    np.testing.assert_allclose(weights * n * h ** (deriv + 1), limit, atol=1e-5 * limit.max())


def test_bandwidth_factor():
    assert theory.bandwidth_factor("gaussian", "epanechnikov") == pytest.approx(2.2138, abs=1e-4)
    with pytest.raises(nearfit.OptionError, match="kernel must be one of"):
        theory.bandwidth_factor("gaussian", "cosine")


def test_population_target_gives_a_float_or_an_array():
    settings = {"support": (0, 1), "bandwidth": 0.1}
    target = theory.population_target(lambda x: x, lambda x: 1, at=0.0, degree=0, **settings)
    assert isinstance(target, float)
    assert target == pytest.approx(0.1 * 3 / 8, rel=1e-13)
    lines = theory.population_target(rising, np.exp, at=[0, 0.5, 1], **settings)
    np.testing.assert_allclose(lines, [0.5, 1, 1.5], rtol=1e-13)


def test_a_large_sample_reaches_the_population_target():
    x = np.sqrt(0.25 + 2 * (np.arange(200_000) + 0.5) / 200_000) - 0.5
    settings = {"at": [0.01, 0.4], "bandwidth": 0.3, "degree": 2, "deriv": 1, "kernel": "tricube"}
    fit = nearfit.fit(x, np.sin(5 * x), intervals="none", **settings)
    target = theory.population_target(lambda x: math.sin(5 * x), rising, support=(0, 1), **settings)
    np.testing.assert_allclose(fit.estimate, target, rtol=1e-7)


def test_population_target_reports_trouble():
    settings = {"support": (0, 1), "bandwidth": 0.1}
    with pytest.raises(ZeroDivisionError):
        theory.population_target(lambda x: x / 0, rising, at=0, **settings)
    with pytest.raises(TypeError):
        theory.population_target(rising, str, at=0, **settings)
    with pytest.raises(nearfit.DataError, match="mean is nan"):
        theory.population_target(lambda x: math.nan, rising, at=0, **settings)
    with pytest.warns(nearfit.NearfitWarning, match="empty"):
        assert math.isnan(theory.population_target(rising, rising, at=3, **settings))


def test_conditional_error_is_that_of_the_prediction_weights():
    x = np.random.default_rng(3).uniform(size=300)
    settings = {"at": [x.max(), x.min(), 0.5], "span": 0.3, "weights": 1 + x}
    weights = np.asarray(nearfit.prediction_weights(x, **settings))
    error = theory.conditional_error(x, math.exp, sigma=rising, **settings)
    np.testing.assert_allclose(error.bias, weights @ np.exp(x) - np.exp(error.x), atol=1e-12)
    np.testing.assert_allclose(error.variance, weights**2 @ rising(x) ** 2, rtol=1e-8)

    values = theory.conditional_error(x, np.exp(x), sigma=2, **settings)
    np.testing.assert_allclose(values.variance, 4 * (weights**2).sum(axis=1), rtol=1e-8)
    assert "bias" not in values.tables["error"]

    slope = theory.conditional_error(x, rising, truth=lambda x: 1, deriv=1, at="data", span=0.5)
    np.testing.assert_allclose(slope.bias, 0, atol=1e-9)


def test_simulate_tabulates_each_setting():
    study = theory.simulate(
        at=0, degree=[0, 1], bandwidth=[0.05, 0.1], rows=1000, replications=50, intervals="none"
    )
    assert list(study.degree) == [0, 0, 1, 1]
    assert "coverage" not in study.tables["simulation"]
    np.testing.assert_allclose(study.slope[study.quantity == "bias"], [1, 2], atol=0.2)
    with pytest.raises(nearfit.OptionError, match="mean must be one of exponential"):
        theory.simulate(mean="cosine")
