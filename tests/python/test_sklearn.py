import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import nearfit
from nearfit.sklearn import LocalRegression

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


@parametrize_with_checks([LocalRegression(), LocalRegression(span=0.5, directions=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_predictions_are_those_of_fit_even_if_the_data_change(wave):
    x, y = wave
    expected = nearfit.fit(x, y, span=0.3, degree=2, weights=x, at=[0.2, 0.6]).estimate
    model = LocalRegression(span=0.3, degree=2).fit(x[:, None], y, weights=x)
    x[:] = y[:] = 0
    assert_allclose(model.predict([[0.2], [0.6]]), expected, rtol=1e-12)


def test_grid_search_finds_a_sensible_span(wave):
    x, y = wave
    search = GridSearchCV(LocalRegression(), {"span": [0.01, 0.2, 1.0]}).fit(x[:, None], y)
    assert search.best_params_ == {"span": 0.2}


def test_only_more_than_four_features_are_projected():
    features = np.random.default_rng(8).normal(size=(600, 8))
    y = np.tanh(features @ np.linspace(-1, 1, 8))
    assert LocalRegression().fit(features[:500], y[:500]).score(features[500:], y[500:]) > 0.95
    model = LocalRegression(span=0.5).fit(features[:, :4], y)
    direct = nearfit.fit(features[:, :4], y, span=0.5, at=features[:9, :4], intervals="none")
    assert_array_equal(model.predict(features[:9, :4]), direct.estimate)
