"""The tables that probe a discontinuity design, and the tests across covariates and groups."""

import math

import numpy as np
import pandas as pd
import pytest

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


def sample(seed=0, n=3000):
    random = np.random.default_rng(seed)
    d = pd.DataFrame({"x": random.uniform(-1, 1, n), "firm": random.integers(90, size=n)})
    d["age"], d["pay"] = random.normal(size=(2, n)) + d.x.to_numpy()
    d["kind"] = random.choice(["a", "b", "c"], n)
    d["weight"] = random.uniform(0.5, 2, n)
    d["taken"] = 1.0 * (random.random(n) < 0.2 + 0.6 * (d.x >= 0))
    d["y"] = np.sin(2 * d.x) + d.taken + 0.3 * d.age + 0.5 * random.normal(size=n)
    return d


def assert_row(table, row, alone):
    for name, values in alone.tables["effect"].items():
        np.testing.assert_allclose(getattr(table, name)[row], values[0], rtol=1e-8, err_msg=name)


OPTIONS = [
    {},
    {"cluster": "firm", "weights": "weight", "bandwidth": "certwo"},
    {"covariates": "age", "treatment": "taken"},
    {"bandwidth": 0.3, "bias": "ignored", "deriv": 1},
]


def without(options, *names):
    return {name: value for name, value in options.items() if name not in names}


@pytest.mark.parametrize("options", [*OPTIONS, {"absorb": "firm"}, {"bias": "bounded"}], ids=str)
def test_balance_takes_each_covariate_as_the_outcome(options):
    d = sample()
    d.loc[::7, "pay"] = np.nan
    result = nearfit.rd("x", "y", data=d, balance=["age", "pay", "kind"], **options)
    assert result.upper == nearfit.rd("x", "y", data=d, **options).upper
    assert list(result.balance.covariate) == ["age", "pay", "kind[b]", "kind[c]"]
    sharp = without(options, "covariates", "treatment")
    for row, column in enumerate([d.age, d.pay, 1.0 * (d.kind == "b")]):
        assert_row(result.balance, row, nearfit.rd("x", column, data=d, **sharp))


@pytest.mark.parametrize("options", [*OPTIONS, {"bias": "bounded", "curvature": 4}], ids=str)
def test_placebos_and_donuts_are_the_estimates_of_their_rows(options):
    d = sample()
    result = nearfit.rd("x", "y", data=d, placebo=[-0.5, 0.4], donut=[0.02, 0.1], **options)
    assert result.cutoff == 0
    for row, cutoff in enumerate(result.placebo.cutoff):
        side, sharp = d[(d.x >= 0) == (cutoff > 0)], without(options, "treatment")
        assert_row(result.placebo, row, nearfit.rd("x", "y", data=side, cutoff=cutoff, **sharp))
    for row, radius in enumerate(result.donut.radius):
        assert_row(result.donut, row, nearfit.rd("x", "y", data=d[d.x.abs() >= radius], **options))


def test_placebos_and_donuts_are_chosen():
    d = sample()
    result = nearfit.rd(d.x, d.y, placebo=True, donut=True)
    np.testing.assert_allclose(
        result.placebo.cutoff, [-0.75, -0.5, -0.25, 0.25, 0.5, 0.75], atol=0.04
    )
    np.testing.assert_allclose(result.donut.radius / result.bandwidth, [0.025, 0.05, 0.1, 0.2])
    assert "placebo" not in nearfit.rd(d.x, d.y, placebo=False).tables


def test_dates():
    d, start = sample(), np.datetime64("2020-01-01", "ms")
    day = start + (d.x.to_numpy() * 864e7).astype("m8[ms]")
    dated = nearfit.rd(day, d.y, cutoff=start, placebo=["2020-02-20"], donut="5d")
    plain = nearfit.rd(d.x, d.y, placebo=0.5, donut=0.05)
    assert dated.placebo.cutoff[0] == np.datetime64("2020-02-20")
    assert dated.donut.radius[0] == np.timedelta64(5, "D")
    assert dated.placebo.upper == pytest.approx(plain.placebo.upper, rel=1e-5)
    assert dated.donut.upper == pytest.approx(plain.donut.upper, rel=1e-5)
    assert nearfit.rd(day, d.y, cutoff=start, placebo=True).placebo.cutoff.dtype.kind == "M"


def test_a_row_without_a_result_is_missing_and_explained():
    d = sample().assign(one=1.0, none=np.nan)
    result = nearfit.rd("x", "y", data=d, balance=["one", "none", "age"], placebo=7, donut=7)
    assert np.isnan([*result.balance.z[:2], *result.placebo.z, *result.donut.z]).all()
    assert result.balance_p_value == pytest.approx(result.balance.p_value[2])
    assert [notice.split()[0] for notice in result.notices] == ["balance", "placebo", "donut"]


def test_refusals():
    d = sample()
    with pytest.raises(nearfit.OptionError, match="placebo must not hold the true cutoff"):
        nearfit.rd(d.x, d.y, placebo=[0.5, 0])
    with pytest.raises(nearfit.DataError, match=r"balance is infinite in row 6 "):
        nearfit.rd(d.x, d.y, balance=np.where(d.index == 5, np.inf, d.age))


def rejections(p_values):
    return np.mean(np.array(list(p_values)) < 0.05)


@pytest.mark.parametrize("clusters", [0, 30])
def test_the_joint_test_of_balance_has_size_and_power(clusters):
    random = np.random.default_rng(1)

    def p_value(jump):
        x, cluster = random.uniform(-1, 1, 1000), random.integers(30, size=1000)
        z = random.normal(size=(1000, 8)) + 2 * random.normal(size=(1000, 1)) + x[:, None]
        z[:, :2] += np.outer(x >= 0, [jump, -jump])
        given = {"cluster": cluster} if clusters else {}
        return nearfit.rd(x, z[:, 0], balance=z, **given).balance_p_value

    assert 0.01 < rejections(p_value(0) for _ in range(300)) < 0.08
    assert rejections(p_value(1.5) for _ in range(100)) > 0.7


def test_two_independent_groups_are_compared_by_their_difference():
    d = sample()
    result = nearfit.rd(d.x, d.y, by=d.firm % 2, cluster=d.firm)
    z = np.diff(result.corrected)[0] / np.hypot(*result.robust_se)
    assert result.difference_p_value == pytest.approx(math.erfc(abs(z) / math.sqrt(2)))
    assert (result.difference.df[0], list(result.tables)[-1]) == (1, "groups")


@pytest.mark.parametrize("loadings", [[1, 1, 1], [1, -1, 0]], ids=str)
def test_groups_that_share_clusters(loadings):
    random = np.random.default_rng(2)

    def p_value(difference):
        x, cluster = random.uniform(-1, 1, 6000), random.integers(80, size=6000)
        group = random.integers(3, size=6000)
        effect = random.normal(size=80)[cluster] * np.take(loadings, group)
        y = x + (x >= 0) * (effect + difference * (group == 2)) + 0.3 * random.normal(size=6000)
        return nearfit.rd(x, y, by=group, cluster=cluster).difference_p_value

    assert 0.02 < rejections(p_value(0) for _ in range(300)) < 0.09
    assert rejections(p_value(0.7) for _ in range(50)) > 0.8


def test_threads_change_nothing():
    d = sample(n=40000)
    asked = {"data": d, "balance": ["age", "pay"], "placebo": True, "donut": True, "absorb": "firm"}
    one, two = (nearfit.rd("x", "y", threads=threads, **asked) for threads in (1, 2))
    np.testing.assert_equal((one.tables, one.facts), (two.tables, two.facts))


def test_the_summary_reads_as_a_paper():
    text = repr(nearfit.rd("x", "y", data=sample(), balance=["age"], placebo=True, density=True))
    titles = [line.split(",")[0].strip(":") for line in text.splitlines() if line.endswith(":")]
    assert titles == ["effect", "sides", "density", "balance", "placebo"]
    assert "balance, the jump in each covariate (p = " in text


def test_everything_in_one_call():
    design = {"treatment": "taken", "covariates": "age", "by": "kind", "balance": "pay"}
    checks = dict.fromkeys(["density", "placebo", "donut", "sensitivity"], True)
    result = nearfit.rd("x", "y", data=sample(), **design, **checks)
    assert result.tables.keys() > {"stages", "covariates", "balance", "difference", *checks}
