"""A fitted model predicts what a fit at those targets gives."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

random = np.random.default_rng(8)
ROWS = 9000  # enough for each of two groups or responses to be kept
X = random.random(ROWS)
Y = np.sin(9 * X) + 0.3 * random.standard_normal(ROWS)
AT = np.array([0.8, 0.05, np.nan, 0.5, 1.1])

JOBS = {
    "default": {},
    "slope": {"deriv": 1},
    "given": {"span": 0.6, "weights": random.random(ROWS)},
    "plain": {"bandwidth": 0.2, "intervals": "none"},
    "gaussian": {"bandwidth": 0.1, "kernel": "gaussian", "variance": "hc1"},
    "selected": {"bandwidth": "cv", "bias": "corrected", "extras": "corrected"},
    "robust": {"span": 0.3, "robust": 2},
    "clusters": {"cluster": random.integers(60, size=ROWS), "level": 0.9},
    "time": {"time": random.permutation(ROWS)},
    "everything": {"intervals": ["prediction", "band"], "extras": "residuals"},
    "binomial": {"y": 1.0 * (Y > 0), "family": "binomial"},
    "quantiles": {"y": np.round(2 * Y), "quantile": [0.25, 0.75]},
    "bounded": {"y": np.maximum(Y, 0)},
    "responses": {"y": np.column_stack([Y, -Y])},
    "gaps": {"y": np.column_stack([Y, np.where(X > 0.9, np.nan, Y)])},
    "vast": {"y": 1e200 * Y},
    "large groups": {"by": np.arange(ROWS) % 2},
    "small groups": {"by": np.arange(ROWS) % 30},
    "surface": {"x": np.column_stack([X, random.random(ROWS)])},
}


def arguments_of(job):
    arguments = {"x": X, "y": Y} | JOBS[job]
    return arguments, np.column_stack([AT, AT[::-1]]) if job == "surface" else AT


def assert_same_tables(one, other):
    assert one.tables["fit"].keys() == other.tables["fit"].keys()
    for name, values in one.tables["fit"].items():
        assert_allclose(values, other.tables["fit"][name], rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("job", JOBS)
def test_a_prediction_is_the_fit_at_its_targets(job):
    arguments, at = arguments_of(job)
    model, direct = nearfit.fit(**arguments, grid=3), nearfit.fit(**arguments, at=at)
    for _ in range(2):
        assert_same_tables(model.predict(at), direct)
        assert_allclose(model(at), direct.estimate, rtol=1e-9)
    assert model.predict(at).facts == direct.facts


@pytest.mark.parametrize("job", ["default", "given", "plain", "robust", "large groups", "surface"])
@pytest.mark.parametrize(
    "changes",
    [
        {"intervals": "band", "level": 0.8},
        {"intervals": "prediction"},
        {"intervals": "confidence", "extras": "corrected"},
        {"degree": 0},
    ],
    ids=str,
)
def test_changed_options_give_that_fit(job, changes):
    arguments, at = arguments_of(job)
    changed = nearfit.fit(**arguments, grid=3).predict(at[:1], **changes)
    direct = nearfit.fit(**arguments | changes, at=at)
    assert_same_tables(changed.predict(at), direct)


def test_a_prediction_refuses_what_the_fit_would():
    model = nearfit.fit(**arguments_of("binomial")[0], grid=2)
    with pytest.raises(nearfit.OptionError, match="prediction intervals cannot be used with fam"):
        model.predict(0.5, intervals="prediction")
    with pytest.raises(nearfit.OptionError, match="the fit has no groups"):
        model(0.5, by="a")


def test_threads_may_share_a_model():
    model = nearfit.fit(X, Y, span=0.5, at="data")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: model.predict(AT).upper, range(16)))
    assert_array_equal(answers, [model.predict(AT).upper] * 16)
