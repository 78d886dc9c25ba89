"""Models that were saved by released versions load unchanged, and go on predicting."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

STORED = Path(__file__).with_name("format-1.pickle")
GIVEN_WINDOWS = ["span", "dates", "binomial", "quantiles", "surface"]


class AsWritten(pickle.Unpickler):
    """Reads the file without running any of nearfit."""

    def find_class(self, module, name):
        if module.startswith("nearfit"):
            return type(name, (), {})
        return super().find_class(module, name)


def load(unpickler):
    with STORED.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Trying to unpickle")  # scikit-learn's version
        return unpickler(file).load()


@pytest.fixture(params=["as stored", "saved again"])
def models(request):
    loaded = load(pickle.Unpickler)
    return loaded if request.param == "as stored" else pickle.loads(pickle.dumps(loaded))


def test_tables_and_facts_are_unchanged(models):
    for name, written in load(AsWritten).items():
        written, model = (getattr(each, "model_", each) for each in (written, models[name]))
        assert_equal((model.tables, model.facts), (written.tables, written.facts))
        assert len(model.to_pandas()) == len(next(iter(written.tables.values())).popitem()[1])
        assert repr(model).startswith(type(written).__name__)


@pytest.mark.parametrize("name", GIVEN_WINDOWS)
def test_a_given_window_predicts_the_stored_estimates(models, name):
    fit = models[name]
    assert_allclose(fit(fit.x), fit.estimate, rtol=0, atol=1e-7)
    assert_allclose(fit.predict(fit.x).estimate, fit.estimate, rtol=0, atol=1e-7)


def test_a_selected_window_predicts_within_the_stored_intervals(models):
    fit = models["default"]
    assert np.all((fit.lower < fit(fit.x)) & (fit(fit.x) < fit.upper))


def test_the_numbers_that_the_release_gave(models):
    assert_allclose(models["span"](0.5), 0.62499745, atol=1e-8)
    assert_allclose(models["rd"].estimate, -0.21296657, atol=1e-8)
    assert_allclose(models["sklearn"].predict([[0.5]]), 0.572671, atol=1e-6)
    assert_allclose(models["sklearn_wide"].predict([[0.5] * 6]), 0.15079731, atol=1e-8)


def test_a_stored_discontinuity_is_drawn(models):
    import matplotlib.pyplot as plt

    ax = models["rd"].plot()
    assert len(ax.collections[1].get_offsets()) == len(models["rd"].tables["bins"]["x"])
    plt.close(ax.figure)
