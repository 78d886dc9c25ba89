"""rd with bias="bounded"."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


def rd(x, y, **options):
    return nearfit.rd(x, y, bias="bounded", **options)


def published(name):
    """The data sets of RDHonest, which its port to Python holds."""
    return pd.read_csv(
        Path(pytest.importorskip("rdhonest").__file__).parent / "data" / f"{name}.csv"
    )


def test_the_elections_give_the_figures_of_the_vignette():
    lee = published("lee08")
    jump = rd(lee.margin, lee.voteshare, curvature=0.1, bandwidth=8)
    assert_allclose(
        [jump.estimate, jump.se, jump.max_bias, jump.lower, jump.upper],
        [5.873853, 1.348925, 0.6706413, 2.934244, 8.813462],
        rtol=5e-7,
    )
    sizes = (jump.max_bias * np.array([1, -1]) - jump.estimate) / jump.se
    assert jump.p_value == pytest.approx(stats.norm.cdf(sizes).sum())


def test_the_years_of_birth_select_the_window_of_the_vignette():
    cghs = published("cghs")
    jump = rd(cghs.yearat14, np.log(cghs.earnings), cutoff=1947, curvature=0.04, kernel="uniform")
    assert (jump.bandwidth, jump.method) == (2, "shortest")
    assert_allclose([jump.estimate, jump.se], [0.07909463, 0.06784089], rtol=2e-7)


def test_head_start_gives_the_published_rule_of_thumb():
    counties = published("headst")
    assert rd(counties.povrate, counties.mortHS).curvature == pytest.approx(0.29939992, rel=1e-7)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:rdhonest")
def test_a_fuzzy_design_agrees_with_rdhonest():
    rdhonest = pytest.importorskip("rdhonest")
    random = np.random.default_rng(1)
    x = random.uniform(-1, 1, 1500)
    treated = 1.0 * (random.random(len(x)) < 0.2 + 0.6 * (x >= 0))
    y = np.sin(3 * x) - 2 * treated + random.normal(0, 0.3, len(x))
    ours = rd(x, y, treatment=treated, bandwidth=0.4, variance="hc0")
    theirs = rdhonest.rd_honest(y, x, D=treated, h=0.4, se_method="EHW").coefficients.iloc[0]
    assert_allclose(
        [ours.curvature, ours.treatment_curvature, ours.max_bias, ours.lower, ours.upper],
        theirs[["M.rf", "M.fs", "maximum.bias", "conf.low", "conf.high"]].to_numpy(float),
        rtol=1e-6,
    )


@pytest.mark.parametrize("deriv", [0, 1])
@pytest.mark.parametrize("kernel", ["triangular", "uniform", "gaussian"])
def test_the_least_favourable_curve_has_the_worst_bias(deriv, kernel):
    random = np.random.default_rng(2)
    x = random.uniform(-1, 2, 500)
    y = 1.5 * x * (x if deriv else np.abs(x))
    options = {"kernel": kernel, "bandwidth": [0.3, 0.5], "weights": 1 + random.random(500)}
    jump = rd(x, y, curvature=3, deriv=deriv, degree=1, **options)
    assert abs(jump.estimate) == pytest.approx(jump.max_bias)


@pytest.mark.parametrize("values", [None, 3, 20])
@pytest.mark.parametrize("kernel", ["triangular", "uniform"])
def test_no_bandwidth_gives_a_much_shorter_interval(values, kernel):
    random = np.random.default_rng(3)
    x = random.uniform(-1, 1, 20_000)
    x = np.floor(values * x) / values if values else x
    y = x**2 + random.normal(0, 1, len(x))
    chosen = rd(x, y, curvature=2, kernel=kernel)
    widths = np.geomspace(2.01 / values if values else 0.05, 2, 40)
    others = [rd(x, y, curvature=2, kernel=kernel, bandwidth=h) for h in widths]
    assert chosen.upper - chosen.lower < 1.01 * min(r.upper - r.lower for r in others)


@pytest.mark.parametrize("kind", ["sharp", "2 values", "5 values", "kink", "cluster", "covariates"])
def test_the_least_favourable_curve_is_covered_and_no_more(kind):
    random = np.random.default_rng(4)
    rows, covered = 1000, []
    for _ in range(600):
        x, noise, options = random.uniform(-1, 1, rows), random.normal(0, 0.3, rows), {}
        if kind.endswith("values"):
            x = np.floor(int(kind[0]) * x) / int(kind[0])
        if kind == "kink":
            options = {"deriv": 1, "degree": 1}
        if kind == "cluster":
            options["cluster"] = random.integers(100, size=rows)
            noise += random.normal(0, 0.3, 100)[options["cluster"]]
        if kind == "covariates":
            options["covariates"] = random.normal(size=rows)
            noise += options["covariates"]
        jump = rd(x, x * (x if kind == "kink" else np.abs(x)) + noise, curvature=2, **options)
        covered.append(jump.lower <= 0 <= jump.upper)
    assert 0.925 <= np.mean(covered) <= 0.975


def test_the_rule_of_thumb_leaves_out_the_covariates_and_needs_three_x():
    x = np.tile(np.arange(-3.0, 3), 50)
    covariate = 10 * x**2 + np.random.default_rng(5).normal(size=len(x))
    assert rd(x, x**2 + covariate, covariates=covariate).curvature == pytest.approx(2)
    with pytest.raises(nearfit.DataError, match="three distinct x"):
        rd(np.clip(x, -2, 1), covariate)
