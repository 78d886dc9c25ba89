"""to_pandas() carries the index of the rows or targets that it describes."""

import pickle
import pickletools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

ROWS = 60
ORDER = np.random.default_rng(1).permutation(ROWS)
DAYS = pd.date_range("2021-03-01", periods=ROWS, name="day")
INDEXES = {
    "shuffled": pd.Index(ORDER),
    "range": pd.RangeIndex(200, 80, -2, name="back"),
    "repeated": pd.Index(ORDER % 7),
    "text": pd.Index([f"row {each}" if each else None for each in ORDER]),
    "nullable": pd.Index([each or None for each in ORDER], dtype="Int64"),
    "dates": DAYS,
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "periods": DAYS.to_period("W"),
    "categories": pd.CategoricalIndex(list("abc") * 20),
    "levels": pd.MultiIndex.from_arrays([ORDER % 3, DAYS], names=["site", "day"]),
}
OPTIONS = {"span": 0.5, "intervals": "none"}


def frame(index=INDEXES["shuffled"]):
    return pd.DataFrame({"x": ORDER / ROWS, "z": ORDER % 11, "y": np.sin(ORDER / 9)}, index)


@pytest.mark.parametrize(
    "call",
    [
        lambda d, **o: nearfit.fit("x", "y", data=d, **o),
        lambda d, **o: nearfit.fit(["x", "z"], "y", data=d, **o),
        lambda d, **o: nearfit.fit("x", "y", data=dict(d), **o),
        lambda d, **o: nearfit.fit(d.x, d.y.to_numpy(), **o),
        lambda d, **o: nearfit.fit(d.index, d.y, **o),
        lambda d, **o: nearfit.fit(d[["x", "z"]], d.y, **o),
        lambda d, at, **o: nearfit.fit(d.x, d.y, **o).predict(at),
    ],
)
def test_a_column_of_the_result_lands_on_its_own_rows(call):
    data = frame()
    data.iloc[5, 2] = np.nan
    fit = call(data, at="data", extras="residuals", **OPTIONS)
    data["smooth"], data["residual"] = fit.to_pandas().estimate, fit.to_pandas("rows").residual
    assert_array_equal(data["smooth"], fit.estimate)
    assert_array_equal(data["residual"], fit.residual)


def test_targets_bring_their_own_index_and_a_grid_has_none():
    data, new = frame(), pd.DataFrame({"x": [0.7, 0.2]}, ["b", "a"])
    fit = nearfit.fit("x", "y", data=data, at=new, extras="residuals", **OPTIONS)
    weights = nearfit.prediction_weights(data.x, at=new.x, span=0.5)
    for result in [fit, fit.predict(new.x), weights.targets]:
        assert list(result.to_pandas().index) == ["b", "a"]
    assert fit.to_pandas("rows").index.equals(data.index)
    for result in [fit.predict(ORDER / ROWS), nearfit.fit(data.x, data.y, grid=ROWS, **OPTIONS)]:
        assert list(result.to_pandas().index) == list(range(ROWS))


@pytest.mark.parametrize("kind", INDEXES)
def test_an_index_is_saved_without_pandas_objects(kind):
    fit = nearfit.fit("x", "y", data=frame(INDEXES[kind]), at="data", **OPTIONS)
    saved = pickle.dumps(pickle.loads(pickle.dumps(fit)))
    assert not [word for _, word, _ in pickletools.genops(saved) if str(word).startswith("pandas")]
    for result in [fit, pickle.loads(saved), pickle.loads(saved).predict("data")]:
        pd.testing.assert_index_equal(result.to_pandas().index, INDEXES[kind])


def test_an_arrow_index_is_saved_as_its_values():
    index = pd.Index(pd.arrays.ArrowExtensionArray(pa.array(ORDER).dictionary_encode()))
    fit = nearfit.fit("x", "y", data=frame(index), at="data", **OPTIONS)
    assert_array_equal(pickle.loads(pickle.dumps(fit)).to_pandas().index, ORDER)
