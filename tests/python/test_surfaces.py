"""Several predictors, as Python users meet them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    a, b = random.random(300), 50 * random.random(300)
    return pd.DataFrame({"a": a, "b": b, "y": np.sin(4 * a) + b / 50 + random.normal(0, 0.1, 300)})


def test_a_gradient_has_a_column_for_each_predictor(frame):
    plane = 2 * frame.a - 3 * frame.b
    fit = nearfit.fit(frame[["a", "b"]], plane, deriv=1, grid=4, bandwidth=[0.5, 25])
    assert_allclose(fit.estimate, np.tile([2, -3], (16, 1)), rtol=1e-8)
    assert_array_equal(fit.bandwidth, np.tile([0.5, 25], (16, 1)))


def test_responses_are_fitted_as_if_alone(frame):
    x, y = frame[["a", "b"]], np.column_stack([frame.y, frame.y**2])
    y[5, 1] = np.nan
    both = nearfit.fit(x, y, at="data")
    for column in range(2):
        alone = nearfit.fit(x, y[:, column], at="data")
        assert_array_equal(both.upper[:, column], alone.upper)


def test_a_span_gives_the_fit_of_loess(frame):
    fit = nearfit.fit(["a", "b"], "y", data=frame, span=0.4, degree=2, at="data")
    assert_allclose(
        fit.estimate,
        nearfit.compat.loess(frame[["a", "b"]], frame.y, span=0.4).outputs.fitted_values,
    )


def test_a_gaussian_kernel_is_the_product_kernel_of_statsmodels(frame):
    peer = pytest.importorskip("statsmodels.nonparametric.kernel_regression")
    x, widths = frame[["a", "b"]].to_numpy(), [0.1, 8]
    theirs = peer.KernelReg(frame.y, x, "cc", bw=widths, rng=0).fit(x[:20])[0]
    ours = nearfit.fit(x, frame.y, kernel="gaussian", bandwidth=widths, at=x[:20])
    assert_allclose(ours.estimate, theirs, rtol=1e-9)


def test_a_grid_takes_a_count_for_each_axis(frame):
    fit = nearfit.fit(["a", "b"], "y", data=frame, span=0.5, grid=[7, 3])
    across, up = (np.linspace(v.min(), v.max(), steps) for v, steps in [(frame.a, 7), (frame.b, 3)])
    assert_allclose(fit.x, np.reshape(np.meshgrid(across, up), (2, -1)).T)
    assert (fit.facts["grid_1"], fit.facts["grid_2"]) == (7, 3)
    assert_allclose(fit.estimate, fit(fit.x))
    both = nearfit.fit(frame[["a", "b"]], frame[["y", "a"]], span=0.5, grid=[7, 3])
    assert_array_equal(both.estimate[:, 0], fit.estimate)
