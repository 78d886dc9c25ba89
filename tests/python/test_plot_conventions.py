"""Every plot() takes matplotlib's keywords, and leaves alone what is on the axes."""

import functools

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.dates import DateFormatter

import nearfit

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(2)
X, Z = RANDOM.random((2, 400))
Y = 3 + np.sin(6 * X) + RANDOM.normal(0, 0.3, len(X))
MANY = RANDOM.random(6000)
G = np.resize(["a", "b"], len(X))

PLOTS = {
    "fit": lambda: nearfit.fit(X, Y).plot,
    "dense": lambda: nearfit.fit(MANY, MANY + RANDOM.random(6000), span=0.5).plot,
    "controls": lambda: nearfit.fit(X, Y, covariates=Z).plot,
    "pieces": lambda: (
        nearfit.Accumulator(at=X, bandwidth=0.2, intervals="none").add(X, Y).finish().plot
    ),
    "criterion": lambda: nearfit.bandwidth(X, Y, method="cv").plot,
    "profile": lambda: nearfit.bandwidth(X, Y).plot,
    "density": lambda: nearfit.density(X).plot,
    "ratio": lambda: nearfit.contrast(X, Y, by=G, measure="ratio").plot,
    "shape": lambda: nearfit.shape(X, Y).plot,
    "rd": lambda: nearfit.rd(X, Y, cutoff=0.5).plot,
    "rd density": lambda: functools.partial(
        nearfit.rd(X, Y, cutoff=0.5, density=True).plot, table="density"
    ),
    "rd sensitivity": lambda: nearfit.rd(X, Y, cutoff=0.5, sensitivity=True).plot_sensitivity,
}


@pytest.fixture(params=PLOTS)
def plot(request):
    return PLOTS[request.param]()


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def colours(ax):
    return {to_hex(line.get_color()) for line in ax.lines}


def shows(ax, x, y):
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    return left <= min(x) and max(x) <= right and bottom <= min(y) and max(y) <= top


def test_keywords_reach_the_curve(plot, ax):
    assert plot(ax, c="purple", label="mine", lw=5, ls=":", alpha=0.5) is ax
    line = next(line for line in ax.lines if line.get_linewidth() == 5)
    assert (line.get_color(), line.get_linestyle(), line.get_alpha()) == ("purple", ":", 0.5)
    assert any("mine" in text for text in legend(ax))
    assert plot(legend=False).get_legend() is None
    with pytest.raises(AttributeError, match="colour"):
        plot(ax, colour="red")


def test_each_call_takes_the_next_colour(plot, ax):
    ax.set_prop_cycle(color=["#110000", "#220000", "#330000", "#440000"])
    ax.plot([0.5], [1])
    plot(ax)
    assert "#220000" in colours(ax)
    plot(ax, color="green")
    plot(ax)
    assert "#330000" in colours(ax)
    assert ax.plot([0.5], [1])[0].get_color() == "#440000"


def test_nothing_earlier_or_later_is_cropped_or_renamed(plot, ax):
    ax.plot([-5, -4], [-60, -50])
    ax.set(xlabel="across", ylabel="up", title="mine")
    plot(ax)
    assert shows(ax, [-5, -4], [-60, -50])
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title()[:4]) == ("across", "up", "mine")
    fresh = plot()
    fresh.plot([7, 8], [80, 90])
    assert shows(fresh, [7, 8], [80, 90])


def test_the_users_limits_stay(plot, ax):
    ax.set(xlim=(0.2, 0.4), ylim=(1, 2))
    plot(ax)
    assert (ax.get_xlim(), ax.get_ylim()) == ((0.2, 0.4), (1, 2))


@pytest.mark.parametrize("shift", [-9, 2, 9])
def test_a_second_group_is_seen_whole_in_its_colour(ax, shift):
    nearfit.fit(X, Y).plot(ax, label="first")
    nearfit.fit(X + 1, Y + shift).plot(ax, label="second")
    assert shows(ax, [*X, *X + 1], [*Y, *Y + shift])
    assert legend(ax) == ["first", "95% confidence", "second"]
    assert {to_hex(part.get_facecolor()[0]) for part in ax.collections[2:]} == {to_hex("C1")}


def test_groups_take_a_list_of_colours_and_labels(ax):
    fit = nearfit.fit(X, Y, by=G, intervals="none")
    fit.plot(ax, color=["red", "blue"], label=["one", "two"])
    fit.plot(ax, color=(0, 0, 0), label="again")
    assert [to_hex(line.get_color()) for line in ax.lines] == ["#ff0000", "#0000ff"] + [
        "#000000"
    ] * 2
    assert legend(ax) == ["one", "two", "again: a", "again: b"]
    with pytest.raises(ValueError, match="a list of 2"):
        fit.plot(ax, color=["red"])


def test_a_new_figure_follows_a_chosen_style(ax):
    fit = nearfit.fit(X, Y)
    assert colours(fit.plot()) == {"#0072b2"}
    with plt.style.context("ggplot"):
        assert colours(fit.plot()) == {to_hex("C0")}


def test_densities_stand_on_zero_and_a_ratio_shows_its_band(ax):
    assert PLOTS["rd density"]()().get_ylim()[0] == PLOTS["profile"]()().get_ylim()[0] == 0
    ratio = nearfit.contrast(X, Y, by=G, measure="ratio")
    assert shows(ratio.plot(ax), ratio.x, [*ratio.band_lower, *ratio.band_upper])


def test_the_users_format_of_dates_stays(ax):
    ax.xaxis.set_major_formatter(chosen := DateFormatter("%Y"))
    nearfit.fit(np.arange(len(Y)).astype("M8[D]"), Y).plot(ax)
    assert ax.xaxis.get_major_formatter() is chosen


def test_a_map_takes_the_keywords_of_contours_and_lies_behind(ax):
    dots = ax.scatter([0.5, 3], [0.5, 3])
    fit = nearfit.fit(np.c_[X, Z], Y, span=0.4, grid=12)
    fit.plot(ax, cmap="magma", levels=[2, 3, 4], label="height", color="black")
    filled = ax.collections[1]
    assert (filled.cmap.name, list(filled.levels)) == ("magma", [2, 3, 4])
    assert filled.get_zorder() < dots.get_zorder()
    assert shows(ax, [0.5, 3], [0.5, 3])
    assert ax.figure.axes[1].get_ylabel() == "height"
    assert len(fit.plot(legend=False).figure.axes) == 1


def test_decompositions_share_a_figure(ax):
    first, second = (nearfit.decompose(np.arange(len(Y)), y, period=12) for y in (Y, Y + 9))
    figure = first.plot(label="first")
    assert second.plot(figure.axes, label="second", lw=4) is figure
    assert legend(figure.axes[0]) == ["first", "second"]
    assert len(colours(figure.axes[1])) == 2
    assert shows(figure.axes[1], first.x, [*first.trend, *second.trend])
    with pytest.raises(ValueError, match="must hold 4 axes"):
        first.plot(ax)
