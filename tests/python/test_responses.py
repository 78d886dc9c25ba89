"""Each of many responses gets the fit that it would get alone."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


def test_thousands_of_patterns_of_missing_rows():
    random = np.random.default_rng(1)
    x, y = np.arange(24.0), random.normal(size=(24, 6000))
    y[(random.random((24, 2500)) < 0.2)[:, random.integers(2500, size=6000)]] = np.nan
    options = {"bandwidth": 30, "at": [3, 20], "intervals": "none"}
    fit = nearfit.fit(x, y, **options)
    alone = [nearfit.fit(x, column, **options).estimate for column in y.T]
    assert_allclose(fit.estimate.T, alone, atol=1e-12)
    assert_array_equal(fit.tables["responses"]["dropped"], np.isnan(y).sum(axis=0))


@pytest.mark.parametrize("empty", [[0], [1], [0, 3]], ids=str)
@pytest.mark.parametrize(
    ("predictors", "options"),
    [
        (1, {}),
        (1, {"span": 0.5, "intervals": "none"}),
        (1, {"span": 0.5, "robust": 2, "at": "data", "extras": "residuals"}),
        (1, {"bandwidth": 0.4, "family": "poisson"}),
        (2, {"span": 0.8, "grid": 3, "deriv": 1}),
    ],
    ids=str,
)
def test_a_response_without_rows_is_empty_and_leaves_the_others_alone(predictors, options, empty):
    random = np.random.default_rng(2)
    x, y = random.random((80, predictors)), random.poisson(9, (80, 4)).astype(float)
    weights = np.arange(80.0)
    y[1:, empty] = np.nan  # their one y has no weight
    full = np.setdiff1d(range(4), empty)
    fit = nearfit.fit(x, y, weights=weights, **options)
    others = nearfit.fit(x, y[:, full], weights=weights, **options)
    assert_array_equal(fit.x, others.x)
    for table in others.tables.keys() - {"responses"}:
        for name in others.tables[table].keys() - {"x"}:
            values = fit.tables[table][name].reshape(len(fit.tables[table][name]), 4, -1)
            expected = others.tables[table][name].reshape(values[:, full].shape)
            assert_allclose(values[:, full], expected, atol=1e-9)
            blank = {"count": 0, "status": nearfit.Status.EMPTY}.get(name, np.nan)
            assert_array_equal(values[:, empty], blank)
    assert_array_equal(fit.tables["responses"]["rows"][empty], 0)
    assert f"no rows to fit; the first is response {empty[0] + 1}" in " ".join(fit.notices)


def test_no_response_with_rows_is_an_error():
    with pytest.raises(nearfit.DataError, match="no rows to fit"):
        nearfit.fit(range(5), np.full((5, 3), np.nan))
