"""Results as polars frames, xarray datasets, grids and HTML."""

import datetime
import functools
import pickle
from pathlib import Path
from xml.etree import ElementTree

import cftime
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(8)
N = 400
D = pd.DataFrame(RANDOM.random((N, 3)), columns=["u", "v", "w"])
D = D.assign(y=D.u + 2 * D.v + RANDOM.normal(0, 0.1, N), plane=D.u + 10 * D.v)
D = D.assign(site=np.resize(["b", "a"], N), late=np.arange(N) >= N / 2, step=np.arange(N))
D = D.assign(day=pd.date_range("2020-01-01", periods=N, tz="Europe/Paris"))
D = D.assign(month=np.resize(np.array(["2020-01", "2020-02"], "M8[s]"), N))
CALENDAR = cftime.num2date(np.arange(N), "days since 2000-01-01", "360_day")

fit = functools.partial(nearfit.fit, data=D)
RESULTS = {
    "curve": lambda: fit("u", "y", extras="residuals"),
    "groups": lambda: fit("u", ["y", "w"], by=["site", "month"], grid=4),
    "rows": lambda: fit("u", "y", by=D.site.where(D.step > 0), at="data"),
    "lone row": lambda: fit("u", "y", by=D.step == 0, grid=3),
    "dates": lambda: fit("day", "y", by="month", quantile=[0.1, 0.9], grid=3),
    "durations": lambda: fit(np.arange(N).astype("m8[D]"), "y", at="data"),
    "calendar": lambda: fit(CALENDAR, "y", grid=3),
    "mixed labels": lambda: fit("u", "y", by=[1, "one"] * (N // 2), grid=3),
    "controls": lambda: fit("u", "y", covariates=["v", "site"], by="late"),
    "gradients": lambda: fit(["u", "v"], ["y", "w"], by="site", deriv=1, span=0.5, grid=3),
    "clashing names": lambda: nearfit.fit(
        "count", "y", by="se", data=D.assign(count=D.u, se=D.site)
    ),
    "bandwidth": lambda: nearfit.bandwidth("u", "y", data=D, by="site", method="cv"),
    "profile": lambda: nearfit.bandwidth("day", "y", data=D),
    "contrast": lambda: nearfit.contrast("u", "y", data=D, by="site"),
    "shape": lambda: nearfit.shape("u", ["y", "w"], data=D, by="site"),
    "density": lambda: nearfit.density("day", data=D),
    "seasons": lambda: nearfit.decompose("day", "y", data=D, period=["7d", "30d"], by="late"),
    "rd": lambda: nearfit.rd(
        "u", "y", data=D, cutoff=0.5, bandwidth="msetwo", balance=["v", "w"], density=True
    ),
    "rd groups": lambda: nearfit.rd("u", "y", data=D, cutoff=0.5, by="site", sensitivity=True),
    "weights": lambda: nearfit.prediction_weights(D.u, span=0.5, grid=3).targets,
    "theory": lambda: nearfit.theory.constants(),
}


def numbers_in(columns):
    arrays = [np.ravel(values) for values in columns if values.dtype.kind == "f"]
    return np.sort(np.concatenate([[], *arrays]))


def check_conversions(result):
    for title, table in result.tables.items():
        expected, frame = result.to_pandas(title), result.to_polars(title)
        assert frame.columns == list(expected)
        for name in expected.select_dtypes(float):
            assert_array_equal(frame[name], expected[name])
        dataset = result.to_xarray(title)
        names = table.keys() - {"x", "group"}
        assert_array_equal(
            numbers_in(dataset[name].values for name in names),
            numbers_in(table[name] for name in names),
        )
    assert type(result).__name__ in "".join(ElementTree.XML(result._repr_html_()).itertext())


@pytest.mark.parametrize("name", RESULTS)
def test_every_table_of_every_result_converts(name):
    check_conversions(RESULTS[name]())


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_stored_results_convert():
    for model in pickle.loads(Path(__file__).with_name("format-1.pickle").read_bytes()).values():
        check_conversions(getattr(model, "model_", model))


def test_polars_gets_its_own_types():
    frame = fit("day", "y", by=["site", "month"], bandwidth="9d", at=["2020-03-01", "2030"])
    frame = frame.to_polars()
    assert frame.schema["x"].time_zone == "Europe/Paris"
    assert frame["x"][0] == datetime.datetime(2020, 3, 1, tzinfo=datetime.UTC)
    assert frame["month"][0] == datetime.datetime(2020, 1, 1)
    assert frame["bandwidth"][0] == datetime.timedelta(9)
    assert frame.filter(pl.col("estimate").is_null())["site"].to_list() == ["b", "a"]


def test_a_surface_comes_in_its_shape():
    surface = fit(["u", "v"], "plane", span=0.5, grid=[4, 3])
    u, v, height = surface.to_grid()
    assert height.shape == surface.to_grid("se")[-1].shape == (4, 3)
    assert_allclose(height, u + 10 * v)
    dataset = surface.to_xarray()
    xr.testing.assert_allclose(dataset.estimate, dataset.u + 10 * dataset.v)
    assert surface.estimate.shape == (12,)


def test_each_group_has_its_grid():
    surface = fit(["u", "v", "w"], "plane", by="site", span=0.8, grid=[4, 3, 2])
    u, v, _, height = surface.to_grid()
    assert height.shape == (2, 4, 3, 2)
    assert_allclose(height, u + 10 * v)
    own = surface.to_xarray().sel(site="a")
    assert_allclose(own.estimate, (own.u + 10 * own.v).broadcast_like(own.estimate))
    assert own.u.min() == D.u[D.site == "a"].min()


def test_scattered_targets_have_no_grid():
    surface = fit(["u", "v"], "plane", span=0.5, at=D[:9])
    assert_array_equal(surface.to_xarray().v, D.v[:9])
    for result in surface, fit("u", "y"):
        with pytest.raises(nearfit.OptionError, match="whose targets are a grid"):
            result.to_grid()


def test_responses_and_predictors_are_not_confused():
    slopes = fit(["u", "v"], ["y", "plane"], deriv=1, span=0.5, grid=3).to_xarray()
    assert_allclose(slopes.estimate.sel(response="plane", predictor="v"), 10)
    both = fit(["u", "v"], ["y", "plane"], span=0.5, grid=3).to_pandas()
    assert_allclose(both.estimate_plane, both.x_u + 10 * both.x_v)


def test_a_dataset_is_indexed_by_labels_and_can_be_saved(tmp_path):
    options = {"at": [0.2, 0.6], "quantile": [0.1, 0.9], "span": 0.5}
    dataset = fit("u", "y", by=["site", "late"], **options).to_xarray()
    alone = nearfit.fit("u", "y", data=D.query("site == 'a' and late"), **options)
    assert dataset.estimate.sel(site="a", late=True, u=0.6, quantile=0.1) == alone.estimate[1, 0]
    terms = fit("u", "y", covariates=["v", "w"]).to_xarray("coefficients")
    assert terms.estimate.sel(term="v") == pytest.approx(2, abs=0.1)
    dataset = fit("day", "y", by="site", bandwidth="30d").to_xarray()
    dataset.to_netcdf(tmp_path / "fit.nc", engine="scipy")
    with xr.open_dataset(tmp_path / "fit.nc") as saved:
        assert_array_equal(saved.estimate, dataset.estimate)
        assert saved.attrs["bandwidth"] == "30d"


def test_a_notebook_shows_users_text_as_text():
    name, label = "<b>&amp;", '<i x="$1">$'
    data = {"x": D.u, "y": D.y, name: np.resize([label, "b"], N)}
    result = nearfit.fit("x", "y", by=name, data=data, bandwidth=0.1, at=np.linspace(0, 2, 20))
    page = ElementTree.XML(result._repr_html_())
    assert not page.findall(".//b") + page.findall(".//i")
    assert (page.find(".//th").text, page.find(".//td").text) == (name, label)
    assert len(page.findall(".//tbody/tr")) == 11
    assert label in result.notices[0]
    assert f"Note: {result.notices[0]}" in [part.text for part in page.findall("p")]
