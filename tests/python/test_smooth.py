import warnings

import cftime
import dask
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(5)
N = 120
X = RANDOM.random(N)
Y = np.sin(6 * X) + RANDOM.normal(0, 0.2, N)
DAYS = pd.date_range("2020-01-01", periods=N, name="day")
SITE = np.resize(["north", "south", "west"], N)


def at_rows(x, y, **options):
    return nearfit.fit(x, y, at="data", **options).estimate


def test_arrays_give_an_array_of_the_shape_of_y():
    assert_array_equal(nearfit.smooth(X, Y), at_rows(X, Y))
    assert_array_equal(nearfit.smooth(list(Y)), at_rows(np.arange(N), Y))
    assert nearfit.smooth(X, Y[:, None]).shape == (N, 1)
    assert_array_equal(nearfit.smooth("a", ["b", "a"], data={"a": X, "b": Y})[:, 0], at_rows(X, Y))


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(RANDOM.integers(0, 9, N), name="repeated"),
        pd.CategoricalIndex(SITE),
        pd.MultiIndex.from_arrays([SITE, DAYS[::-1]]),
        DAYS.tz_localize("Asia/Tokyo"),
    ],
)
def test_a_series_keeps_its_index_and_name(index):
    frame = pd.DataFrame({"t": X, "y": Y, "id": pd.Categorical(SITE)}, index)
    expected = pd.Series(at_rows(X, Y, by=SITE, span=0.5), index, name="y")
    for found in [
        nearfit.smooth("t", "y", data=frame, by="id", span=0.5),
        nearfit.smooth(frame.t, frame.y, by=frame.id, span=0.5),
    ]:
        pd.testing.assert_series_equal(found, expected)
    assert nearfit.smooth(frame.t, Y).index.equals(index)
    assert nearfit.smooth("t", Y, data=frame).index.equals(index)


@pytest.mark.parametrize("index", [DAYS, DAYS.to_period(), DAYS.tz_localize("UTC"), DAYS - DAYS[0]])
def test_a_lone_series_is_smoothed_along_its_index(index):
    order = RANDOM.permutation(N)
    found = pd.Series(Y, index).iloc[order].pipe(nearfit.smooth, bandwidth="30d")
    assert_allclose(found, at_rows(np.arange(N), Y, bandwidth=30)[order])


def test_levels_of_an_index_go_by_their_names():
    frame = pd.DataFrame({"y": Y}, pd.MultiIndex.from_arrays([SITE, DAYS], names=["id", "day"]))
    expected = at_rows(DAYS, Y, by=SITE, bandwidth="30d")
    for found in [
        nearfit.smooth("day", "y", data=frame, by="id", bandwidth="30d"),
        nearfit.smooth("y", data=frame, by="id", bandwidth="30d"),
        nearfit.smooth(frame.y, by=["id"], bandwidth="30d"),
        frame.y.groupby("id").transform(lambda y: nearfit.smooth("day", y, bandwidth="30d")),
    ]:
        assert found.index.equals(frame.index)
        assert_allclose(found, expected)
    assert list(frame) == ["y"]


def test_several_responses_or_quantiles_give_a_frame():
    frame = pd.DataFrame({0: Y, "b": -Y}, X)
    found = nearfit.smooth(frame, span=0.4)
    pd.testing.assert_frame_equal(
        found, pd.DataFrame(at_rows(X, frame, span=0.4), X, frame.columns)
    )
    assert list(nearfit.smooth(X, ["b"], data=frame)) == ["b"]
    assert list(nearfit.smooth(frame.b, quantile=[0.1, 0.9])) == ["0.1", "0.9"]


def test_a_missing_y_is_filled_and_a_missing_x_or_group_is_not():
    frame = pd.DataFrame({"x": X, "y": Y, "id": SITE}).convert_dtypes()
    frame.loc[0, "y"] = frame.loc[1, "x"] = frame.loc[2, "id"] = pd.NA
    expected = nearfit.smooth("x", "y", data=frame, by="id")
    assert list(np.flatnonzero(expected.isna())) == [1, 2]
    found = nearfit.smooth("x", "y", data=pl.from_pandas(frame), by="id")
    assert (found.name, found.null_count()) == ("y", 2)
    assert_array_equal(found.to_numpy(), expected)
    found = nearfit.smooth("x", "y", data=pa.table(frame), by="id")
    assert found.null_count == 2
    assert_array_equal(found.to_numpy(zero_copy_only=False), expected)


def test_polars_and_arrow_frames_keep_their_kind():
    frame = pl.DataFrame({"x": X, "a": Y, "b": -Y})
    for data in frame, frame.lazy():
        found = nearfit.smooth("x", ["a", "b"], data=data)
        assert found.columns == ["a", "b"]
        assert_array_equal(found["b"], at_rows(X, -Y))
    assert nearfit.smooth("x", ["a", "b"], data=frame.to_arrow()).column_names == ["a", "b"]
    assert nearfit.smooth(frame["a"]).name == "a"


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (pd.Series(Y, SITE), {}, "holds no numbers or dates"),
        (pd.Series(Y, pd.MultiIndex.from_arrays([SITE, X])), {}, "give one as x"),
        (Y, {"dim": "time"}, "dim cannot be used"),
        (pl.LazyFrame({"y": Y}), {}, "y is a lazy frame"),
        (Y, {"data": xr.Dataset({"a": X})}, "y must be a DataArray"),
        ("z", {"data": xr.Dataset({"a": X})}, "no variable 'z'"),
        ("y", {}, "data= must hold that column"),
        ("z", {"data": pd.DataFrame({"y": Y})}, "no column 'z'"),
        (xr.DataArray(np.eye(9), dims=["a", "b"]), {}, "dim must say which"),
        (xr.DataArray(Y, dims="a"), {"dim": "b"}, "dim must be one of"),
        (xr.DataArray(Y, dims="a"), {"by": "b"}, "no variable 'b'"),
        (xr.DataArray(Y, dims="a"), {"weights": X[1:]}, "a value for each of the 120"),
        (xr.DataArray(Y, dims="a"), {"weights": xr.DataArray(X, dims="b")}, "but y only"),
        (xr.DataArray(Y, {"a": SITE}), {}, "x must hold real numbers"),
        (xr.DataArray(Y, dims="a"), {"kernel": "box"}, "kernel must be"),
    ],
)
def test_what_is_unclear_is_refused(y, options, message):
    with pytest.raises(ValueError, match=message):
        nearfit.smooth(y, **options)


@pytest.mark.parametrize("wrap", [np.asarray, pd.Series, xr.DataArray])
def test_a_warning_points_to_the_caller(wrap):
    with warnings.catch_warnings(record=True, action="always") as caught:
        nearfit.smooth(wrap(Y), bandwidth=0.1)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.fixture
def cube():
    values = np.sin(np.arange(N) / 9)[:, None] + RANDOM.normal(0, 0.3, (3, N, 4))
    values[0, :, :2] = values[1, ::7, 2] = np.nan
    coords = {"lat": [10, 20, 30], "time": DAYS.to_numpy(), "site": ("time", SITE)}
    return xr.DataArray(values, coords, ["lat", "time", "lon"], "heat", {"units": "K"})


@pytest.mark.parametrize("options", [{}, {"bandwidth": "20d", "by": "site"}])
def test_each_series_of_an_array_is_smoothed_alone(cube, options):
    found = nearfit.smooth(cube, dim="time", **options)
    xr.testing.assert_identical(found.copy(data=cube.data), cube)
    assert found[0, :, :2].isnull().all()
    data = {"t": DAYS, "site": SITE}
    for lat, lon in (0, 3), (1, 2), (2, 0):
        alone = at_rows("t", cube[lat, :, lon].values, data=data, **options)
        assert_allclose(found[lat, :, lon], alone, atol=1e-12)


@pytest.mark.parametrize("options", [{}, {"quantile": [0.25, 0.75], "span": 0.5}, {"by": "site"}])
def test_chunks_stay_lazy_and_change_nothing(cube, options):
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it was computed")):
        lazy = nearfit.smooth("time", cube.chunk(lat=1, time=50, lon=2), **options)
    assert lazy.chunks
    xr.testing.assert_allclose(lazy.compute(), nearfit.smooth("time", cube, **options), atol=1e-12)


def test_quantiles_are_a_new_dimension(cube):
    found = nearfit.smooth(cube, dim="time", quantile=[0.25, 0.75], span=0.5)
    alone = at_rows(DAYS, cube[2, :, 1].values, quantile=[0.25, 0.75], span=0.5)
    assert_allclose(found.sel(quantile=0.75)[2, :, 1], alone[:, 1])


def test_x_and_weights_may_differ_between_series(cube):
    depth = xr.DataArray(RANDOM.random((N, 3)), dims=["time", "lat"])
    weights = xr.DataArray(1 + RANDOM.random((4, N)), dims=["lon", "time"])
    found = nearfit.smooth(depth, cube, dim="time", weights=weights, by="site", span=0.6)
    x, y, w = depth[:, 1].values, cube[1, :, 2].values, weights[2].values
    assert_allclose(found[1, :, 2], at_rows(x, y, weights=w, by=SITE, span=0.6))


def test_a_dataset_has_each_of_its_variables_smoothed(cube):
    data = xr.Dataset({"heat": cube, "w": ("time", 1 + X), "height": ("lat", [1, 2, 3])})
    found = nearfit.smooth(data, dim="time", weights="w", span=0.5)
    heat = nearfit.smooth("time", "heat", data=data, weights="w", span=0.5)
    xr.testing.assert_identical(found, data.assign(heat=heat))
    assert not np.allclose(heat[2], cube[2])


def test_a_slope_along_another_calendar_loses_the_units():
    time = cftime.num2date(np.arange(N) * 30, "days since 2000-01-01", "360_day")
    rising = xr.DataArray(np.arange(N), {"time": time}, attrs={"units": "m"})
    slope = nearfit.smooth(rising, bandwidth="2y", deriv=1, per="year")
    assert_allclose(slope, 12)
    assert not slope.attrs
