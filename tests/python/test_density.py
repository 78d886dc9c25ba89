"""A density is the local likelihood estimate of the manual, and is right where it matters."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats

import nearfit
from bench.study.known_densities import BOUNDED, MARRON_WAND

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

KERNELS = {
    "biweight": lambda u: np.maximum(1 - u * u, 0) ** 2,
    "epanechnikov": lambda u: np.maximum(1 - u * u, 0),
    "triangular": lambda u: np.maximum(1 - abs(u), 0),
    "tricube": lambda u: np.maximum(1 - abs(u) ** 3, 0) ** 3,
    "uniform": lambda u: 1.0 * (abs(u) <= 1),
    "gaussian": lambda u: np.exp(-u * u / 2),
}
DENSITIES = MARRON_WAND | BOUNDED


def draw(name, rows, seed=0):
    return DENSITIES[name].rvs(size=rows, random_state=np.random.default_rng(seed))


def bounds_of(name):
    return [end if np.isfinite(end) else None for end in DENSITIES[name].support()]


def by_definition(x, weights, at, bandwidth, degree, kernel, bounds):
    """The Taylor coefficients of the log density, before it is scaled to integrate to 1."""
    reach = 9 if kernel == "gaussian" else 1
    nodes, rule = np.polynomial.legendre.leggauss(100)
    ends = np.clip((np.array(bounds) - at) / bandwidth, -reach, reach)
    u = np.concatenate([end * (nodes + 1) / 2 for end in ends])
    mass = np.concatenate([abs(end) * rule / 2 for end in ends]) * KERNELS[kernel](u) * bandwidth
    rows = (x - at) / bandwidth
    seen = np.vander(rows, degree + 1, True).T @ (weights * KERNELS[kernel](rows)) / weights.sum()
    powers = np.vander(u, degree + 1, True)
    start = np.r_[np.log(seen[0] / mass.sum()), np.zeros(degree)]
    found = optimize.root(lambda a: powers.T @ (mass * np.exp(powers @ a)) - seen, start, tol=1e-13)
    return found.x / bandwidth ** np.arange(degree + 1)


def modes(density):
    rises = np.diff(density.estimate) > 0
    peaks = np.flatnonzero(rises[:-1] & ~rises[1:]) + 1
    return np.sum(density.estimate[peaks] > 0.02 * density.estimate.max())


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize(("rows", "tolerance"), [(400, 1e-9), (50_000, 1e-5)])
def test_estimates_are_local_likelihood_times_one_factor(kernel, degree, rows, tolerance):
    x, at = draw("ramp and bump", rows), np.array([0, 0.03, 0.4, 0.65, 1])
    weights = np.random.default_rng(1).uniform(0.2, 3, rows)
    options = {"kernel": kernel, "degree": degree, "weights": weights, "bounds": (0, 1), "at": at}
    for bandwidth in (0.2, None):
        got = nearfit.density(x, bandwidth=bandwidth, **options)
        logs = [
            by_definition(x, weights, t, h, degree, kernel, (0, 1))[0]
            for t, h in zip(at, got.bandwidth, strict=True)
        ]
        factor = got.estimate / np.exp(logs)
        np.testing.assert_allclose(factor, factor[0], rtol=tolerance)
        assert factor[0] == pytest.approx(1, abs=0.1)


def test_derivatives_are_those_of_the_local_polynomial():
    x = draw("truncated normal", 2000)
    options = {"bounds": (-0.5, 1.5), "at": 0.7, "bandwidth": 0.8, "degree": 3}
    _, slope, bend, _ = by_definition(x, np.ones(2000), 0.7, 0.8, 3, "biweight", (-0.5, 1.5))
    level, first, second = (nearfit.density(x, deriv=k, **options).estimate[0] for k in range(3))
    assert first == pytest.approx(level * slope, rel=1e-8)
    assert second == pytest.approx(level * (slope**2 + 2 * bend), rel=1e-8)


def test_degree_0_is_the_classic_kernel_estimate():
    x, at = draw("bimodal", 300), np.linspace(-4, 4, 17)
    got = nearfit.density(x, kernel="gaussian", degree=0, bandwidth=0.3, at=at)
    want = stats.gaussian_kde(x, 0.3 / x.std(ddof=1))(at)
    np.testing.assert_allclose(got.estimate, want, rtol=1e-8)


AWKWARD = {
    "cauchy": lambda r, n: r.standard_cauchy(n),
    "long tail": lambda r, n: r.lognormal(0, 2, n),
    "poles": lambda r, n: r.beta(0.5, 0.5, n),
    "far value": lambda r, n: np.r_[r.normal(size=n), 1e15],
    "spike": lambda r, n: np.r_[r.normal(size=n), r.normal(1, 1e-6, n // 10)],
    "islands": lambda r, n: r.normal(size=n) + 1e6 * (r.random(n) < 0.2),
    "counts": lambda r, n: 1.0 * r.poisson(2, n),
    "binary": lambda r, n: 1.0 * (r.random(n) < 0.3),
    "zeros": lambda r, n: r.gamma(3, size=n) * (r.random(n) < 0.7),
    "epoch": lambda r, n: 1.7e18 + 1e9 * r.normal(size=n),
}


@pytest.mark.parametrize("name", [*DENSITIES, *AWKWARD])
@pytest.mark.parametrize("rows", [30, 1000, 40_000])
def test_default_grid_is_never_negative_and_integrates_to_1(name, rows):
    x = AWKWARD[name](np.random.default_rng(2), rows) if name in AWKWARD else draw(name, rows)
    got = nearfit.density(x, intervals="band")
    assert integrate.trapezoid(got.estimate, got.x) == pytest.approx(1, abs=0.01)
    ordered = np.array([got.band_lower, got.lower, got.estimate, got.upper, got.band_upper])
    assert np.all(np.isfinite(ordered))
    assert np.all(np.diff(ordered, axis=0, prepend=0) >= 0)


@pytest.mark.parametrize("bounds", [(0, None), None])
def test_an_exponential_is_right_at_0(bounds):
    found = [
        nearfit.density(draw("exponential", 2000, s), bounds=bounds, at=[0, -1e-9])
        for s in range(20)
    ]
    assert np.mean([each.estimate[0] for each in found]) == pytest.approx(1, abs=0.02)
    assert not any(each.estimate[1] or each.upper[1] for each in found)


@pytest.mark.parametrize("name", ["exponential", "uniform", "half normal", "pareto"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_plain_edge_is_found(name, sign):
    edge = DENSITIES[name].support()[0]
    x = sign * (draw(name, 1000) - edge) - 37.3 * sign
    got = nearfit.density(x, at=sign * (np.array([-0.02, 0.02]) - 37.3))
    assert got.estimate[0] == 0 < got.upper[0]
    assert got.estimate[1] == pytest.approx(DENSITIES[name].pdf(edge + 0.02), rel=0.2)
    assert got.facts["lower_bound" if sign > 0 else "upper_bound"] == pytest.approx(
        -37.3 * sign, abs=0.01
    )


def test_an_edge_that_the_density_rises_from_is_found():
    x = [stats.truncexpon(3).rvs(3000, np.random.default_rng(seed)) for seed in range(20)]
    assert sum("upper_bound" in nearfit.density(each).facts for each in x) >= 11


def test_tails_get_no_edge_and_an_infinite_bound_forbids_one():
    for seed in range(30):
        assert not nearfit.density(draw("bimodal", 500, seed)).facts.keys() & {
            "lower_bound",
            "upper_bound",
        }
    assert nearfit.density(draw("uniform", 500), bounds=(-np.inf, None), at=-0.001).estimate > 0.1


def test_rows_that_stop_well_within_their_bounds_are_not_smeared():
    got = nearfit.density(5 + draw("uniform", 1000), bounds=(0, 10), at=[4.95, 5.01])
    assert got.estimate[0] == 0
    assert 0.6 < got.lower[1] < 1 < got.upper[1] < 1.4


def study(name, rows, samples, make=lambda x, random: {"x": x}, **options):
    """Coverage at quantiles, at any bounds and of the band, and the mean width over the truth."""
    bounds, density = bounds_of(name), DENSITIES[name]
    at = np.r_[density.ppf(np.linspace(0.02, 0.98, 13)), [b for b in bounds if b is not None]]
    truth = density.pdf(at)
    if options.get("deriv"):
        at = at[:13]
        truth = (density.pdf(at + 1e-5) - density.pdf(at - 1e-5)) / 2e-5
    hits, bands, widths = [], [], []
    for seed in range(samples):
        columns = make(draw(name, rows, seed), np.random.default_rng(seed))
        got = nearfit.density(**columns, bounds=bounds, at=at, intervals="band", **options)
        hits.append((got.lower <= truth) & (truth <= got.upper))
        bands.append(np.all((got.band_lower <= truth) & (truth <= got.band_upper)))
        widths.append(np.mean(got.upper - got.lower) / np.mean(abs(truth)))
    hits = np.mean(hits, axis=0)
    return (
        hits[:13].mean(),
        hits[13:].mean() if len(hits) > 13 else np.nan,
        np.mean(bands),
        np.mean(widths),
    )


VISIBLE = [
    "normal",
    "strongly skewed",
    "kurtotic",
    "bimodal",
    "exponential",
    "uniform",
    "beta(2, 5)",
    "ramp and bump",
]


def test_intervals_and_bands_cover_and_are_narrow():
    found = np.array([study(name, 1000, 60) for name in VISIBLE])
    inside, at_bounds, bands, width = np.nanmean(found, axis=0)
    assert 0.93 <= inside <= 0.98
    assert 0.93 <= at_bounds <= 0.99
    assert 0.93 <= bands <= 0.99
    assert found[:, 0].min() > 0.92
    assert width < 0.3


def selected(x, random):
    chance = 0.1 + 0.8 * (stats.rankdata(x) / len(x)) ** 2
    kept = random.random(len(x)) < chance
    return {"x": x[kept], "weights": 1 / chance[kept]}


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (selected, {}),
        (lambda x, random: {"x": x, "weights": random.lognormal(size=len(x))}, {}),
        (lambda x, random: {"x": np.round(x, 1)}, {}),
        (lambda x, random: {"x": random.choice(x, len(x))}, {}),
        (lambda x, random: {"x": x}, {"deriv": 1}),
        (lambda x, random: {"x": x}, {"bandwidth": 0.2}),
        (lambda x, random: {"x": x}, {"bandwidth": 2.5}),
        (lambda x, random: {"x": x}, {"bias": "corrected"}),
    ],
    ids=["selected", "weighted", "rounded", "repeated", "slope", "narrow", "wide", "corrected"],
)
def test_other_intervals_cover(make, options):
    found = [
        study(name, 1500, 30, make, **options)[0] for name in ("skewed", "bimodal", "exponential")
    ]
    assert 0.91 <= np.mean(found) <= 0.995


@pytest.mark.parametrize(
    "name", ["normal", "kurtotic", "separated", "claw", "smooth comb", "exponential"]
)
def test_error_is_below_that_of_the_best_constant_gaussian_window(name):
    at = np.linspace(*DENSITIES[name].ppf([0.001, 0.999]), 300)
    truth, errors = DENSITIES[name].pdf(at), []
    for seed in range(8):
        x = draw(name, 2000, seed)
        gaps = at[:, None] - x
        classic = [stats.norm.pdf(gaps, 0, h).mean(axis=1) for h in np.geomspace(0.02, 0.3, 7)]
        errors.append(
            np.mean((np.array([nearfit.density(x, at=at).estimate, *classic]) - truth) ** 2, axis=1)
        )
    ours, *theirs = np.mean(errors, axis=0)
    assert ours < min(theirs)


def heaped(x, random):
    return np.where(random.random(len(x)) < 0.4, np.round(x * 2) / 2, np.round(x, 1))


@pytest.mark.parametrize("rows", [300, 10_000, 300_000])
@pytest.mark.parametrize(
    "rounding",
    [
        lambda x, random: np.round(x),
        lambda x, random: np.round(x, 1),
        lambda x, random: np.round(x, 3),
        lambda x, random: np.log(np.round(np.exp(x / 3 + 3))) * 3 - 9,
        heaped,
        lambda x, random: np.where(random.random(len(x)) < 0.3, np.round(x * 2) / 2, x),
    ],
    ids=["whole", "tenths", "thousandths", "uneven", "heaped", "some"],
)
def test_rounded_x_is_not_spiky(rounding, rows):
    got = nearfit.density(rounding(draw("normal", rows), np.random.default_rng(1)))
    assert modes(got) == 1
    assert np.abs(got.estimate - stats.norm.pdf(got.x)).max() < 0.012 + 1.2 / np.sqrt(rows)


def test_rounding_does_not_blur():
    got = nearfit.density(np.round(draw("normal", 10**6) * 2) / 2, at=0)
    assert got.estimate[0] == pytest.approx(stats.norm.pdf(0), rel=0.005)


def test_a_rounded_0_is_half_a_step_or_a_whole_one():
    x = draw("exponential", 20_000)
    assert nearfit.density(np.round(x, 1), at=0).estimate[0] == pytest.approx(1, abs=0.04)
    ages = nearfit.density(np.floor(80 * draw("uniform", 20_000)), at=[0, 40, 79])
    np.testing.assert_allclose(ages.estimate, 1 / 80, rtol=0.06)


def test_an_atom_is_a_notice_and_leaves_the_rest_alone():
    x = AWKWARD["zeros"](np.random.default_rng(3), 5000)
    got = nearfit.density(x, at=[-1e-9, 2, 5])
    assert "mass_points" in got.notice_codes
    np.testing.assert_allclose(got.estimate, 0.7 * stats.gamma(3).pdf(got.x), rtol=0.12)


@pytest.mark.parametrize("far", [1e2, 1e6, 1e15])
@pytest.mark.parametrize(("copies", "decimals"), [(1, 15), (100, 1)])
def test_a_far_value_leaves_the_rest_alone(far, copies, decimals):
    x, at = np.round(draw("normal", 2000), decimals), np.linspace(-3, 3, 100)
    got = nearfit.density(np.r_[x, [far] * copies], at=at)
    assert np.abs(got.estimate * (1 + copies / 2000) - stats.norm.pdf(at)).max() < 0.05


@pytest.mark.parametrize("scale", [1e-2, 1e-7])
def test_the_window_follows_a_spike(scale):
    x = draw("normal", 3000)
    x[:300] = 1 + scale * x[:300]
    got = nearfit.density(x, at=[-1, 1])
    np.testing.assert_allclose(got.estimate, [0.9 * 0.242, 0.1 * 0.399 / scale], rtol=0.2)


def test_a_faint_spike_in_many_rows_is_seen():
    x = draw("normal", 10**6)
    x[:1500] = 1 + 0.002 * x[:1500]
    assert nearfit.density(x, at=1).estimate[0] == pytest.approx(
        0.242 + 0.0015 * 0.399 / 0.002, rel=0.15
    )


@pytest.mark.parametrize("mode", [0, 2, np.pi])
def test_a_circle_has_no_seam(mode):
    x = np.random.default_rng(4).vonmises(mode, 2, 3000)
    at = np.linspace(0, 2 * np.pi, 2001)
    got = nearfit.density(x, period=2 * np.pi, at=at, intervals="band")
    assert integrate.trapezoid(got.estimate, at) == pytest.approx(1, abs=1e-4)
    truth = stats.vonmises(2, mode).pdf(at)
    assert np.all((got.band_lower < truth) & (truth < got.band_upper) & (got.se < 0.02))
    assert np.abs(np.diff(got.estimate, 2)).max() < 1e-4
    turned = nearfit.density(x, period=2 * np.pi, at=at - 6 * np.pi)
    np.testing.assert_allclose(turned.upper, got.upper, rtol=1e-9)


@pytest.mark.parametrize("name", ["claw", "lognormal", "uniform"])
@pytest.mark.parametrize("bandwidth", [None, 0.1])
def test_many_targets_agree_with_few(name, bandwidth):
    x = draw(name, 30_000)
    x[5] = np.nan
    many = nearfit.density(x, at="data", bandwidth=bandwidth)
    few = nearfit.density(x, at=x[:500], bandwidth=bandwidth)
    assert np.isnan(many.estimate[5])
    np.testing.assert_allclose(
        many.estimate[:500], few.estimate, atol=1e-4 * np.nanmax(few.estimate)
    )
    # Limits have corners where rows are few.
    assert np.nanquantile(np.abs(many.upper[:500] / few.upper - 1), 0.9) < 1e-3


@pytest.mark.parametrize("rows", [700, 200_000])
def test_order_units_weights_and_threads_do_not_matter(rows):
    x, at = draw("skewed bimodal", rows), np.linspace(-3, 3, 11)
    want = nearfit.density(x, at=at, threads=1)
    np.testing.assert_array_equal(nearfit.density(x, at=at, threads=5).upper, want.upper)
    padded = {"x": np.r_[x, np.nan, 0.5], "weights": np.r_[np.full(rows, 1e-200), 1, 0]}
    for got, unit in (
        (nearfit.density(np.sort(x), at=at), 1),
        (nearfit.density(x, at=at, instructions="baseline"), 1),
        (nearfit.density(x * 2.0**-70, at=at * 2.0**-70), 2.0**-70),
        (nearfit.density(padded["x"][:-2], weights=padded["weights"][:-2], at=at), 1),
    ):
        np.testing.assert_allclose(got.upper * unit, want.upper, rtol=1e-6)
    assert nearfit.density(**padded).dropped == 2


def test_groups_get_what_they_would_alone():
    frame = pd.DataFrame({"size": draw("bimodal", 900), "kind": np.resize(["a", "b", "c"], 900)})
    frame.index += 100
    got = nearfit.density("size", data=frame, by="kind", at="data").to_pandas()
    alone = nearfit.density(frame["size"][frame.kind == "b"], at="data").to_pandas()
    pd.testing.assert_series_equal(got.upper[got.kind == "b"], alone.upper)


def test_dates_take_dates_for_bounds_and_a_density_per_time():
    days = 50 * draw("exponential", 3000)
    dates = np.datetime64("2021-03-01") + (days * 86400).astype("timedelta64[s]")
    got = nearfit.density(dates, bounds=("2021-03-01", None), at=["2021-03-01"], per="7d")
    assert got.estimate[0] == pytest.approx(7 / 50, rel=0.08)
    assert got.lower_bound == np.datetime64("2021-03-01")


def test_the_picture_stands_on_0_and_names_its_groups():
    import matplotlib.pyplot as plt

    ax = nearfit.density(draw("bimodal", 400), by=np.resize(["$a", "b"], 400)).plot()
    assert ax.get_ylim()[0] == 0
    assert ax.get_ylabel() == "density"
    assert len(ax.lines) == 2
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": [3.0, 3, 3]}, "only one value"),
        ({"x": [np.nan, np.nan]}, "no rows"),
        ({"x": np.r_[np.zeros(30_000), 1, np.inf]}, "infinite in row 30002"),
        ({"x": np.arange(30_000.0), "weights": np.r_[np.ones(29_999), -1]}, "negative"),
        ({"x": [0, 1e200]}, "change its units"),
        ({"bounds": (0.5, None)}, "below the lower bound in row 1"),
        ({"bounds": (None, 1.5)}, "above the upper bound in row 3"),
        ({"bounds": (2, 1)}, "the lower and then the upper"),
        ({"bounds": (0, 1, 2)}, "two numbers"),
        ({"bounds": np.float64(0)}, "a pair"),
        ({"bounds": (0, 5), "period": 5}, "no ends"),
        ({"period": 5, "bandwidth": 3}, "at most 2.5"),
        ({"deriv": 3}, "0, 1 or 2"),
        ({"degree": "auto"}, "degree"),
        ({"degree": 3, "bias": "corrected"}, "at most 2"),
        ({"intervals": "prediction"}, "in a density"),
        ({"x": np.arange(10.0**5), "bandwidth": 0.1}, "too narrow"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((nearfit.DataError, nearfit.OptionError), match=message):
        nearfit.density(**{"x": [0.0, 1, 2]} | arguments)


@pytest.mark.parametrize("rows", [2, 3, 5, 19])
def test_few_rows_give_a_density_and_a_notice(rows):
    got = nearfit.density(draw("normal", rows))
    assert "thin_data" in got.notice_codes
    assert integrate.trapezoid(got.estimate, got.x) == pytest.approx(1, abs=0.01)
