"""A surface's default window and intervals: small seeded studies, and hard designs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit
from nearfit import Status

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

GRID = np.reshape(np.meshgrid(*[np.linspace(0, 1, 9)] * 2), (2, -1)).T
CLUSTER = np.arange(500) // 10


def wave(x):
    return np.sin(5 * x[:, 0]) * np.cos(3 * x[:, 1])


def plane(x):
    return x[:, 0] - 2 * x[:, 1]


def draw(case, random):
    """The rows, the truth on the grid, and the options."""
    x, noise = random.random((500, 2)), 0.3 * random.standard_normal(500)
    if case == "plane":
        return x, plane(x) + noise, plane(GRID), {}
    if case == "growing noise":
        return x, wave(x) + 2 * x[:, 0] * noise, wave(GRID), {}
    if case == "outliers":
        return x, wave(x) + noise + 9 * (random.random(500) < 0.05), wave(GRID), {"robust": 3}
    if case == "precisions":
        w = np.exp(random.standard_normal(500))
        return x, wave(x) + noise / np.sqrt(w), wave(GRID), {"weights": w}
    if case == "clusters":
        x = np.clip(x[CLUSTER] + random.normal(0, 0.03, x.shape), 0, 1)
        return (
            x,
            wave(x) + noise + random.normal(0, 0.2, 50)[CLUSTER],
            wave(GRID),
            {"cluster": CLUSTER},
        )
    if case == "binomial":
        chance, truth = (1 / (1 + np.exp(-wave(at))) for at in (x, GRID))
        return x, random.binomial(8, chance), truth, {"family": case, "trials": np.full(500, 8)}
    if case == "overdispersed":
        counts = random.poisson(4 * np.exp(wave(x)) * random.gamma(3, 1 / 3, 500))
        return x, counts, 4 * np.exp(wave(GRID)), {"family": "poisson"}
    if case == "gradient":
        slopes = [(wave(GRID + step) - wave(GRID - step)) / 2e-6 for step in 1e-6 * np.eye(2)]
        return x, wave(x) + noise, np.transpose(slopes), {"deriv": 1}
    return x, wave(x) + noise, wave(GRID), {"span": 0.75} if case == "wide span" else {}


@pytest.mark.parametrize(
    ("case", "most_error", "most_width"),
    [
        ("wave", 0.085, 0.38),
        ("plane", 0.034, 0.16),
        ("growing noise", 0.107, 0.39),
        ("outliers", 0.1, 0.4),
        ("precisions", 0.077, 0.33),
        ("clusters", 0.235, 0.92),
        ("binomial", 0.042, 0.165),
        ("overdispersed", 1.05, 3.45),
        ("gradient", 0.73, 4.35),
        ("wide span", 0.27, 0.73),
    ],
)
def test_intervals_cover_from_corner_to_corner_and_are_narrow(case, most_error, most_width):
    random = np.random.default_rng(1)
    covered, banded, errors, widths = [], [], [], []
    for _ in range(20):
        x, y, truth, options = draw(case, random)
        fit = nearfit.fit(x, y, at=GRID, intervals="band", **options)
        covered.append((fit.lower <= truth) & (truth <= fit.upper))
        banded.append(np.all((fit.band_lower <= truth) & (truth <= fit.band_upper)))
        errors.append(np.square(fit.estimate - truth))
        widths.append(fit.upper - fit.lower)
    assert np.mean(covered) > 0.94
    assert np.mean(banded) >= 0.9
    assert np.sqrt(np.mean(errors)) < most_error
    assert np.mean(widths) < most_width
    assert np.max(widths) < 12 * np.mean(widths)


@pytest.mark.parametrize(
    "surface",
    [
        lambda x: -2 * np.linalg.norm(x - 0.375, axis=1),
        lambda x: x[:, 0] + np.exp(-45 * ((x - 0.625) ** 2).sum(axis=1)),
    ],
    ids=["cone", "peak"],
)
def test_bands_hold_at_the_tip_of_a_peak(surface):
    random, truth = np.random.default_rng(10), surface(GRID)
    held, widths = [], []
    for _ in range(60):
        x = random.random((800, 2))
        fit = nearfit.fit(x, surface(x) + random.normal(0, 0.25, 800), at=GRID, intervals="band")
        held.append(np.all((fit.band_lower <= truth) & (truth <= fit.band_upper)))
        widths.append(np.mean(fit.band_upper - fit.band_lower) / np.mean(fit.upper - fit.lower))
    assert np.mean(held) >= 0.9
    assert np.mean(widths) < 2.6


def test_the_estimate_is_the_local_polynomial_that_the_result_describes():
    x, y, _, _ = draw("wave", np.random.default_rng(2))
    fit = nearfit.fit(x, y, at=GRID)
    assert_allclose(fit.upper - fit.estimate, fit.estimate - fit.lower)
    assert_array_equal(fit.estimate, nearfit.fit(x, y, at=GRID, intervals="none").estimate)
    named = {"degree": int(fit.facts["degree"]), "kernel": fit.facts["kernel"], "intervals": "none"}
    for i in range(0, len(GRID), 8):
        given = nearfit.fit(x, y, at=GRID[[i]], bandwidth=fit.bandwidth[i], **named)
        assert_allclose(given.estimate, fit.estimate[i], atol=1e-9)


def test_idle_predictors_cost_little():
    random = np.random.default_rng(3)
    x = random.random((1500, 4))
    fit = nearfit.fit(x, np.sin(15 * x[:, 2]) + random.normal(0, 0.2, 1500), at="data")
    assert np.sqrt(np.mean((fit.estimate - np.sin(15 * x[:, 2])) ** 2)) < 0.06


@pytest.mark.parametrize(
    ("rows", "surface", "most_error"),
    [
        (3000, lambda x: np.sin(40 * x[:, 0]) * np.sin(40 * x[:, 1]), 0.2),
        (20_000, lambda x: 3 * np.exp(-2000 * ((x - 0.4) ** 2).sum(axis=1)), 0.045),
    ],
    ids=["wiggles", "spike"],
)
def test_detail_finer_than_the_first_cells_is_found(rows, surface, most_error):
    random = np.random.default_rng(4)
    x = random.random((rows, 2))
    fit = nearfit.fit(x, surface(x) + random.normal(0, 0.3, rows), at="data", intervals="none")
    assert np.sqrt(np.mean((fit.estimate - surface(x)) ** 2)) < most_error


def test_a_stray_row_leaves_the_rest_alone():
    x, y, truth, _ = draw("wave", np.random.default_rng(5))
    x[0] = 1e9
    fit = nearfit.fit(x, y, at=GRID)
    assert np.sqrt(np.mean((fit.estimate - truth) ** 2)) < 0.12
    assert np.mean(fit.upper - fit.lower) < 0.5


def island(random):
    """A ring of land with a steep rim, in the corner of its box with an islet."""
    angle, radius = random.uniform(0, 2 * np.pi, 1200), np.sqrt(random.uniform(0.3, 1, 1200))
    x = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    x[:10] = random.normal(2, 0.03, (10, 2))
    return x, 50 * np.sin(14 * radius) + 30 * np.cos(3 * angle) + random.normal(0, 5, 1200)


def test_a_map_stays_of_the_size_of_its_data():
    x, y = island(np.random.default_rng(6))
    fit = nearfit.fit(x, y, scale=False)
    assert (
        y.min() - np.ptp(y) / 4 < fit.estimate.min() < fit.estimate.max() < y.max() + np.ptp(y) / 4
    )


def test_a_map_keeps_near_a_level_at_which_its_values_crowd():
    random = np.random.default_rng(11)
    x = random.random((1500, 2))
    x = x[np.linalg.norm(x - 0.5, axis=1) < 0.5]
    altitude = (
        5000
        * np.exp(-30 * ((x - (0.3, 0.3)) ** 2).sum(axis=1))
        * np.sqrt(1 - 2 * np.linalg.norm(x - 0.5, axis=1))
    )
    y = altitude + random.normal(0, 10, len(x))
    assert nearfit.fit(x, y, scale=False).estimate.min() > y.min() - np.ptp(y) / 20


@pytest.mark.parametrize("window", [{}, {"span": 0.05}])
def test_targets_far_from_the_rows_are_distant(window):
    x, y = island(np.random.default_rng(7))
    fit = nearfit.fit(x, y, scale=False, **window)
    nearest = np.linalg.norm(fit.x[:, None] - x, axis=2).min(axis=1)
    distant = fit.status & Status.DISTANT != 0
    assert not distant[nearest < 0.12].any()
    assert distant[(nearest > 0.15) & (fit.status & Status.EXTRAPOLATED != 0)].all()
    assert not (fit.status[nearest < 0.05] & ~int(Status.EXTRAPOLATED)).any()


def test_a_plane_goes_on_beyond_the_range_of_y():
    x = np.random.default_rng(8).random((400, 2))
    x = x[x.sum(axis=1) < 1]
    fit = nearfit.fit(x, x.sum(axis=1) - 0.5)
    assert_allclose(fit.estimate, fit.x.sum(axis=1) - 0.5, atol=1e-8)


def test_a_map_is_blank_where_it_is_distant_and_unfaded_elsewhere():
    plt = pytest.importorskip("matplotlib.pyplot")
    x, y = island(np.random.default_rng(9))
    ax = nearfit.fit(x, y, scale=False, grid=[60, 40]).plot(points=False)
    assert not ax.get_title(loc="right")
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3]
    places = ax.transData.transform([(1.8, -0.7), (0.75, 0.1)]).astype(int)
    assert [bool(pixels[up, across].min() == 255) for across, up in places] == [True, False]
    plt.close(ax.figure)
