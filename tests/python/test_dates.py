"""Dates and durations as x."""

import datetime

import cftime
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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
    "periods": pd.PeriodIndex(DATES, freq="D"),
    "series of periods": pd.Series(DATES).dt.to_period("h"),
    "list of periods": list(pd.PeriodIndex(DATES, freq="D")),
    "arrow table": pa.table({"day": DATES}),
    "arrow dictionary": pa.chunked_array([pa.array(DATES).dictionary_encode()]),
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
    for column in [x, x.to_frame(), pa.array(x), x.convert_dtypes(dtype_backend="pyarrow")]:
        first = nearfit.fit(column, Y, span=0.3).to_pandas()["x"][0]
        assert first.isoformat() == x.min().isoformat()


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("30d", 30),
        ("30D", 30),
        ("1.5 Weeks", 10.5),
        ("720h", 30),
        ("2.592e15ns", 30),
        ("month", 365.2425 / 12),
        ("5y", 5 * 365.2425),
    ],
)
def test_durations_as_text(text, days):
    fit = nearfit.fit(DATES, Y, bandwidth=text, per=text, grid=7, deriv=1, intervals="none")
    plain = nearfit.fit(DAYS / days, Y, bandwidth=1, grid=7, deriv=1, intervals="none")
    assert_allclose(fit.estimate, plain.estimate, rtol=1e-8)
    assert_allclose(fit.bandwidth / np.timedelta64(1, "D"), days)


@pytest.mark.parametrize(
    "at",
    [
        "2020-02-01T12:00",
        ["2020-02-01 12:00:00.000000000"],
        np.array(["2020-02-01T21:00+09:00"]),
        pl.Series(["2020-02-01T12"]),
        pd.Series(["20200201T120000Z"]),
    ],
)
def test_targets_as_text(at):
    fit = nearfit.fit(DATES, Y, bandwidth=MONTH, at=at)
    assert_array_equal(fit.x, [np.datetime64("2020-02-01T12")])
    assert_allclose(fit.estimate, nearfit.fit(DAYS, Y, bandwidth=30, at=31.5).estimate, rtol=1e-9)


def test_text_serves_every_position_and_length():
    windows = {"bandwidth": ["60d", "10w"], "bias_bandwidth": "90d"}
    jump = nearfit.rd(DATES, Y, cutoff="2020-06", **windows)
    plain = nearfit.rd(DAYS, Y, cutoff=152, bandwidth=[60, 70], bias_bandwidth=90)
    assert jump.upper == pytest.approx(plain.upper)
    expected = nearfit.fit(DAYS, Y, bandwidth=30, at=31).estimate
    assert_allclose(nearfit.fit(DATES - DATES.min(), Y, bandwidth="30d")("31d"), expected)
    pieces = nearfit.Accumulator(origin="2020", at="2020-02", bandwidth="30d", intervals="none")
    assert_allclose(pieces.add(DATES, Y).finish().estimate, expected)
    assert nearfit.fit(DATES, Y, bandwidth="cv").method == "cv"


@pytest.mark.parametrize(
    ("calendar", "year"), [("360_day", 360), ("noleap", 365), ("standard", 365.2425)]
)
def test_dates_of_other_calendars(calendar, year):
    x = cftime.num2date(DAYS, "days since 2021-01-01", calendar)
    x[7] = None
    days = np.where(np.arange(len(x)) == 7, np.nan, DAYS)
    fit = nearfit.fit(x, Y, bandwidth="mo", per="year", deriv=1, grid=7)
    plain = nearfit.fit(days, Y, bandwidth=year / 12, deriv=1, grid=7)
    assert list(fit.x) == list(cftime.num2date(plain.x, "days since 2021-01-01", calendar))
    assert_allclose(fit.estimate, year * plain.estimate, rtol=1e-8)
    assert_allclose(fit.bandwidth / np.timedelta64(1, "D"), year / 12)
    for at in ["2021-01-21", fit.x[0] + datetime.timedelta(20), datetime.date(2021, 1, 21)]:
        assert_allclose(fit(at), year * plain(20), rtol=1e-8)
    assert list(fit.to_pandas()["x"]) == list(fit.x)
    with pytest.raises(nearfit.OptionError, match=f"of the {calendar} calendar"):
        fit(cftime.DatetimeJulian(2021, 2, 1) if year < 365.1 else "2021-02-30")


def test_a_selected_bandwidth_is_a_duration():
    days = nearfit.bandwidth(DATES, Y, method="plugin").value / np.timedelta64(1, "D")
    assert days == pytest.approx(nearfit.bandwidth(DAYS, Y, method="plugin").value, rel=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": 30}, "bandwidth must be a duration"),
        ({"at": [3.0]}, "x holds dates, so at must too"),
        ({"bandwidth": "30"}, "must be a selector or a duration such as"),
        ({"bandwidth": "1m"}, "must be a selector or a duration such as"),
        ({"bandwidth": "6MS"}, "must be a selector or a duration such as"),
        ({"bandwidth": "1e9y"}, "too long"),
        ({"at": ["01/02/2020"]}, "at must be a date such as"),
        ({"at": "2020-02-30"}, "at must be a date such as"),
        ({"per": 7}, "per must be a duration"),
        ({"per": -MONTH}, "per must be one positive duration"),
    ],
)
def test_bare_numbers_and_doubtful_text_are_refused(options, message):
    with pytest.raises(nearfit.OptionError, match=message):
        nearfit.fit(DATES, Y, **options)
