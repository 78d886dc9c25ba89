"""The partially linear model equals a direct dense computation."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

random = np.random.default_rng(17)
ROWS = 400
X = random.random(ROWS)
Z = np.column_stack([np.sin(5 * X), 1e6 + 100 * X]) + random.standard_normal((ROWS, 2)) * [1, 50]
CENTRED = Z - Z.mean(axis=0)
FIRM, YEAR, TOWN = random.integers([[30], [6], [9]], size=(3, ROWS))
SIGNAL = np.sin(6 * X) + CENTRED @ [0.5, -0.01]
Y = SIGNAL + (0.2 + X) * random.standard_normal(ROWS) + np.sin(FIRM) + 0.3 * YEAR
WEIGHTS = random.uniform(0.5, 2, ROWS)
AT = [0, 0.3, 0.8]
STEPS = np.round(7 * X) / 7  # so few values that each is a knot, and the spline is dummies


def dummies(labels):
    return 1.0 * (labels[:, None] == np.unique(labels))


def sandwich(design, weights, residuals, clusters, rank):
    """hc1, or CR1 for one or two ways of clustering."""
    bread = np.linalg.pinv(design.T @ (weights[:, None] * design))
    scores = design * (weights * residuals)[:, None]
    if not clusters:
        return bread @ scores.T @ scores @ bread * ROWS / (ROWS - rank)
    ways = [(1, way) for way in clusters]
    ways += [(-1, clusters[0] * ROWS + clusters[-1])] * (len(clusters) - 1)
    meat = sum(sign * (sums := dummies(way).T @ scores).T @ sums for sign, way in ways)
    count = min(len(np.unique(way)) for way in clusters)
    return bread @ meat @ bread * count / (count - 1) * (ROWS - 1) / (ROWS - rank)


def speckman(x, y, weights, window):
    rest = np.eye(ROWS) - nearfit.prediction_weights(x, at="data", weights=weights, **window)
    left = rest @ CENTRED
    beta = np.linalg.solve(left.T @ (weights[:, None] * left), left.T @ (weights * (rest @ y)))
    return beta, left, rest @ (y - CENTRED @ beta)


@pytest.mark.parametrize(
    "window",
    [{"bandwidth": 0.2}, {"span": 0.4, "degree": 2}, {"bandwidth": 0.1, "kernel": "gaussian"}],
    ids=str,
)
@pytest.mark.parametrize("weights", [np.ones(ROWS), WEIGHTS], ids=["plain", "weighted"])
def test_a_given_window_gives_speckmans_estimates(window, weights):
    fit = nearfit.fit(X, Y, covariates=Z, weights=weights, at=AT, extras="residuals", **window)
    beta, _, residuals = speckman(X, Y, weights, window)
    offset = (Z - np.average(Z, axis=0, weights=weights)) @ beta
    assert_allclose(fit.coefficients.estimate, beta, rtol=1e-8)
    assert_allclose(
        fit.estimate, nearfit.fit(X, Y - offset, weights=weights, at=AT, **window).estimate
    )
    assert_allclose(fit.offset, offset, atol=1e-8)
    assert_allclose(fit.residual, residuals, atol=1e-8)
    assert_allclose(fit.fitted + fit.residual, Y)


@pytest.mark.parametrize("clusters", [[], [FIRM], [FIRM, TOWN]], ids=len)
def test_their_errors_are_the_sandwich(clusters):
    cluster = np.column_stack(clusters) if clusters else None
    fit = nearfit.fit(
        STEPS, Y, covariates=Z, weights=WEIGHTS, cluster=cluster, bandwidth=0.3, level=0.9
    )
    beta, left, residuals = speckman(STEPS, Y, WEIGHTS, {"bandwidth": 0.3})
    se = np.sqrt(np.diag(sandwich(left, WEIGHTS, residuals, clusters, 8 + 2)))
    df = min(len(np.unique(way)) for way in clusters) - 1 if clusters else ROWS - 10
    assert_allclose(fit.coefficients.se, se, rtol=1e-8)
    assert_allclose(fit.coefficients.upper, beta + stats.t.ppf(0.95, df) * se, rtol=1e-7)
    assert_allclose(fit.coefficients.p_value, 2 * stats.t.sf(abs(beta / se), df), rtol=1e-6)


@pytest.mark.parametrize(
    "sets", [[FIRM], [YEAR, FIRM], [TOWN, FIRM, YEAR], [FIRM, FIRM // 3]], ids=len
)
@pytest.mark.parametrize("instructions", ["baseline", "avx2", "avx512"])
def test_absorbed_effects_equal_their_dummies(sets, instructions):
    options = {"weights": WEIGHTS, "extras": "residuals", "instructions": instructions}
    fit = nearfit.fit(STEPS, Y, covariates=Z, absorb=np.column_stack(sets), **options)
    others = np.hstack([dummies(labels) for labels in sets])
    design, root = np.hstack([CENTRED, others, dummies(STEPS)]), np.sqrt(WEIGHTS)
    solution = np.linalg.lstsq(root[:, None] * design, root * Y, rcond=1e-10)[0]
    offset = design[:, :-8] @ solution[:-8]
    assert_allclose(fit.coefficients.estimate, solution[:2], rtol=1e-6)
    assert_allclose(fit.offset, offset - np.average(offset, weights=WEIGHTS), atol=1e-6)
    rank = 8 + 2 + others.shape[1] - len(sets)
    covariance = sandwich(design, WEIGHTS, Y - design @ solution, [], rank)
    assert_allclose(fit.coefficients.se, np.sqrt(np.diag(covariance)[:2]), rtol=1e-5)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_family_solves_speckmans_score_equations(family):
    totals = np.random.default_rng(1).integers(1, 5, ROWS)
    mean = expit if family == "binomial" else np.exp
    draws = np.random.default_rng(2)
    y = (
        draws.binomial(totals, expit(SIGNAL))
        if family == "binomial"
        else draws.poisson(totals * np.exp(SIGNAL))
    )
    total = {"trials" if family == "binomial" else "exposure": totals}
    fit = nearfit.fit(X, y, covariates=Z, family=family, bandwidth=0.25, at="data", **total)
    link = np.zeros(ROWS)
    for _ in range(30):
        variance = mean(link) * (1 - mean(link) * (family == "binomial"))
        working = link + (y / totals - mean(link)) / variance
        beta, _, residuals = speckman(X, working, totals * variance, {"bandwidth": 0.25})
        link = working - residuals
    assert_allclose(fit.coefficients.estimate, beta, rtol=1e-5)
    assert_allclose(fit.estimate, mean(link - CENTRED @ beta), rtol=1e-5)


def test_a_control_within_one_stretch_of_time_keeps_its_error():
    time = np.arange(ROWS)
    columns = {"x": X, "y": SIGNAL + WEIGHTS, "covariates": np.column_stack([Z, time < 20])}
    plain, serial = nearfit.fit(**columns), nearfit.fit(**columns, time=time)
    assert serial.coefficients.se[2] == pytest.approx(plain.coefficients.se[2])


def test_the_curves_error_includes_that_of_the_coefficients():
    near_x = X + 0.06 * random.standard_normal(ROWS)
    y = np.sin(6 * X) + near_x + 0.3 * random.standard_normal(ROWS)
    fit = nearfit.fit(
        X, y, covariates=near_x, bandwidth=0.15, at=AT, bias="ignored", variance="hc1"
    )
    rest = np.eye(ROWS) - nearfit.prediction_weights(X, at="data", bandwidth=0.15)
    left, weights = rest @ near_x, nearfit.prediction_weights(X, at=AT, bandwidth=0.15)
    exact = weights - np.outer(weights @ (near_x - near_x.mean()), left @ rest / (left @ left))
    assert_allclose(fit.se, 0.3 * np.linalg.norm(exact, axis=1), rtol=0.2)
    assert fit.se[0] > 1.5 * 0.3 * np.linalg.norm(weights[0])


def test_a_frame_expands_factors_and_names_the_terms():
    region = pd.Categorical.from_codes(YEAR % 3, ["west", "east", "north"])
    frame = pd.DataFrame(
        {"x": X, "y": Y, "z": Z[:, 0], "region": region, "firm": FIRM.astype(str), "town": TOWN}
    )
    frame.loc[5, "z"] = np.nan
    fit = nearfit.fit(
        "x", "y", data=frame, covariates=["z", "region"], absorb="firm", cluster=["firm", "town"]
    )
    assert list(fit.coefficients.term) == ["z", "region[east]", "region[north]"]
    assert (fit.dropped, fit.absorbed) == (1, 30)
    assert fit.coefficients.to_pandas().equals(fit.to_pandas("coefficients"))
    for model in [fit, pickle.loads(pickle.dumps(fit))]:
        assert_allclose(model.predict(fit.x).upper, fit.upper)
        assert list(model.predict(0.5).coefficients.term) == list(fit.coefficients.term)
    matplotlib.use("agg")
    assert len(fit.plot().collections[0].get_offsets()) == len(fit.tables["bins"]["x"])


def test_the_coefficients_columns_are_not_taken_for_the_curves():
    assert not hasattr(nearfit.fit(X, Y, covariates=Z, intervals="none"), "se")


def test_the_order_of_the_rows_and_the_threads_change_nothing():
    order = random.permutation(ROWS)
    columns = {
        "x": STEPS,
        "y": np.round(Y),
        "covariates": Z,
        "absorb": np.column_stack([FIRM, YEAR]),
    }
    one = nearfit.fit(**columns, threads=1)
    other = nearfit.fit(**{name: column[order] for name, column in columns.items()}, threads=3)
    assert_array_equal(one.upper, other.upper)


def test_several_responses_and_groups_each_get_their_own_coefficients():
    both = nearfit.fit(X, np.column_stack([Y, SIGNAL + WEIGHTS]), covariates=Z, by=YEAR < 3, at=AT)
    own = (YEAR < 3) == (YEAR[0] < 3)
    alone = nearfit.fit(X[own], Y[own], covariates=Z[own], at=AT)
    assert_array_equal(both.coefficients.se[:2, 0], alone.coefficients.se)
    assert_array_equal(both.upper[:3, 0], alone.upper)
    assert list(both.coefficients.term) == ["1", "2"] * 2


@pytest.mark.parametrize(
    ("control", "finding"),
    [
        (np.ones(ROWS), "constant, or explained"),
        (Z @ [2, 3], "constant, or explained"),
        (np.cos(FIRM), "constant, or explained"),
        (X, "determined by x"),
        (X**3, "determined by x"),
        (np.sin(7 * X), "determined by x"),
    ],
)
def test_a_control_that_adds_nothing_is_left_out_with_a_notice(control, finding):
    with pytest.warns(nearfit.NearfitWarning, match=f"the covariate 3 is {finding}"):
        fit = nearfit.fit(X, Y, covariates=np.column_stack([Z, control]), absorb=FIRM)
    assert np.isnan(fit.coefficients.estimate[2])
    assert_allclose(fit.estimate, nearfit.fit(X, Y, covariates=Z, absorb=FIRM).estimate, atol=1e-6)


def test_a_step_in_x_is_estimated_with_a_notice():
    with pytest.warns(nearfit.NearfitWarning, match="all but determined by x"):
        fit = nearfit.fit(
            X, SIGNAL + 2 * (X > 0.5) + 0.1 * WEIGHTS, covariates=np.column_stack([Z, X > 0.5])
        )
    assert fit.coefficients.estimate[2] == pytest.approx(2, abs=0.1)


def test_a_cycle_finer_than_the_first_spline_does_not_bias_the_coefficient():
    x = np.arange(6000.0)
    cycle, noise = np.sin(x / 30), np.random.default_rng(3).standard_normal((2, 6000))
    fit = nearfit.fit(x, 2 * cycle + 0.3 * noise[0], covariates=cycle + 0.5 * noise[1], grid=3)
    assert abs(fit.coefficients.estimate[0]) < 0.03


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": np.sin(FIRM), "absorb": FIRM}, "cannot be told from the curve"),
        (
            {"x": YEAR - FIRM, "absorb": np.column_stack([FIRM, YEAR])},
            "cannot be told from the curve",
        ),
        ({"y": 1 * (Y > 1), "absorb": np.arange(ROWS) // 4, "family": "binomial"}, "badly biased"),
        (
            {"y": (Y > 1) * YEAR, "covariates": YEAR == 0, "family": "poisson"},
            "separates the outcomes",
        ),
        ({"y": 0 * Y, "covariates": Z, "family": "poisson"}, "never vary"),
        (
            {"x": np.arange(2000), "covariates": np.char.add("id", np.arange(2000).astype(str))},
            "2,000 categories",
        ),
        ({"covariates": Z, "neighbors": 3}, "so narrow"),
        ({"covariates": Z, "robust": 1}, "robust cannot be used with covariates"),
    ],
)
def test_what_cannot_be_estimated_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        nearfit.fit(**{"x": X, "y": Y} | arguments)


def test_levels_with_no_event_are_dropped():
    counts = np.random.default_rng(4).poisson(np.exp(1 + SIGNAL)) * (FIRM > 1)
    with pytest.warns(nearfit.NearfitWarning, match=f"{sum(FIRM <= 1)} rows were dropped"):
        fit = nearfit.fit(X, counts, absorb=FIRM, family="poisson")
    kept = FIRM > 1
    assert_allclose(
        fit.upper, nearfit.fit(X[kept], counts[kept], absorb=FIRM[kept], family="poisson").upper
    )
