import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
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


MEANS = {
    "square": lambda x: x[:, 0] ** 2,
    "product": lambda x: x[:, 1] * x[:, 3],
    "four terms": lambda x: np.sin(2 * x[:, 0]) + x[:, 1] ** 2 + abs(x[:, 2]) + x[:, 3],
}


def wide(mean, features=5):
    """The rows to fit, and new ones with their true means."""
    random = np.random.default_rng(9)
    x, new = random.uniform(-1.7, 1.7, (2, 500, features))
    return x, mean(x) + 0.1 * random.normal(size=len(x)), new, mean(new)


@pytest.mark.parametrize("mean", MEANS)
@pytest.mark.parametrize(
    ("features", "trouble"), [(5, ""), (25, ""), (5, "weights"), (9, "robust")]
)
def test_many_features_do_as_well_as_the_best_four(mean, features, trouble):
    x, y, new, truth = wide(MEANS[mean], features)
    spoilt = np.arange(len(y)) % 10 == 0
    if trouble:
        y[spoilt] = 300 * x[spoilt, 4]
    weights = np.where(spoilt, 0, 1 + x[:, 4] ** 2) if trouble == "weights" else None
    model = LocalRegression(robust=3 if trouble == "robust" else None)
    on_four = model.fit(x[:, :4], y, weights).score(new[:, :4], truth)
    assert model.fit(x[:, ::-1], y, weights).score(new[:, ::-1], truth) > on_four - 0.02


@pytest.mark.parametrize("trouble", ["weights", "robust"])
def test_the_index_heeds_weights_and_outliers(trouble):
    x, y, new, truth = wide(lambda x: x.sum(axis=1), 8)
    y[:50] = 300 * x[:50, 4]
    weights = np.where(np.arange(len(y)) < 50, 1e-9, 1) if trouble == "weights" else None
    model = LocalRegression(span=0.7, robust=3 if trouble == "robust" else None)
    assert model.fit(x, y, weights).score(new, truth) > 0.99


def test_an_index_of_many_idle_features_is_not_flattered():
    x, y, new, truth = wide(lambda x: x[:, 0] / 10, 300)
    assert LocalRegression(span=0.7).fit(x, y).score(new, truth) > 0.9


@pytest.mark.parametrize("folds", [5, KFold(shuffle=True, random_state=1)])
def test_the_default_does_not_lose_to_a_line_on_the_diabetes_data(folds):
    x, y = load_diabetes(return_X_y=True)
    models = [LocalRegression(), LinearRegression()]
    ours, line = (cross_val_score(model, x, y, cv=folds).mean() for model in models)
    assert ours > line - 0.005  # a tenth of the spread between the folds


def test_a_feature_that_marks_one_row_is_not_chosen():
    x, y, new, truth = wide(MEANS["square"])
    x[:, 1:], new[:, 1:] = np.eye(len(x), 4), 0
    model = LocalRegression(span=0.2).fit(x, y)
    assert model.projection_.components_.tolist() == [[1, 0, 0, 0, 0]]
    assert model.score(new, truth) > 0.99


@pytest.mark.parametrize(
    "options",
    [{"quantile": 0.5}, {"degree": 3}, {"tolerance": 0.01, "scale": False}, {"bandwidth": 0.3}],
    ids=str,
)
def test_options_among_constant_and_binary_features(options):
    x, y, new, truth = wide(lambda x: x[:, 4] ** 2)
    for rows in [x, new]:
        rows[:, :2], rows[:, 2] = 7, rows[:, 2] > 0
    assert LocalRegression(**options).fit(x, y).score(new, truth) > 0.95


def test_what_many_features_cannot_honour_is_refused():
    x, y, *_ = wide(MEANS["square"])
    with pytest.raises(nearfit.OptionError, match="neither weights nor robust"):
        LocalRegression(directions=2).fit(x, y, weights=1 + y**2)
    with pytest.raises(nearfit.OptionError, match="give one bandwidth"):
        LocalRegression(bandwidth=[1, 2]).fit(x, y)
