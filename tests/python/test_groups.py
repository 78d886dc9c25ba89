"""`by` gives each group the result that it would have alone."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

random = np.random.default_rng(5)
ROWS = 900
X = random.uniform(-1, 1, ROWS)
CODES = np.r_[2, 0, 1, random.integers(3, size=ROWS - 3)]
SITES = np.array(["north", "south", "east"])[CODES]
ORDER = ["east", "north", "south"]
Y = np.sin(3 * X * (1 + CODES)) + (X > 0) + 0.3 * random.standard_normal(ROWS)
GAPPY = np.column_stack([Y, np.where((X > 0.5) & (CODES == 1), np.nan, -Y)])
PLANE = np.column_stack([X, random.random(ROWS)])
FRAME = pd.DataFrame({"x": X, "y": Y, "site": SITES, "late": X > 0}, index=np.arange(ROWS) * 2)

JOBS = {
    "default": (nearfit.fit, X, Y, {}),
    "at rows": (nearfit.fit, X, Y, {"at": "data", "span": 0.4, "extras": "residuals"}),
    "plain": (
        nearfit.fit,
        X,
        Y,
        {"at": [0.3, np.nan, -0.2], "bandwidth": 0.2, "intervals": "none"},
    ),
    "binomial": (nearfit.fit, X, 1.0 * (Y > 0.5), {"family": "binomial", "grid": 7}),
    "quantiles": (nearfit.fit, X, Y, {"quantile": [0.3, 0.7], "grid": 7}),
    "responses": (nearfit.fit, X, GAPPY, {"grid": 7}),
    "surface": (nearfit.fit, PLANE, Y, {"grid": 3, "span": 0.5}),
    "bandwidth": (nearfit.bandwidth, X, Y, {"method": "cv"}),
    "rd": (nearfit.rd, X, Y, {"sensitivity": True}),
}


@pytest.mark.parametrize("job", JOBS)
def test_each_group_is_as_it_would_be_alone(job):
    compute, x, y, options = JOBS[job]
    together = compute(x, y, by=SITES, **options)
    assert list(together.tables["groups"]["group"]) == ORDER
    for number, site in enumerate(ORDER):
        alone = compute(x[site == SITES], y[site == SITES], **options)
        for name, table in alone.tables.items():
            stacked = together.tables[name]
            for column, values in table.items():
                assert_array_equal(stacked[column][stacked["group"] == site], values)
        summary = together.tables["groups"]
        facts = {
            name: fact for name, fact in alone.facts.items() if (name, fact) != ("degree", "auto")
        }
        assert {name: summary[name][number] for name in facts} == facts
        assert summary["notice"][number] == "; ".join(alone.notices)


def test_prediction_weights_are_those_of_each_rows_own_group():
    options = {"by": SITES, "at": [0.1, 0.5], "span": 0.5}
    weights, fit = nearfit.prediction_weights(X, **options), nearfit.fit(X, Y, **options)
    for site in ORDER:
        assert_allclose(
            weights[:, site == SITES] @ Y[site == SITES], fit.estimate[fit.group == site]
        )


def test_batches_and_threads_change_nothing():
    sizes = np.r_[random.integers(1, 30, 700), 70_000, random.integers(1, 30, 50)]
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x, y = random.random((2, len(labels)))
    options = {"at": "data", "neighbors": 5, "intervals": "none"}
    one, three = (nearfit.fit(x, y, by=labels, threads=n, **options) for n in (1, 3))
    assert one.to_pandas().equals(three.to_pandas())
    assert one.notices == three.notices
    assert_array_equal(one.group, labels)
    assert_array_equal(one.x, x)
    assert_array_equal(np.isnan(one.estimate), sizes[labels] < 5)
    for label in [*np.flatnonzero(sizes >= 5)[::40], 700]:
        own = labels == label
        assert_array_equal(one.estimate[own], nearfit.fit(x[own], y[own], **options).estimate)


@pytest.mark.parametrize(
    "labels",
    [
        CODES,
        CODES + 0.5,
        CODES + 2**60,
        CODES.tolist(),
        SITES.tolist(),
        np.datetime64("2020-01-01") + CODES,
        pd.Series(SITES, dtype="category"),
        pd.Series(CODES, dtype="Int64"),
        pl.Series(SITES),
        pl.Series(CODES),
        pa.array(SITES).dictionary_encode(),
    ],
    ids=lambda labels: f"{type(labels).__name__} of {type(labels[0]).__name__}",
)
def test_labels_of_any_kind_come_back(labels):
    fit = nearfit.fit(X, Y, by=labels, at="data", span=0.5)
    assert_array_equal(fit.group, np.asarray(labels))
    assert_array_equal(fit.estimate, nearfit.fit(X, Y, by=CODES, at="data", span=0.5).estimate)
    assert_allclose(fit(X[:9], by=labels[:9]), fit.estimate[:9])


def test_a_frame_gains_the_labels_columns_and_keeps_its_index():
    table = nearfit.fit("x", "y", data=FRAME, by=["site", "late"], at="data").to_pandas()
    assert (
        table[["site", "late", "x"]]
        .astype(object)
        .equals(FRAME[["site", "late", "x"]].astype(object))
    )
    grid = nearfit.fit("x", "y", data=FRAME, by="site", at=FRAME.x[:2]).to_pandas()
    assert list(grid.site) == list(np.repeat(ORDER, 2))


def test_facts_are_shared_or_by_group():
    fit = nearfit.fit(X, Y, by=SITES)
    assert (fit.groups, fit.rows, fit.kernel) == (3, ROWS, "biweight")
    assert fit.residual_sd.shape == (3,)
    assert (
        nearfit.bandwidth(X, Y, by=SITES).value.shape == nearfit.rd(X, Y, by=SITES).se.shape == (3,)
    )


def test_rows_with_no_label_or_no_result_keep_their_places():
    labels = np.array([None, "tiny", *SITES[2:]], object)
    with pytest.warns(nearfit.NearfitWarning, match='group "tiny": no result: neighbors is 50'):
        fit = nearfit.fit(X, Y, by=labels, at="data", neighbors=50)
    assert "no_result" in fit.notice_codes
    assert_array_equal(fit.group, labels)
    assert_array_equal(fit.x, X)
    assert list(fit.status[:2]) == [nearfit.Status.EMPTY] * 2
    assert np.isfinite(fit.estimate[2:]).all()
    assert (fit.rows, fit.dropped) == (ROWS - 2, 2)


def test_many_groups_make_few_notices():
    fit = nearfit.fit(X, Y, by=np.arange(ROWS) // 3, bandwidth=0.01, grid=5)
    assert len(fit.notices) == len(set(fit.notice_codes))
    assert "of the 300 groups have such a notice" in fit.notices[0]


def test_an_error_names_the_inputs_own_row():
    with pytest.raises(nearfit.DataError, match=r"y is infinite in row 778 \(index 777\)"):
        nearfit.fit(X, np.where(np.arange(ROWS) == 777, np.inf, Y), by=SITES)
    with pytest.raises(nearfit.DataError, match='no group can be fitted; group "east" has no res'):
        nearfit.fit(X, Y, by=SITES, neighbors=800)


def test_dates_come_back_for_every_group():
    dates = np.datetime64("2020-01-01") + np.arange(ROWS)
    at = dates[[100, 200]]
    fit = nearfit.fit(dates, Y, by=SITES, at=at)
    assert_array_equal(fit.x, np.tile(at, 3))
    assert fit.tables["groups"]["bandwidth"].dtype.kind == "m"


@pytest.mark.parametrize("saved", [False, True])
def test_each_target_may_have_its_own_group(saved):
    fit = nearfit.fit("x", "y", data=FRAME, by="site", at="data")
    fit = pickle.loads(pickle.dumps(fit)) if saved else fit
    new = FRAME[5:40].copy()
    new.loc[new.index[0], "site"] = "west"
    table = fit.predict(new).to_pandas()
    assert table.index.equals(new.index)
    assert table.status.iloc[0] == "empty"
    assert_allclose(table.upper[1:], fit.upper[6:40])
    assert_array_equal(fit([0.1, 0.2], by="south"), fit([0.1, 0.2])[4:])
    wider = nearfit.fit("x", "y", data=FRAME, by="site", span=0.9)
    assert_array_equal(fit.predict(new, span=0.9).estimate, wider(new))
    with pytest.raises(nearfit.DataError, match="no target has the label"):
        fit(0.5, by="west")


@pytest.mark.parametrize("job", ["default", "at rows", "quantiles", "bandwidth", "rd"])
def test_a_plot_names_each_group(job):
    matplotlib.use("agg")
    compute, x, y, options = JOBS[job]
    ax = compute(x, y, by=SITES, **options).plot()
    texts = " ".join(text.get_text() for text in ax.get_legend().get_texts())
    assert all(site in texts for site in ORDER)
    matplotlib.pyplot.close()
