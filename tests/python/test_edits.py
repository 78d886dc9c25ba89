"""A fit keeps its meaning, or refuses, when the user's arrays are changed in place."""

import copy
import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

PLAIN = {"span": 0.3, "intervals": "none"}  # which refers to the arrays, and keeps no model


def refused():
    return pytest.raises(nearfit.DataError, match="changed after the fit")


def nudge(column, row):
    column[row] = np.nextafter(column[row], 9)


def swap(column, row):
    column[[row, row - 8]] = column[[row - 8, row]]


@pytest.mark.parametrize("edit", [nudge, swap])
@pytest.mark.parametrize("window", [{"bandwidth": 0.01}, {"span": 0.01}], ids=str)
@pytest.mark.parametrize("rows", [301, 70_001])
def test_any_edit_is_noticed_also_outside_every_window(edit, window, rows):
    random = np.random.default_rng(rows)
    columns = dict(zip(["x", "y", "weights"], random.random((3, rows)), strict=True))
    fit = nearfit.fit(**columns, **window, at=0.5, intervals="none")
    predicted = nearfit.fit(**columns, **window, at=0.5, intervals="none")(0.5)
    assert predicted == pytest.approx(fit.estimate, rel=1e-12)
    for column in columns.values():
        for row in [0, *random.integers(rows, size=3), rows - 1]:
            before = column.copy()
            edit(column, row)
            with refused():
                fit(0.5)
            column[:] = before
    assert_array_equal(fit(0.5), predicted)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cluster", {}),
        ("time", {}),
        ("trials", {"family": "binomial"}),
        ("exposure", {"family": "poisson"}),
    ],
)
def test_a_model_has_its_own_copy_of_every_kind_of_column(wave, name, options):
    columns = {"x": wave[0], "y": 1.0 * (wave[1] > 0), name: np.arange(1.0, 401)}
    fit = nearfit.fit(**columns, span=0.5, **options)
    wider = nearfit.fit(**columns, span=0.6, **options)
    for column in columns.values():
        column[:200] = 1
    for kept in [fit, pickle.loads(pickle.dumps(fit))]:
        assert_array_equal(kept.predict(fit.x).upper, fit.upper)
        assert_array_equal(kept.predict(fit.x, span=0.6).upper, wider.upper)


@pytest.mark.parametrize("order", "CF")
def test_the_last_column_of_a_matrix_is_watched(order):
    matrix = np.array(np.random.default_rng(1).random((200, 2)), order=order)
    surface = nearfit.fit(matrix, np.arange(200), **PLAIN, grid=2)
    curves = nearfit.fit(np.arange(200), matrix, **PLAIN, grid=2)
    matrix[-1, -1] = 0
    assert_array_equal(surface(surface.x), surface.estimate)
    with refused():
        curves(curves.x)


def test_a_cell_of_a_frame_is_watched(wave):
    frame = pd.DataFrame({"x": wave[0], "y": wave[1]})
    fit = nearfit.fit("x", "y", data=frame, **PLAIN)
    frame.iloc[123, 1] = 50
    with refused():
        fit(0.5)


def test_after_its_first_prediction_a_plain_fit_has_its_own_copy_too(wave):
    fit = nearfit.fit(*wave, **PLAIN)
    expected = fit(0.5)
    wave[1][:] = 9
    assert_array_equal(fit(0.5), expected)


def test_dates_and_options_are_the_fits_own(wave):
    dates = np.datetime64("2020-01-01") + np.arange(400)
    quantiles = np.array([0.25, 0.75])
    fit = nearfit.fit(dates, wave[1], quantile=quantiles, span=0.5, at="data", intervals="none")
    dates += 1000
    quantiles[0] = 0.5
    assert fit.predict("data").to_pandas().equals(fit.to_pandas())
    assert "estimate_0.25" in fit.to_pandas()


def test_changed_rows_are_not_drawn(wave):
    matplotlib.use("agg")
    fit = nearfit.fit(*wave, **PLAIN)
    wave[1][5] = 9
    with refused():
        fit.plot()
    assert fit.plot(points=False).lines


def test_a_copy_made_before_an_edit_predicts_and_one_made_after_it_does_not(wave):
    fit = nearfit.fit(*wave, **PLAIN)
    expected, before, shallow = nearfit.fit(*wave, **PLAIN)(0.5), pickle.dumps(fit), copy.copy(fit)
    wave[1][5] = 9
    assert_array_equal(pickle.loads(before)(0.5), expected)
    for stale in [shallow, pickle.loads(pickle.dumps(fit))]:
        assert_array_equal(stale.estimate, fit.estimate)
        with refused():
            stale(0.5)
