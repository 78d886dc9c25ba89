import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(3)
X = RANDOM.random((500, 2))
Y = np.sin(3 * X[:, 0]) + RANDOM.normal(0, 0.1, len(X))
Y[::50] += 5
PRIOR = RANDOM.uniform(0.5, 2, len(X))


@pytest.mark.parametrize("prior", [None, PRIOR])
@pytest.mark.parametrize("x", [X[:, 0], X], ids=["curve", "surface"])
def test_they_turn_a_plain_fit_into_the_robust_one(x, prior):
    options = {"bandwidth": 0.4, "at": "data", "intervals": "none"}
    robust = nearfit.fit(x, Y, weights=prior, robust=3, extras="residuals", **options)
    assert not robust.weight[::50].any()
    assert 0.8 < np.median(robust.weight) < robust.weight.max() <= 1
    weights = robust.weight * (1 if prior is None else prior)
    assert_allclose(nearfit.fit(x, Y, weights=weights, **options).estimate, robust.estimate)


@pytest.mark.parametrize("x", [X[:, 0], X], ids=["curve", "surface"])
def test_each_response_and_group_has_its_own_and_a_dropped_row_none(x):
    options = {"span": 0.5, "robust": 2, "extras": "residuals"}
    other, odd = np.r_[np.nan, Y[:0:-1]], np.arange(len(Y)) % 2 == 1
    both = nearfit.fit(x, np.c_[Y, other], by=odd, **options).weight
    assert np.isnan(both[0, 1])
    assert_array_equal(both[odd, 1], nearfit.fit(x[odd], other[odd], **options).weight)


@pytest.mark.parametrize("options", [{}, {"period": 1}])
def test_a_selected_window_and_its_predictions_have_them(options):
    fit = nearfit.fit(X[:, 0], Y, robust=2, extras="residuals", **options)
    assert not fit.weight[::50].any()
    assert_array_equal(fit.predict([0.5]).weight, fit.weight)
