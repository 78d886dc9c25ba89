"""nearfit.rd with serial errors, clusters on both sides of the cutoff, and fixed effects."""

import numpy as np
import pytest

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


def series(random, n, persistence):
    errors = random.normal(size=n)
    for i in range(1, n):
        errors[i] = persistence * errors[i - 1] + np.sqrt(1 - persistence**2) * errors[i]
    return errors


def assert_calibrated(results, truth=0):
    """The intervals cover, and are about as wide as the estimates' spread calls for."""
    assert np.mean([each.lower < truth < each.upper for each in results]) >= 0.9
    spread = np.std([each.corrected for each in results])
    assert np.median([each.robust_se for each in results]) < 1.25 * spread


@pytest.mark.parametrize("n", [200, 2000])
def test_serial_errors_are_allowed_for_by_default(n):
    random, x = np.random.default_rng(n), np.linspace(-1, 1, n)
    assert_calibrated([nearfit.rd(x, np.sin(2 * x) + series(random, n, 0.7)) for _ in range(300)])


def test_a_jump_neither_hides_nor_mimics_serial_errors():
    random, x = np.random.default_rng(1), np.arange(-400.0, 400)
    errors = series(random, len(x), 0.7)
    level, jumping = nearfit.rd(x, errors), nearfit.rd(x, errors + 50 * (x >= 0))
    assert (level.variance, level.notice_codes) == ("hac", ["correlated"])
    assert 0.5 < level.serial_correlation < 0.8
    assert 3 < level.variance_inflation < 9
    assert jumping.upper - 50 == pytest.approx(level.upper, rel=1e-5)
    assert nearfit.rd(x, random.normal(size=len(x)) + 50 * (x >= 0)).variance == "nn"


@pytest.mark.parametrize("scale", [1e-140, 1e140])
def test_serial_errors_in_any_units(scale):
    x, y = np.arange(-200.0, 200), series(np.random.default_rng(1), 400, 0.7)
    assert nearfit.rd(x, scale * y).upper / scale == pytest.approx(nearfit.rd(x, y).upper, rel=1e-5)


@pytest.mark.parametrize(
    "draw",
    [
        lambda random, x: np.sin(9 * x) + 0.1 * random.normal(size=len(x)),
        lambda random, x: np.sin(9 * x) + 0.001 * random.normal(size=len(x)),
        lambda random, x: np.exp(3 * x) * random.standard_t(3, len(x)),
        lambda random, x: 1.0 * (random.random(len(x)) < 0.05),
    ],
)
def test_independent_errors_are_not_taken_for_serial(draw):
    random = np.random.default_rng(2)
    for _ in range(150):
        x = random.uniform(-1, 1, 1000)
        assert nearfit.rd(x, draw(random, x), bandwidth=0.5).variance == "nn"


def test_a_named_variance_is_kept_with_a_notice():
    x, y = np.arange(-300.0, 300), series(np.random.default_rng(3), 600, 0.7)
    named = nearfit.rd(x, y, variance="nn")
    assert named.variance == "nn"
    assert "too narrow; use hac" in named.notices[0]
    asked = nearfit.rd(x, y, variance="hac")
    assert asked.robust_se > 2 * named.robust_se
    assert not asked.notices
    assert nearfit.rd(x, y, time=-x).upper == asked.upper


@pytest.mark.parametrize("persistence", [0, 0.5])
def test_a_season_does_not_pass_for_a_jump(persistence):
    x = np.arange(2000.0)
    y = 3 * np.sin(2 * np.pi * x / 37) + series(np.random.default_rng(11), len(x), persistence)
    results = [nearfit.rd(x, y, cutoff=cutoff) for cutoff in range(300, 1700, 14)]
    assert np.mean([each.lower < 0 < each.upper for each in results]) >= 0.9


def test_a_fuzzy_design_in_time():
    random, x = np.random.default_rng(4), np.linspace(-1, 1, 1000)
    results = []
    for _ in range(200):
        treatment = 3 * (x >= 0) + 0.5 * series(random, len(x), 0.5)
        y = 2 * treatment + series(random, len(x), 0.7)
        results.append(nearfit.rd(x, y, treatment=treatment))
    assert_calibrated(results, 2)


def test_a_time_that_is_not_x():
    random, time = np.random.default_rng(5), np.repeat(np.arange(200), 10)
    results = []
    for _ in range(200):
        x = series(random, 200, 0.8)[time] + 0.1 * random.normal(size=len(time))
        y = x + series(random, 200, 0.7)[time] + 0.5 * random.normal(size=len(time))
        results.append(nearfit.rd(x, y, time=time))
    assert_calibrated(results)


def regression(x, h, degree, *controls):
    """The columns and the weights of both sides' polynomials. The first column is the jump's."""
    powers = np.vander(x, degree + 1, increasing=True)
    return np.column_stack([powers * (x >= 0)[:, None], powers, *controls]), 1 - abs(x) / h


def clustered(random, sign, n=2000, clusters=80):
    x, cluster = random.uniform(-1, 1, n), random.integers(clusters, size=n)
    shock = random.normal(size=clusters)[cluster] * np.where(x < 0, sign, 1)
    return x, np.sin(2 * x) + shock + 0.5 * random.normal(size=n), cluster


@pytest.mark.parametrize("deriv", [0, 1])
def test_clusters_on_both_sides_give_the_variance_of_one_regression(deriv):
    x, y, cluster = clustered(np.random.default_rng(6), 1)
    ours = nearfit.rd(x, y, cluster=cluster, bandwidth=1, variance="hc0", degree=1, deriv=deriv)
    for degree, se in [(1, ours.se), (2, ours.robust_se)]:
        columns, weights = regression(x, 1, degree)
        solver = np.linalg.solve(columns.T * weights @ columns, columns.T * weights)
        scores = np.bincount(cluster, solver[deriv] * (y - columns @ (solver @ y)))
        assert se == pytest.approx(np.linalg.norm(scores), rel=1e-9)


@pytest.mark.parametrize("variance", ["hc1", "hc2", "hc3"])
@pytest.mark.parametrize("sign", [1, -1])
def test_clusters_on_both_sides_are_covered(sign, variance):
    random = np.random.default_rng(7)
    samples = (clustered(random, sign) for _ in range(300))
    assert_calibrated([nearfit.rd(x, y, cluster=g, variance=variance) for x, y, g in samples])


def test_hc3_of_clusters_on_both_sides_is_the_jackknife():
    x, y, cluster = clustered(np.random.default_rng(6), 1, 400, 12)
    ours = nearfit.rd(x, y, cluster=cluster, bandwidth=1, variance="hc3")
    others = [nearfit.rd(x[cluster != g], y[cluster != g], bandwidth=1).estimate for g in range(12)]
    assert ours.se == pytest.approx(np.linalg.norm(np.subtract(others, ours.estimate)), rel=1e-9)


def test_absorb_is_the_regression_with_dummies():
    random = np.random.default_rng(8)
    x, z = random.uniform(-1, 1, 1500), random.normal(size=1500)
    levels = np.column_stack([random.integers(200, size=1500), random.integers(7, size=1500)])
    y = x + z + 5 * np.sin(levels).sum(axis=1) + random.normal(size=1500)
    constant = np.cos(levels[:, 0])
    ours = nearfit.rd(x, y, absorb=levels, covariates=np.c_[z, constant], bandwidth=0.6)
    near = abs(x) < 0.6
    dummies = [np.eye(200)[column] for column in levels[near].T]
    for degree, estimate in [(2, ours.corrected), (1, ours.estimate)]:
        columns, weights = regression(x[near], 0.6, degree, z[near], *dummies)
        root = np.sqrt(weights)
        coefficients = np.linalg.lstsq(columns * root[:, None], y[near] * root, rcond=None)[0]
        assert estimate == pytest.approx(coefficients[0], abs=1e-6)
    np.testing.assert_allclose(ours.coefficient, [coefficients[4], np.nan], rtol=1e-6)


@pytest.mark.parametrize("by_level", [False, True])
@pytest.mark.parametrize("count", [20, 600])
def test_absorb_covers_with_few_rows_in_each_level(count, by_level):
    random, results = np.random.default_rng(9), []
    for _ in range(200):
        level = random.integers(count, size=2400)
        effect = random.normal(size=count)[level]
        x = random.normal(size=2400) + 0.3 * effect
        y = x + 5 * effect + random.normal(size=2400)
        results.append(nearfit.rd(x, y, absorb=level, cluster=level if by_level else None))
    assert_calibrated(results)


def test_levels_that_keep_to_one_side_are_refused():
    random = np.random.default_rng(10)
    x, y = random.uniform(-1, 1, 500), random.normal(size=500)
    with pytest.raises(nearfit.DataError, match="cannot be told from the levels of absorb"):
        nearfit.rd(x, y, absorb=np.floor(4 * x))
