"""The checks of a discontinuity design from the command, against the Python package."""

import io

import numpy as np
import pandas as pd
import pytest

import nearfit

WORDS = "rd d.csv -x day -y y --cutoff 2001-01-01 --absorb firm"
CHECKS = "--balance age,pay --placebo 2000-06-01 --donut 1w"


@pytest.fixture
def rows(cli):
    random, n = np.random.default_rng(1), 730
    d = pd.DataFrame({"day": pd.date_range("2000-01-01", periods=n)})
    d["y"], d["age"], d["pay"] = random.normal(size=(3, n))
    d["firm"], d["sex"] = random.choice(list("abcde"), n), random.choice(list("fm"), n)
    d.loc[::9, "pay"] = np.nan
    d.to_csv(cli.folder / "d.csv", index=False)
    return d


@pytest.mark.parametrize(
    ("name", "first"),
    [("balance", "age"), ("placebo", "2000-06-01"), ("donut", 7), ("difference", None)],
)
def test_each_table(cli, rows, name, first):
    got = pd.read_csv(io.BytesIO(cli.run(WORDS, CHECKS, "--by sex --table", name).stdout))
    checks = {"balance": ["age", "pay"], "placebo": "2000-06-01", "donut": "7d"}
    want = nearfit.rd("day", "y", data=rows, cutoff="2001-01-01", absorb="firm", by="sex", **checks)
    assert list(got.p_value) == pytest.approx(want.tables[name]["p_value"], rel=1e-7)
    assert first is None or got.iloc[0, 1] == first


def test_the_tables_read_as_a_paper(cli, rows):
    text = cli.run(WORDS, CHECKS, "--density --format table").stdout.decode()
    titles = [line.split(",")[0] for line in text.splitlines() if line.endswith(":")]
    assert titles == ["sides:", "density", "balance", "placebo", "donut"]
    assert "balance, the jump in each covariate (p = " in text
    assert text.count("conventional_lower") == 1


def test_balance_takes_factors(cli, rows):
    got = pd.read_csv(io.BytesIO(cli.run(WORDS, "--balance sex,age --table balance").stdout))
    given = {"cutoff": "2001-01-01", "absorb": "firm", "balance": ["sex", "age"]}
    assert list(got.covariate) == ["sex[m]", "age"]
    assert list(got.z) == pytest.approx(nearfit.rd("day", "y", data=rows, **given).balance.z)
