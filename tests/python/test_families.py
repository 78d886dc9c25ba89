"""Binomial and Poisson fits, against a weighted GLM and as users call them."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfit
from bench.harness.exact import KERNELS
from bench.study import families

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

ROOT = Path(__file__).parents[2]
COMMAND = ROOT / "build" / "release" / "nearfit"


def glm(x, y, family, target, bandwidth, kernel, degree, total=None, weights=None):
    """The fit of statsmodels in one window, with coefficients in units of the bandwidth."""
    api = pytest.importorskip("statsmodels.api")
    u = (x - target) / bandwidth
    reach, shape = KERNELS[kernel]
    inside = np.abs(u) <= 1 + 1e-11 if kernel == "uniform" else np.abs(u) < reach
    total = np.ones(len(x)) if total is None else total
    weight = shape(np.abs(u)) * total * (1 if weights is None else weights)
    model = api.families.Binomial() if family == "binomial" else api.families.Poisson()
    powers = np.vander(u[inside], degree + 1, increasing=True)
    fit = api.GLM((y / total)[inside], powers, model, var_weights=weight[inside])
    return fit.fit(tol=1e-11, tol_criterion="params")


def assert_matches_glm(x, y, family, total=None, weights=None, **options):
    totals = {"trials" if family == "binomial" else "exposure": total}
    fit = nearfit.fit(x, y, family=family, grid=7, weights=weights, **totals, **options)
    assert not np.any(fit.status & nearfit.Status.UNCONVERGED)
    kernel, degree = fit.facts["kernel"], int(fit.facts["degree"])
    for target, bandwidth, estimate in zip(fit.x, fit.bandwidth, fit.estimate, strict=True):
        peer = glm(x, y, family, target, bandwidth, kernel, degree, total, weights)
        mean = peer.family.fitted(peer.params[0])
        expected = peer.params[1] / bandwidth if options.get("deriv") else mean
        assert estimate == pytest.approx(expected, rel=1e-8)


WINDOWS = [
    {},
    {"span": 0.7, "degree": 2},
    {"span": 0.5, "degree": 0},
    {"neighbors": 300, "kernel": "gaussian"},
    {"span": 0.6, "deriv": 1},
    {"bandwidth": "aicc", "kernel": "biweight"},
]


@pytest.mark.parametrize("options", WINDOWS)
@pytest.mark.parametrize("column", ["age", "ldl", "sbp"])
def test_heart_disease_matches_a_weighted_glm(real_data, column, options):
    heart = real_data("saheart")
    assert_matches_glm(heart[column].to_numpy(float), heart.chd.to_numpy(), "binomial", **options)


@pytest.mark.parametrize("options", WINDOWS)
def test_mortality_matches_a_weighted_glm(real_data, options):
    milan = real_data("milan_mortality")
    heat, deaths = milan["mean.temp"].to_numpy(), milan["tot.mort"].to_numpy()
    assert_matches_glm(heat, deaths, "poisson", **options)
    lungs = milan["resp.mort"].to_numpy()
    assert_matches_glm(
        heat, lungs, "binomial", deaths, milan["rel.humid"].to_numpy() + 1, **options
    )
    assert_matches_glm(np.arange(len(milan), dtype=float), lungs, "poisson", deaths, span=0.1)


@pytest.fixture
def counts():
    random = np.random.default_rng(3)
    x, exposure = random.random(800), random.uniform(1, 4, 800)
    return x, random.poisson(exposure * np.exp(1 + np.sin(6 * x))), exposure


@pytest.fixture
def outcomes():
    random = np.random.default_rng(4)
    x = random.random(2000)
    return x, random.random(2000) < 1 / (1 + np.exp(2 - 4 * x))


def test_a_window_over_everything_gives_the_standard_error_of_a_glm(outcomes):
    x, y = outcomes
    fit = nearfit.fit(x, y, family="binomial", kernel="uniform", bandwidth=2, at=[0.3])
    peer = glm(x, y, "binomial", 0.3, 2, "uniform", 1)
    assert fit.se == pytest.approx(peer.bse[0] * fit.estimate * (1 - fit.estimate), rel=0.03)


def test_trials_stand_for_their_rows(outcomes):
    x, y = outcomes[0].round(1), outcomes[1]
    groups = pd.Series(y).groupby(x).agg(["sum", "size"])
    options = {"family": "binomial", "bandwidth": 0.35, "grid": 9}
    single = nearfit.fit(x, y, **options)
    pooled = nearfit.fit(groups.index, groups["sum"], trials=groups["size"], **options)
    assert pooled.estimate == pytest.approx(single.estimate, rel=1e-9)
    assert pooled.se == pytest.approx(single.se, rel=0.25)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_of_exposure_only_scale_the_rate(counts, unit):
    x, y, exposure = counts
    plain = nearfit.fit(x, y, family="poisson", exposure=exposure)
    scaled = nearfit.fit(x, y, family="poisson", exposure=exposure * unit)
    for name in ("estimate", "se", "lower", "upper"):
        assert getattr(scaled, name) * unit == pytest.approx(getattr(plain, name), rel=1e-6)


def test_overdispersion_is_measured_and_widens_the_intervals(counts):
    x, y, exposure = counts
    options = {"family": "poisson", "bandwidth": 0.1, "exposure": exposure}
    plain, lumpy = nearfit.fit(x, y, **options), nearfit.fit(x, 9 * y, **options)
    assert plain.facts["dispersion"] == pytest.approx(1, abs=0.15)
    assert lumpy.facts["dispersion"] == pytest.approx(9 * plain.facts["dispersion"], rel=0.02)
    assert np.median(lumpy.se / plain.se) == pytest.approx(9, rel=0.05)


def test_overdispersed_heavy_rows_do_not_narrow_the_window():
    random = np.random.default_rng(6)
    x, exposure = random.random(10_000), np.where(random.random(10_000) < 0.2, 50, 1)
    y = random.poisson(exposure * random.exponential(size=10_000))
    fit = nearfit.fit(x, y, family="poisson", exposure=exposure, intervals="none")
    assert fit.facts["bandwidth"] > 0.2


def test_rare_events_are_not_mistaken_for_correlated_ones():
    random = np.random.default_rng(5)
    fit = nearfit.fit(random.random(10_000), random.random(10_000) < 0.02, family="binomial")
    assert fit.facts["variance"] == "model"
    assert np.median(fit.upper - fit.lower) < 0.02


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"degree": "auto"},
        {"degree": "auto", "span": 0.4},
        {"span": "gcv"},
        *({"bandwidth": method} for method in ("rot", "plugin", "cv")),
        *({"variance": kind} for kind in ("hc0", "hc3", "nn", "constant", "hac")),
        {"cluster": np.arange(2000) % 50},
        {"time": np.arange(2000)},
    ],
)
def test_options_give_nested_limits_around_the_truth(outcomes, options):
    fit = nearfit.fit(*outcomes, family="binomial", intervals="band", extras="corrected", **options)
    nested = [0 * fit.x, fit.band_lower, fit.lower, fit.estimate, fit.upper, fit.band_upper]
    assert np.all(np.diff(nested, axis=0) >= 0)
    assert np.all(fit.band_upper <= 1)
    assert np.all((fit.lower <= fit.corrected) & (fit.corrected <= fit.upper))
    truth = 1 / (1 + np.exp(2 - 4 * fit.x))
    assert np.mean((fit.lower <= truth) & (truth <= fit.upper)) > 0.8
    assert np.median(fit.upper - fit.lower) < 0.2


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"robust": 1}, "robust"),
        ({"intervals": "prediction"}, "prediction"),
        ({"quantile": 0.5}, "quantile"),
        ({"exposure": np.ones(2000)}, "exposure"),
    ],
)
def test_options_that_do_not_apply_are_refused_by_name(outcomes, options, name):
    with pytest.raises(nearfit.OptionError, match=name):
        nearfit.fit(*outcomes, family="binomial", **options)


def test_the_bandwidth_alone_is_the_one_that_a_fit_selects(counts):
    x, y, exposure = counts
    chosen = nearfit.bandwidth(x, y, family="poisson", exposure=exposure)
    fit = nearfit.fit(x, y, family="poisson", exposure=exposure, kernel=chosen.kernel)
    assert chosen.value == fit.facts["bandwidth"]


def test_separation_is_explained(outcomes):
    x = outcomes[0]
    with pytest.warns(nearfit.NearfitWarning, match="separated"):
        fit = nearfit.fit(x, x > 0.5, family="binomial", grid=10)
    assert np.all(fit.status & nearfit.Status.UNCONVERGED)
    assert fit.estimate == pytest.approx(1.0 * (fit.x > 0.5), abs=1e-3)
    assert np.all((fit.lower >= 0) & (fit.upper <= 1))


def test_a_separated_rate_stays_among_the_observed_ones():
    fit = nearfit.fit([1, 2, 3, 4], [0, 0, 0, 7], family="poisson", bandwidth=99, at=[1, 4, 60])
    assert fit.estimate == pytest.approx([0, 7, 7], abs=1e-2)


@pytest.mark.parametrize("name", ["yes/no, wave", "counts, rare", "counts, overdispersed"])
def test_intervals_cover(name):
    scenario = next(each for each in families.SCENARIOS if each.name == name)
    assert 92 <= families.measure(scenario, 500, 150)[0] <= 98


@pytest.mark.skipif(not COMMAND.exists(), reason="the command is not built")
def test_the_command_gives_the_same_numbers(counts, tmp_path):
    frame = pd.DataFrame(dict(zip(("x", "y", "years"), counts, strict=True)))
    frame.to_csv(tmp_path / "cases.csv", index=False)
    words = [COMMAND, "fit", tmp_path / "cases.csv", "--family", "poisson", "--exposure", "years"]
    table = pd.read_csv(io.BytesIO(subprocess.run(words, capture_output=True, check=True).stdout))
    fit = nearfit.fit("x", "y", data=frame, family="poisson", exposure="years")
    for name in ("estimate", "se", "lower", "upper"):
        assert table[name].to_numpy() == pytest.approx(getattr(fit, name), rel=1e-12)
