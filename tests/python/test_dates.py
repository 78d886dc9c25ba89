"""Dates and durations as x."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

DAYS = np.random.default_rng(3).permutation(301)
DATES = np.datetime64("2020-01-01") + DAYS
Y = np.sin(DAYS / 40) + np.random.default_rng(4).normal(0, 0.1, len(DAYS))
MONTH = datetime.timedelta(days=30)
PLAIN = {"bandwidth": 30, "grid": 7}

KINDS = {
    "days": DATES,
    "seconds": DATES.astype("datetime64[s]"),
    "nanoseconds": DATES.astype("datetime64[ns]"),
    "big-endian": DATES.astype(">M8[s]"),
    "date objects": DATES.tolist(),
    "datetime objects": DATES.astype("datetime64[s]").tolist(),
    "timestamps": list(pd.DatetimeIndex(DATES)),
    "pandas": pd.Series(DATES),
    "pandas in a zone": pd.Series(DATES).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "index in a zone": pd.DatetimeIndex(DATES, tz="UTC").tz_convert("Europe/Paris"),
    "pandas on arrow": pd.Series(DATES).astype("timestamp[us][pyarrow]"),
    "polars": pl.Series(DATES),
    "polars in a zone": pl.Series(DATES).cast(pl.Datetime("us", "Asia/Tokyo")),
}


@pytest.mark.parametrize("kind", KINDS)
def test_dates_fit_as_their_day_numbers_do(kind):
    fit = nearfit.fit(KINDS[kind], Y, bandwidth=MONTH, grid=7, deriv=1)
    plain = nearfit.fit(DAYS, Y, **PLAIN, deriv=1)
    assert_array_equal(fit.x, DATES.min() + 50 * np.arange(7))
    assert_array_equal(fit.bandwidth, np.timedelta64(30, "D"))
    assert_allclose(fit.estimate, plain.estimate, rtol=1e-9)
    assert_allclose(fit.se, plain.se, rtol=1e-6)


def test_derivatives_are_per_the_given_duration():
    weekly = nearfit.fit(DATES, Y, bandwidth=MONTH, grid=7, deriv=1, per=pd.Timedelta("7D"))
    assert_allclose(weekly.estimate, 7 * nearfit.fit(DAYS, Y, **PLAIN, deriv=1).estimate, rtol=1e-9)


def test_nanoseconds_are_not_rounded():
    x = np.datetime64("2024-05-05T23:59:59.999999901") + DAYS
    fit = nearfit.fit(x, Y, bandwidth=np.timedelta64(30, "ns"), grid=7)
    assert_array_equal(fit.x, x.min() + 50 * np.arange(7))
    assert_allclose(fit.estimate, nearfit.fit(DAYS, Y, **PLAIN).estimate, rtol=1e-9)


def test_five_centuries_of_nanoseconds_do_not_overflow():
    x = (np.datetime64("1700-01-01") + 600 * DAYS).astype("datetime64[ns]")
    fit = nearfit.fit(x, Y, bandwidth=600 * MONTH, grid=7)
    assert_array_equal(fit.x[[0, -1]], [x.min(), x.max()])
    assert_allclose(fit.estimate, nearfit.fit(DAYS, Y, **PLAIN).estimate, rtol=1e-9)


def test_durations():
    fit = nearfit.fit(DAYS.astype("timedelta64[h]"), Y, bandwidth=np.timedelta64(30, "h"), grid=7)
    assert_array_equal(fit.x, (50 * np.arange(7)).astype("timedelta64[h]"))
    assert_allclose(fit.estimate, nearfit.fit(DAYS, Y, **PLAIN).estimate, rtol=1e-9)


def test_months_stand_for_their_first_days():
    x = np.datetime64("1990-01") + DAYS
    fit = nearfit.fit(x, Y, span=0.2, at="data")
    assert_array_equal(fit.x, x)
    assert_allclose(fit.estimate, nearfit.fit(x.astype("M8[D]"), Y, span=0.2, at="data").estimate)


def test_targets_are_dates():
    fit = nearfit.fit(DATES, Y, bandwidth=MONTH)
    expected = nearfit.fit(DAYS, Y, bandwidth=30, at=[31.5]).estimate
    noon = datetime.datetime(2020, 2, 1, 12)
    for at in [noon, [noon], np.datetime64(noon), pd.Timestamp(noon, tz="UTC").tz_convert("EST")]:
        assert_allclose(fit(at), expected, rtol=1e-9)
        assert_array_equal(fit.predict(at).x, [np.datetime64(noon)])


def test_a_missing_date_keeps_its_place():
    x = np.where(np.arange(len(DATES)) == 2, np.datetime64("NaT", "D"), DATES)
    fit = nearfit.fit(x, Y, bandwidth=MONTH, at="data")
    assert fit.dropped == 1
    assert_array_equal(fit.x, x)
    assert np.flatnonzero(np.isnan(fit.estimate)).tolist() == [2]


def test_the_time_zone_returns_in_pandas():
    x = KINDS["pandas in a zone"]
    assert nearfit.fit(x, Y, span=0.3).to_pandas()["x"][0].isoformat() == x.min().isoformat()


def test_a_selected_bandwidth_is_a_duration():
    days = nearfit.bandwidth(DATES, Y, method="plugin").value / np.timedelta64(1, "D")
    assert days == pytest.approx(nearfit.bandwidth(DAYS, Y, method="plugin").value, rel=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": 30}, "bandwidth must be a duration"),
        ({"at": [3.0]}, "x holds dates, so at must too"),
        ({"per": 7}, "per must be a duration"),
        ({"per": -MONTH}, "per must be one positive duration"),
    ],
)
def test_bare_numbers_are_refused(options, message):
    with pytest.raises(nearfit.OptionError, match=message):
        nearfit.fit(DATES, Y, **options)
