"""Stata, SPSS and SAS files give the result of the same table as CSV."""

import gzip
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

FRAME = pd.DataFrame(
    {
        "X": [1.125, 950.0, np.nan, 3.25, 7.5, 11.375],
        "Y": [0.1, -2.5, np.nan, np.nan, 1e-7, 4.0],
        "G": ['a "b", c', "#1", "", "1,5", "x", "Total"],
    }
)
APPEND = "--span 1 --append --intervals none"


def stata(version):
    return lambda frame, path: frame.to_stata(path, write_index=False, version=version)


WRITERS = {
    "Stata 10": stata(114),
    "Stata 13": stata(117),
    "Stata 14": stata(118),
    "SPSS": pyreadstat.write_sav,
    "SPSS, rows compressed": lambda *both: pyreadstat.write_sav(*both, row_compress=True),
    "SPSS, zipped": lambda *both: pyreadstat.write_sav(*both, compress=True),
    "SPSS portable": pyreadstat.write_por,
    "SAS transport 5": lambda *both: pyreadstat.write_xport(*both, file_format_version=5),
    "SAS transport 8": pyreadstat.write_xport,
}


@pytest.fixture
def saved(cli):
    def save(writer, frame, **options):
        writer(frame, str(cli.folder / "data"), **options)
        return (cli.folder / "data").read_bytes()

    return save


@pytest.mark.parametrize("kind", WRITERS)
def test_every_row_and_cell_is_read(cli, saved, kind):
    content = saved(WRITERS[kind], FRAME)
    rows = cli.rows("fit data", APPEND)
    assert [row["G"] for row in rows] == list(FRAME.G)
    for name in "XY":
        read = [float(row[name] or "nan") for row in rows]
        assert read == pytest.approx(list(FRAME[name]), rel=1e-14, nan_ok=True)
    assert cli.rows("fit", APPEND, input=content) == rows
    assert cli.rows("fit", APPEND, input=gzip.compress(content)) == rows
    assert cli.rows("fit data --decimal comma --separator ; --skip 1", APPEND) == rows


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_is_cut_short_is_an_error(cli, saved, kind):
    content = saved(WRITERS[kind], pd.DataFrame({"X": np.arange(5000) / 7, "Y": 1.5}))
    message = cli.refusal("fit", cli.write(content[: len(content) // 2 | 1]), "--span 1")
    assert kind.split()[0].strip(",") in message
    assert "cut short" in message


def test_a_transport_file_of_two_tables_is_refused(cli, saved):
    content = saved(WRITERS["SAS transport 5"], FRAME)
    assert "several tables" in cli.refusal("fit", cli.write(content + content[240:]))


def test_a_file_that_sas_wrote(cli):
    iris = cli.r("cat(system.file('examples', 'iris.sas7bdat', package = 'haven'))")
    cli.r("write.csv(iris, 'iris.csv', row.names = FALSE)")
    words = "-x 1 -y 3 --span 0.5"
    assert cli.column("estimate", "fit", iris, words) == cli.column(
        "estimate", "fit iris.csv", words
    )


@pytest.mark.parametrize(
    ("writer", "y", "options"),
    [
        (pyreadstat.write_dta, [1, "a", "z", 4], {"missing_user_values": {"y": ["a", "z"]}}),
        (
            pyreadstat.write_sav,
            [1, 8, -3, 4],
            {"missing_ranges": {"y": [8, {"lo": -5, "hi": -1}]}},
        ),
    ],
)
def test_declared_missing_values_are_missing(cli, saved, writer, y, options):
    saved(writer, pd.DataFrame({"x": [1, 2, 3, 4], "y": y}), **options)
    assert [row["y"] for row in cli.rows("fit data", APPEND)] == ["1", "", "", "4"]


SAS_DAY = (date(2020, 2, 29) - date(1960, 1, 1)).days
SAS_SECOND = SAS_DAY * 86400 + 3723.25
SPSS_SECOND = (datetime(2020, 2, 29) - datetime(1582, 10, 14)).total_seconds()


@pytest.mark.parametrize(
    ("writer", "display", "count", "expected"),
    [
        (pyreadstat.write_dta, "%td", SAS_DAY, "2020-02-29"),
        (pyreadstat.write_dta, "%-tdCCYY-NN-DD", -1, "1959-12-31"),
        (pyreadstat.write_dta, "%dD_m_Y", 1, "1960-01-02"),
        (pyreadstat.write_dta, "%tc", SAS_SECOND * 1000, "2020-02-29T01:02:03.250"),
        (pyreadstat.write_dta, "%tC", (SAS_SECOND + 27) * 1000, "2020-02-29T01:02:03.250"),
        (pyreadstat.write_dta, "%tw", 60 * 52 + 2, "2020-01-15"),
        (pyreadstat.write_dta, "%tm", -1, "1959-12-01"),
        (pyreadstat.write_dta, "%tq", 243, "2020-10-01"),
        (pyreadstat.write_dta, "%th", 121, "2020-07-01"),
        (pyreadstat.write_dta, "%ty", 2020, "2020"),
        (pyreadstat.write_sav, "ADATE10", SPSS_SECOND, "2020-02-29"),
        (pyreadstat.write_sav, "DATETIME23.2", SPSS_SECOND + 60.01, "2020-02-29T00:01:00.010"),
        (pyreadstat.write_sav, "TIME8", 90_000, "90000"),
        (pyreadstat.write_xport, "DATE9.", SAS_DAY, "2020-02-29"),
        (pyreadstat.write_xport, "yymmddn8.", SAS_DAY, "2020-02-29"),
        (pyreadstat.write_xport, "DATETIME20.", SAS_SECOND, "2020-02-29T01:02:03.250"),
        (pyreadstat.write_xport, "DAYGROUP", 7, "7"),
    ],
)
def test_a_display_format_makes_dates(cli, saved, writer, display, count, expected):
    content = saved(writer, pd.DataFrame({"t": [count], "y": [5]}), variable_format={"t": display})
    assert cli.echo(content) == [(expected, 5)]
    assert cli.echo(content, "--date-format none") == [(expected, 5)]


def test_text_is_converted(cli, saved):
    frame = FRAME.assign(G="é")
    saved(stata(114), frame)
    assert cli.rows("fit data", APPEND)[0]["G"] == "é"
    assert cli.rows("fit data --encoding cp1251", APPEND)[0]["G"] == "й"


def test_a_long_file_is_streamed(cli, saved):
    x = np.arange(2_200_000) % 1000
    frame = pd.DataFrame({"x": x, "y": 3 * x + 1, "w": 1}).astype("int16")
    saved(stata(118), frame)
    result = cli.json("fit data --weights w --stream --bandwidth 5 --grid 2 --intervals none")
    assert result["summary"]["rows"] == len(x)
    assert [row["estimate"] for row in result["fit"]] == pytest.approx([1, 2998])
