"""Dates, times and huge whole numbers as x."""

import random
from datetime import date, datetime, timedelta

import pytest

DAYS = [date(1958, 3, 4), date(2000, 2, 29), date(2024, 12, 31)]


def table(cells):
    return "when,y\n" + "".join(f'"{cell}",{i}\n' for i, cell in enumerate(cells))


def read(cli, cells, *words):
    return [x for x, _ in cli.echo(table(cells), *words)]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y-%m-%d 00:00:00",
        "%d/%m/%Y",
        "%-m/%-d/%Y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%A, %B %d, %Y",
    ],
)
def test_usual_spellings_of_dates(cli, spelling):
    assert read(cli, [f"{day:{spelling}}" for day in DAYS]) == [str(day) for day in DAYS]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2020-01", "2020-12"], ["2020-01-01", "2020-12-01"]),
        (["Jan 2020", "March 2020"], ["2020-01-01", "2020-03-01"]),
        (["2020M01", "2020M12"], ["2020-01-01", "2020-12-01"]),
        (["2009-10", "2009-11"], ["2009-10-01", "2009-11-01"]),
        (["2020-W53", "2021-W01"], ["2020-12-28", "2021-01-04"]),
        (["2020Q1", "2020-Q4"], ["2020-01-01", "2020-10-01"]),
        (["01/01/2020", "01/01/2021"], ["2020-01-01", "2021-01-01"]),
        (["9:05", "13:00:01"], ["09:05:00", "13:00:01"]),
        (
            ["1/31/2020 12:05 AM", "1/31/2020 1:05:09 PM"],
            ["2020-01-31T00:05:00", "2020-01-31T13:05:09"],
        ),
        (
            ["2020-03-29T01:30+01:00", "2020-03-29 03:30:00 +0200", "2020-03-29T02:00:00Z"],
            ["2020-03-29T00:30:00Z", "2020-03-29T01:30:00Z", "2020-03-29T02:00:00Z"],
        ),
    ],
)
def test_months_times_and_zones(cli, cells, expected):
    assert read(cli, cells) == expected


def test_the_calendar_agrees_with_python(cli):
    start = date(1, 1, 1)
    days = [start + timedelta(n) for n in random.Random(2).sample(range(3_652_059), 5000)]
    name = cli.write("when,y\n" + "".join(f"{day},{(day - start).days}\n" for day in days))
    rows = cli.rows("fit", name, "--at data --span 0.1 --deriv 1 --intervals none")
    assert [row["when"] for row in rows] == [str(day) for day in days]
    assert [float(row["estimate"]) for row in rows] == pytest.approx([1] * len(days))


@pytest.mark.parametrize(
    "cells",
    [
        ["1969-12-31T23:59:59.999999999", "1990-01-01T00:00:00.000000001"],
        ["1700000000000000001", "1700000000000000002", "1750000000000000003"],
        ["-9007199254740993", "-9007199254740995"],
        ["18446744073709551613", "18446744073709551615"],
    ],
)
def test_no_digit_is_lost(cli, cells):
    assert cli.echo(table(cells)) == [(cell, i) for i, cell in enumerate(cells)]


def test_a_huge_origin_does_not_change_the_fit(cli):
    origin = 1_700_000_000_000_000_001
    points = [(3 * i, i * i % 7) for i in range(30)]
    cli.write("".join(f"{x},{y}\n" for x, y in points), "small.csv")
    cli.write("".join(f"{origin + x},{y}\n" for x, y in points), "huge.csv")
    fit = "--bandwidth 10 --grid 3"
    assert cli.column("estimate", "fit huge.csv", fit) == cli.column(
        "estimate", "fit small.csv", fit
    )
    targets = [row["x"] for row in cli.rows("fit huge.csv", fit)]
    assert targets == [f"{origin}", f"{origin + 43}.5", f"{origin + 87}"]
    assert cli.rows(f"fit huge.csv --span 1 --at {origin + 1}")[0]["x"] == str(origin + 1)


def test_an_origin_is_not_taken_from_numbers_of_all_sizes(cli):
    cells = ["4000000000000000000", "1", "2", "3"]
    assert cli.echo(table(cells))[1:] == [("1", 1), ("2", 2), ("3", 3)]


@pytest.mark.parametrize(
    ("cells", "parts"),
    [
        (["03/04/2020", "05/04/2020"], ["line 2", "03/04/2020", "'%d/%m/%Y' or '%m/%d/%Y'"]),
        (["1/31/58", "2/28/58"], ["two digits", "--date-format '%m/%d/%y'"]),
        (["20200131", "20200201"], ["ambiguous", "%Y%m%d"]),
        (["31/01/2020", "01/31/2020"], ["line 3", "01/31/2020"]),
        (["2021-02-28", "2021-02-29"], ["line 3", "2021-02-29"]),
        (["2021-02-28", "44255"], ["line 3", "44255"]),
        (["2020-01-01T10:00Z", "2020-01-01T11:00"], ["line 3", "zone"]),
    ],
)
def test_doubtful_dates_are_refused(cli, cells, parts):
    message = cli.refusal("fit", cli.write(table(cells)))
    for part in parts:
        assert part in message


def test_a_format_settles_them(cli):
    assert read(cli, ["43861", "43861.75"], "--date-format serial")[1] == "2020-01-31T18:00:00"
    assert read(cli, ["03/04/2020"], "--date-format %m/%d/%Y") == ["2020-03-04"]
    assert read(cli, ["1/31/99"], "--date-format %m/%d/%y") == ["1999-01-31"]
    assert read(cli, ["20200131", "20200201"], "--date-format %Y%m%d")[1] == "2020-02-01"
    assert read(cli, ["20200131", "20200201"], "--date-format none")[1] == "20200201"


@pytest.mark.parametrize(
    ("cells", "spelling", "expected"),
    [
        (["11.2019", "01.2020"], "%m.%Y", ["2019-11-01", "2020-01-01"]),
        (["8.2019", "9.2019"], "%m.%Y", ["2019-08-01", "2019-09-01"]),
        (["201912", "202001"], "%Y%m", ["2019-12-01", "2020-01-01"]),
        (["2019.12", "2020.1", "2020.11"], "%Y.%m", ["2019-12-01", "2020-01-01", "2020-11-01"]),
        (["1871.09", "1871.1", "1871.11"], "%Y.%m", ["1871-09-01", "1871-10-01", "1871-11-01"]),
        (["20194", "20201"], "%Y%q", ["2019-10-01", "2020-01-01"]),
        (["201952", "202001"], "%G%V", ["2019-12-23", "2019-12-30"]),
        (["2019365", "2020001"], "%Y%j", ["2019-12-31", "2020-01-01"]),
        (["31012020", "01022020"], "%d%m%Y", ["2020-01-31", "2020-02-01"]),
        (["2020013123", "2020020100"], "%Y%m%d%H", ["2020-01-31T23:00:00", "2020-02-01T00:00:00"]),
        (["2009-10", "2010-11", "2011-12"], "%Y-%y", ["2009-01-01", "2010-01-01", "2011-01-01"]),
        (["2009-10", "2010-11", "2011-12"], "%Y-%m", ["2009-10-01", "2010-11-01", "2011-12-01"]),
        (["1999/00", "2000/01"], "%Y/%y", ["1999-01-01", "2000-01-01"]),
    ],
)
def test_dates_that_look_like_something_else_are_a_question(cli, cells, spelling, expected):
    assert f"'{spelling}'" in cli.refusal("fit", input=table(cells).encode())
    assert read(cli, cells, "--date-format", spelling) == expected


def test_a_second_month_far_down_raises_the_question(cli):
    assert "'%Y%m'" in cli.refusal("fit", cli.write(table(["201912"] * 40_000 + ["202001"])))


@pytest.mark.parametrize(
    "cells",
    [
        ["2019.5", "2020.5"],
        ["2019.04", "2019.13"],
        ["200020", "200021"],
        ["1.2019", "1.5"],
        ["2019", "2020"],
    ],
)
def test_other_numbers_raise_none(cli, cells):
    assert read(cli, cells) == cells


@pytest.mark.parametrize(
    "spelling",
    ["%G-W%V-%u", "%a %V/%g", "%Y %U %w", "%Y-%W-%A", "%a %Y.%j", "%d.%m.%Y (week %V)"],
)
def test_weeks_and_days_of_the_year(cli, spelling):
    days = [date(2003, 12, 20) + timedelta(n) for n in range(0, 8000, 3)]
    cells = [f"{day:{spelling}}" for day in days]
    assert read(cli, cells, ["--date-format", spelling]) == [str(day) for day in days]


@pytest.mark.parametrize(
    ("spelling", "cell", "expected"),
    [
        ("%s", "1580466601.5", "2020-01-31T10:30:01.500"),
        ("%G-%V", "2020-53", "2020-12-28"),
        ("%Y-%U", "2021-01", "2021-01-03"),
        ("%Y-%W", "2021-01", "2021-01-04"),
        ("%F %R %Z", "2020-01-31 10:30 UTC", "2020-01-31T10:30:00Z"),
        ("%F %R %z %Z", "2020-01-31 10:30 -0500 EST", "2020-01-31T15:30:00Z"),
        ("%F %H:%M %p", "2020-01-31 01:30 PM", "2020-01-31T13:30:00"),
        ("%F %I:%M:%S.%f %p", "2020-01-31 12:30:01.25 am", "2020-01-31T00:30:01.250"),
        ("%d/%m/%Y %T", "31/01/2020 10:30:01.5", "2020-01-31T10:30:01.500"),
    ],
)
def test_every_field_of_a_format_counts(cli, spelling, cell, expected):
    assert read(cli, [cell], ["--date-format", spelling]) == [expected]


@pytest.mark.parametrize(
    ("spelling", "cell"),
    [
        ("%F %R %Z", "2020-01-31 10:30 EST"),
        ("%G-W%V", "2021-W53"),
        ("%Y%j", "2021366"),
        ("%m-%Y", "01-2020-15"),
        ("%Y%m%d", "17"),
    ],
)
def test_a_cell_that_the_format_cannot_place_is_an_error(cli, spelling, cell):
    message = cli.refusal("fit", cli.write(table([cell])), ["--date-format", spelling])
    assert f'"{cell}" is not a date in the column\'s format, {spelling}' in message


@pytest.mark.parametrize("spelling", ["%Y-%V", "%G-%m-%d", "%Y %a", "%Y-%m %U", "%F %I:%M", "%Y%Q"])
def test_a_format_whose_field_would_be_dropped_is_refused(cli, spelling):
    assert spelling in cli.refusal("fit co2.csv", ["--date-format", spelling], status=2)


def test_a_day_far_down_settles_the_order(cli):
    times = [datetime(2020, 3, 1) + timedelta(seconds=40 * i) for i in range(27_000)]
    cells = [f"{time:%m/%d/%Y %H:%M:%S}" for time in times]
    assert read(cli, cells) == [time.isoformat() for time in times]


def test_durations_and_rates(cli):
    start = datetime(2020, 1, 1)
    hours = [start + timedelta(hours=i) for i in range(100)]
    name = cli.write("when,y\n" + "".join(f"{t},{i * i}\n" for i, t in enumerate(hours)))
    fit = f"fit {name} --at 2020-01-02T06:00 --degree 2 --bandwidth"
    assert cli.rows(fit, "0.5d") == cli.rows(fit, "720min")
    assert cli.column("bandwidth", fit, "12h") == [43200]
    assert cli.column("estimate", fit, "1d --deriv 1") == pytest.approx([60 * 24])
    assert cli.column("estimate", fit, "1d --deriv 1 --per hour") == pytest.approx([60])
    assert cli.column("estimate", fit, "1d --deriv 2 --per 2h") == pytest.approx([8])
    assert "needs a unit" in cli.refusal(fit, "12", status=2)
    assert "min" in cli.refusal(fit, "12m", status=2)
    assert "--deriv" in cli.refusal(fit, "1d --per year", status=2)
    assert "not dates" in cli.refusal("fit engel.csv --bandwidth 5y", status=2)


def test_the_growth_of_co2(cli):
    words = "fit co2.csv --bandwidth 5y --degree 1 --deriv 1 --per year"
    result = cli.json(words)
    assert result["summary"]["dropped"] == 59
    assert result["fit"][0]["date"].startswith("1958-03-29")
    assert result["fit"][-1]["date"].startswith("2001-12-29")
    for row in result["fit"]:
        assert 0.4 < row["estimate"] < 2
        assert row["lower"] <= row["estimate"] <= row["upper"]
