"""The manipulation test, against rddensity and against a slow obvious version."""

import numpy as np
import pytest

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

SHAPES = {
    "normal": lambda z: z,
    "thin side": lambda z: z - 1.8,
    "skewed": lambda z: np.exp(1.5 * z) - 1,
    "rounded": lambda z: np.round(z + 0.3, 1),
    "between whole numbers": lambda z: np.round(10 * z) - 0.5,
    "sorted across": lambda z: np.where((z > -0.1) & (z < 0), -z, z),
}


def normal(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def run(x, y=None, **options):
    """The test depends on neither the outcome nor the effect's window."""
    y = np.sin(np.arange(len(x))) if y is None else y
    options = {"bandwidth": 3 * np.ptp(x), "degree": 0, "variance": "hc0"} | options
    return nearfit.rd(x, y, density=True, **options)


def numbers(result):
    table = result.tables["density"]
    return np.r_[table["bandwidth"], table["estimate"], table["se"], result.density_p_value]


def notices(result):
    return " ".join(notice for notice in result.notices if "manipulation" in notice)


def assert_equals_rddensity(result, x):
    peer = pytest.importorskip("rddensity").rddensity(x, bino_flag=False)
    sides = [part[side] for part in (peer.h, peer.hat, peer.sd_jk) for side in ("left", "right")]
    np.testing.assert_allclose(numbers(result)[:-1], sides, rtol=1e-6)
    assert result.density_z == pytest.approx(peer.test["t_jk"], rel=1e-6)
    assert result.density_p_value == pytest.approx(peer.test["p_jk"], rel=1e-6)
    assert list(result.tables["density"]["count"]) == [peer.n["eff_left"], peer.n["eff_right"]]


@pytest.mark.parametrize("n", [400, 5000])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_equals_rddensity(shape, n):
    x = SHAPES[shape](normal(n))
    assert_equals_rddensity(run(x), x)


@pytest.mark.parametrize(("name", "y"), [("senate", "vote"), ("lee08", "voteshare")])
def test_it_equals_rddensity_on_elections(real_data, name, y):
    data = real_data(name)
    result = nearfit.rd("margin", y, data=data, density=True)
    assert_equals_rddensity(result, data.margin.to_numpy())
    assert not notices(result)


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (7, 1e6)])
def test_the_units_of_x_do_not_matter(scale, shift):
    x = normal(2000) + 0.4
    units = np.r_[scale, scale, [1 / scale] * 4, 1]
    moved = run(scale * x + shift, cutoff=shift)
    np.testing.assert_allclose(numbers(moved) / units, numbers(run(x)), rtol=1e-7)


def test_dates_give_densities_per_day():
    days = np.round(100 * normal(2000))
    start = np.datetime64("2020-06-01")
    dated = run(start + days.astype("m8[D]"), cutoff=start, bandwidth="900d")
    assert dated.density_p_value == pytest.approx(run(days).density_p_value)
    np.testing.assert_allclose(dated.tables["density"]["estimate"], numbers(run(days))[2:4])


def test_rows_without_an_outcome_count():
    x, y = normal(2000), normal(2000, 1)
    y[(x < 0) & (y > 0)] = np.nan
    np.testing.assert_array_equal(numbers(run(x, y)), numbers(run(x)))


def test_each_group_has_its_own():
    x, group = normal(2000), np.arange(2000) % 2
    alone = [run(x[group == label]).density_p_value for label in (0, 1)]
    np.testing.assert_allclose(run(x, by=group).density_p_value, alone)


@pytest.mark.parametrize("clustered", [False, True])
def test_weights_and_clusters_follow_the_formula(clustered):
    n, rng = 600, np.random.default_rng(3)
    x, weights = np.round(normal(n), 2), rng.uniform(0.2, 2, n)
    cluster = np.arange(n) % 50 if clustered else None
    result = run(x, weights=weights, cluster=cluster)
    table = result.tables["density"]
    steps = (x[:, None] >= x) * weights / (weights.sum() * (1 - 1 / n))
    scores = []
    for side, rows in enumerate((x < 0, x >= 0)):
        kernel = rows * weights * np.maximum(1 - np.abs(x) / table["bandwidth"][side], 0)
        design = np.vander(x, 4, increasing=True)
        slope = np.linalg.solve(design.T * kernel @ design, design.T * kernel)[1]
        assert table["estimate"][side] == pytest.approx(slope @ steps.sum(axis=1))
        score = slope @ (steps - np.diag(np.diag(steps)))
        if clustered:
            score = np.bincount(cluster, score - weights / weights.sum() * score.sum())
            score *= np.sqrt(50 / 49)
        scores.append(score)
    np.testing.assert_allclose(table["se"], np.linalg.norm(scores, axis=1))
    jump = np.diff(table["estimate"])[0]
    assert result.density_z == pytest.approx(jump / np.linalg.norm(scores[1] - scores[0]))


def test_size_and_power():
    rng = np.random.default_rng(5)
    cluster = np.arange(2000) // 10

    def rejections(draw, **options):
        return np.mean([run(draw(), **options).density_p_value < 0.05 for _ in range(300)])

    def sorted_across():
        x = rng.normal(0.5, 1, 2000)
        return np.where(rng.random(2000) < 0.4 * np.exp(-np.abs(x)), np.abs(x), x)

    def shared():
        return rng.normal(0.5, 1, 200)[cluster] + rng.normal(0, 0.02, 2000)

    assert 0.02 < rejections(lambda: rng.normal(0.5, 1, 2000)) < 0.08
    assert rejections(sorted_across) > 0.8
    assert rejections(shared, cluster=cluster) < 0.08
    assert rejections(shared) > 0.3


def test_too_few_values_give_a_notice_and_leave_the_effect():
    result = run(np.clip(np.round(2 * normal(500)), -3, 6))
    assert np.isnan(result.density_p_value)
    assert np.isfinite(result.estimate)
    assert "no manipulation test: to the left" in notices(result)


def test_doubtful_tests_say_why():
    assert "left side's density rests on only" in notices(run(normal(400) + 2))
    assert "8 clusters" in notices(run(normal(400), cluster=np.arange(400) % 8))
    assert "long tail" in notices(run(np.random.default_rng(0).standard_cauchy(5000)))


def test_the_picture_meets_the_test_at_the_cutoff():
    result = run(normal(3000))
    curves = result.tables["density_curves"]
    for name in ("estimate", "lower", "upper"):
        np.testing.assert_allclose(curves[name][curves["x"] == 0], result.tables["density"][name])


def test_the_histogram_is_a_weighted_density():
    x, weights = normal(3000), np.exp(normal(3000, 1))
    bins = run(x, weights=weights).tables["density_bins"]
    width = bins["x"][1] - bins["x"][0]
    edges = np.append(bins["x"] - width / 2, bins["x"][-1] + width / 2)
    assert np.abs(edges).min() < 1e-12
    expected = np.histogram(x, edges, weights=weights)[0] / weights.sum() / width
    np.testing.assert_allclose(bins["estimate"], expected)


def test_the_histogram_of_a_discrete_x_is_no_comb():
    x = np.repeat(np.arange(-70, 70) / 10, 30)
    assert len(set(run(x).tables["density_bins"]["count"])) == 1
