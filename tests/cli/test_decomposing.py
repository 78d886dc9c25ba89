"""nearfit decompose."""

import numpy as np
import pytest


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def test_a_period_is_a_duration_and_a_slope_is_per_unit(cli):
    daily = cli.rows("decompose co2.csv --period 1y")
    yearly = cli.rows("decompose co2.csv --per year --period 1y")
    assert daily[0]["date"] == "1958-03-29"
    assert column(yearly, "trend") == pytest.approx(column(daily, "trend"))
    for name in ("slope", "slope_lower", "slope_upper"):
        assert column(yearly, name) == pytest.approx(365.25 * column(daily, name), rel=1e-4)


def test_each_group_has_its_slope_per_unit(cli):
    lines = (cli.folder / "co2.csv").read_text().splitlines()
    file = cli.write("\n".join(["site," + lines[0], *("a," + line for line in lines[1:])]))
    rows = cli.rows("decompose", file, "--by site --period 1y --per year")
    assert column(rows, "slope").mean() == pytest.approx(1.3, abs=0.1)


def test_seasons_are_named_by_period_and_groups_share_a_picture(cli):
    days = np.arange(200)
    units = 10 + np.sin(days * 2 * np.pi / 7) + np.sin(days * 2 * np.pi / 30) + days % 11 / 99
    lines = [f"{shop},{day},{units[day]}" for shop in "ab" for day in days]
    file = cli.write("\n".join(["shop,day,units", *lines]))
    words = "--by shop --period 7,30 --multiplicative --robust 1 --plot parts.svg"
    rows = cli.rows("decompose", file, words)
    parts = [column(rows, name) for name in ("trend", "seasonal_7", "seasonal_30", "remainder")]
    assert np.prod(parts, axis=0) == pytest.approx(column(rows, "y"))
    assert (cli.folder / "parts.svg").stat().st_size > 0


def test_a_fit_wraps_around_a_year(cli):
    rows = cli.rows("fit co2.csv --period 1y --bandwidth 40d --intervals none --plot year.png")
    assert rows[0]["date"].startswith("1958-03-29")
    assert rows[-1]["date"].startswith("1959-03-29")
    assert float(rows[0]["estimate"]) == pytest.approx(float(rows[-1]["estimate"]))


def test_data_without_a_cycle_are_refused(cli):
    assert "give period" in cli.refusal("decompose engel.csv")
