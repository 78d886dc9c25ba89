"""The numbers behind the picture of a discontinuity, and the picture."""

import numpy as np
import pytest
from scipy import signal, stats

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


def simulate(n=2000, seed=0):
    rng = np.random.default_rng(seed)
    x, covariate, cluster = rng.uniform(-1, 1, n), rng.normal(size=n), rng.integers(80, size=n)
    treatment = 1.0 * (rng.random(n) < 0.2 + 0.6 * (x >= 0))
    y = x + treatment + covariate + rng.normal(size=80)[cluster] + rng.normal(size=n)
    weights = rng.uniform(0.5, 2, n)
    return (
        x,
        y,
        {
            "weights": weights,
            "cluster": cluster,
            "covariates": covariate,
            "treatment": treatment,
            "absorb": cluster,
        },
    )


def test_a_bin_has_students_interval():
    x, y, _ = simulate()
    bins = nearfit.rd(x, y, bins=12, level=0.9).tables["bins"]
    parts = np.split(y[np.argsort(x)], np.cumsum(bins["count"])[:-1])
    expected = [stats.ttest_1samp(part, 0).confidence_interval(0.9) for part in parts]
    np.testing.assert_allclose(np.c_[bins["lower"], bins["upper"]], expected, rtol=1e-7)


def test_a_bin_respects_weights_and_clusters():
    x, y, columns = simulate()
    weights, cluster = columns["weights"], columns["cluster"]
    bins = nearfit.rd(x, y, weights=weights, cluster=cluster, bins=1).tables["bins"]
    for side, rows in enumerate((x < 0, x >= 0)):
        mean = np.average(y[rows], weights=weights[rows])
        share = weights[rows] / weights[rows].sum()
        units = 1 / np.sum(np.bincount(cluster[rows], share) ** 2)
        scores = np.bincount(cluster[rows], share * (y[rows] - mean))
        assert bins["y"][side] == pytest.approx(mean)
        assert bins["se"][side] ** 2 == pytest.approx(scores @ scores * units / (units - 1))


def test_a_bin_of_few_rows_has_no_interval():
    x, y, _ = simulate(300)
    bins = nearfit.rd(x, y, bins=40).tables["bins"]
    assert 0 < np.sum(bins["count"] < 4) < len(bins["count"])
    np.testing.assert_array_equal(np.isnan(bins["lower"]), bins["count"] < 4)


@pytest.mark.parametrize("variance", [None, "hc0", "hc3"])
@pytest.mark.parametrize(
    "used", [(), ("weights", "covariates"), ("cluster",), ("treatment",), ("absorb", "treatment")]
)
def test_the_curves_agree_with_the_sides_at_the_cutoff(used, variance):
    x, y, columns = simulate()
    result = nearfit.rd(x, y, variance=variance, **{name: columns[name] for name in used})
    curves, sides = result.tables["curves"], result.tables["sides"]
    ends = curves["x"] == 0
    np.testing.assert_allclose(curves["estimate"][ends], sides["estimate"], atol=1e-12)
    np.testing.assert_allclose(curves["se"][ends], sides["se"])
    if "treatment" in used:
        jump = np.diff(curves["treatment"][ends])[0]
        assert jump == pytest.approx(result.tables["stages"]["estimate"][1])


@pytest.mark.parametrize("deriv", [0, 1])
@pytest.mark.parametrize("clustered", [False, True])
def test_a_curve_has_the_sandwich_interval(clustered, deriv):
    x, y, columns = simulate()
    cluster = columns["cluster"] if clustered else np.arange(len(x))
    options = {
        "weights": columns["weights"],
        "cluster": cluster if clustered else None,
        "deriv": deriv,
    }
    result = nearfit.rd(x, y, bandwidth=0.5, bias_bandwidth=0.8, variance="hc0", **options)
    curve = result.to_pandas("curves").query("side == 'right'")
    weights = columns["weights"] * (x >= 0) * np.maximum(1 - x / 0.5, 0)
    design = np.vander(x, deriv + 2)
    solution = np.linalg.solve(design.T * weights @ design, design.T * weights)
    rows = np.vander(curve.x, deriv + 2) @ solution
    residuals = y - design @ solution @ y
    se = np.array([np.linalg.norm(np.bincount(cluster, row * residuals)) for row in rows])
    np.testing.assert_allclose(curve.estimate, rows @ y)
    np.testing.assert_allclose(curve.upper, rows @ y + stats.norm.ppf(0.975) * se)


def test_intervals_allow_for_serial_errors():
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        y = signal.lfilter([1], [1, -0.7], rng.normal(size=1000))
        tables = nearfit.rd(np.arange(-500, 500), y).tables
        covered += [
            [np.mean(tables[k]["lower"] * tables[k]["upper"] < 0) for k in ("bins", "curves")]
        ]
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.04)


@pytest.mark.parametrize("direction", [1, -1])
def test_serial_bins_follow_time_whichever_way_x_runs(direction):
    rng, time = np.random.default_rng(2), np.arange(10_000.0)
    y = signal.lfilter([1], [1, -0.7], rng.normal(size=10_000))
    bins = nearfit.rd(direction * (time - 4999.5), y, time=time, bins=10).tables["bins"]
    assert np.median(bins["se"]) == pytest.approx(1 / 0.3 / np.sqrt(500), rel=0.1)


def test_covariates_narrow_the_bins():
    x, y, columns = simulate()
    covariate = columns["covariates"]
    plain = nearfit.rd(x, y, covariates=covariate, bins=5).tables["bins"]
    noisy = nearfit.rd(x, y + 50 * covariate, covariates=covariate, bins=5, bandwidth=0.5)
    np.testing.assert_allclose(noisy.tables["bins"]["se"], plain["se"], rtol=0.02)


def test_a_discrete_x_has_a_bin_at_each_value():
    x, y, _ = simulate()
    x = np.round(15 * x)
    np.testing.assert_array_equal(nearfit.rd(x, y).tables["bins"]["x"], np.unique(x))


def test_a_long_tail_does_not_bury_the_fits():
    x, y, _ = simulate()
    x[:3] = 1e4, 2e4, -1e5
    bins = nearfit.rd(x, y, bandwidth=0.2).tables["bins"]
    plotted = bins["x"][bins["plotted"] == 1]
    assert bins["count"].sum() == len(x)
    assert len(plotted) > 20
    assert 0.5 < np.abs(plotted).max() <= 0.6
    assert nearfit.rd(x, y, bandwidth=0.2, bins=10).tables["bins"]["plotted"].all()


@pytest.fixture
def plt():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")


def test_nothing_is_cropped_at_the_width_of_a_column(plt):
    x, y, _ = simulate()
    result = nearfit.rd("margin", "vote", data={"margin": x, "vote": y})
    figure, ax = plt.subplots(figsize=(3.4, 2.8), layout="constrained")
    result.plot(ax)
    figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("margin", "vote")
    assert f"{result.lower:.4g} to {result.upper:.4g}" in ax.get_title()
    title, legend = ax.title.get_window_extent(), ax.get_legend().get_window_extent()
    assert ax.bbox.y1 <= legend.y0 + 1e-6
    assert legend.y1 <= title.y0 + 1
    assert max(title.x1, legend.x1) <= figure.bbox.x1
    bins = result.to_pandas("bins").query("plotted == 1")
    assert ax.get_ylim()[0] < bins.lower.min() < bins.upper.max() < ax.get_ylim()[1]


def test_a_fuzzy_design_shows_its_first_stage(plt):
    x, y, columns = simulate()
    result = nearfit.rd(x, y, treatment=columns["treatment"])
    above, below = result.plot().figure.axes
    jumps = [ax.lines[1].get_ydata()[0] - ax.lines[0].get_ydata()[-1] for ax in (above, below)]
    np.testing.assert_allclose(jumps, result.tables["stages"]["estimate"])


def test_groups_differ_in_grey(plt):
    x, y, columns = simulate()
    ax = nearfit.rd(x, y, by=columns["cluster"] % 2).plot()
    assert len({line.get_linestyle() for line in ax.get_legend().get_lines()}) == 2


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("kind", ["number", "date", "duration"])
@pytest.mark.parametrize("table", ["density", "sensitivity", "placebo", "donut"])
def test_each_check_is_drawn(plt, table, kind, grouped):
    x, y, columns = simulate()
    cutoff = {"number": 0, "date": np.datetime64("2020-06-01"), "duration": np.timedelta64(0, "D")}[
        kind
    ]
    x = x if kind == "number" else cutoff + np.round(300 * x).astype("m8[D]")
    by = columns["cluster"] % 2 if grouped else None
    result = nearfit.rd(x, y, cutoff=cutoff, by=by, **{table: True})
    ax = result.plot(table=table)
    ax.figure.canvas.draw()
    values = result.tables[table]
    assert any(values["estimate"][0] in line.get_ydata() for line in ax.lines)
    assert ax.get_ylim()[1] > np.nanmax(values["upper"])
    with pytest.raises(ValueError, match=f"{table}=True"):
        nearfit.rd(x, y, cutoff=cutoff).plot(table=table)
