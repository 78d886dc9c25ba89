import cftime
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nearfit

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_curve_is_drawn_in_order_with_its_rows_and_intervals(wave):
    data = dict(zip(["dose", "effect"], wave, strict=True))
    fit = nearfit.fit("dose", "effect", data=data, at="data", intervals="confidence,prediction")
    ax = fit.plot()
    assert_array_equal(ax.lines[0].get_ydata(), fit.estimate[np.argsort(fit.x)])
    assert len(ax.collections[0].get_offsets()) == len(fit.x)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("dose", "effect")
    assert legend(ax)[:3] == ["fit", "95% prediction", "95% confidence"]


def test_a_picture_resolves_what_the_default_grid_aliases():
    hour = np.arange(8760.0)
    y = np.sin(2 * np.pi * hour / 24) + 0.3 * np.random.default_rng(0).normal(size=len(hour))
    drawn = nearfit.fit(hour, y).plot().lines[0].get_ydata()
    assert np.count_nonzero(np.diff(np.sign(drawn))) >= 2 * 365 - 2


def test_dates_of_another_calendar_are_drawn_as_years(wave):
    x = cftime.num2date(np.arange(400) * 9, "days since 2000-01-01", "360_day")
    ax = nearfit.fit(x, wave[1], grid=4).plot()
    assert ax.lines[0].get_xdata() == pytest.approx(np.linspace(2000, 2009.975, 4))


def test_flags_are_marked_and_do_not_flatten_the_curve(wave):
    ax = nearfit.fit(*wave, span=0.3, at=np.linspace(0.01, 1.3, 50)).plot()
    assert "extrapolated" in legend(ax)[-1]
    assert np.ptp(ax.get_ylim()) <= 2.01 * np.ptp(np.r_[wave[1], ax.lines[0].get_ydata()])


@pytest.mark.parametrize("dtype", ["datetime64[s]", "timedelta64[s]"])
@pytest.mark.parametrize("rows", [300, 9000])
def test_rows_and_curve_share_an_axis_of_time(dtype, rows):
    x = (np.arange(rows) * 86_400).astype(dtype)
    ax = nearfit.fit(x, np.sqrt(np.arange(rows)), span=0.2, intervals="none").plot()
    assert legend(ax) == ["fit"]
    assert ax.dataLim.intervalx == pytest.approx([0, rows - 1])


def test_each_response_has_its_name(wave):
    x, y = wave
    fit = nearfit.fit(x, ["a", "b"], data={"a": y, "b": -y}, span=0.3, intervals="none")
    assert legend(fit.plot()) == ["a", "b"]
    assert_array_equal(fit.to_pandas()["estimate_b"], fit.estimate[:, 1])


def test_two_predictors_give_a_contour_map():
    data = dict(zip("uvw", np.random.default_rng(9).random((3, 300)), strict=True))
    ax = nearfit.fit(["u", "v"], data["u"] + data["v"], data=data, span=0.4).plot()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("u", "v")
    assert ax.collections[0].levels[[0, -1]] == pytest.approx([0, 2], abs=0.25)
    with pytest.raises(ValueError, match="one surface of two"):
        nearfit.fit(["u", "v", "w"], "u", data=data, span=0.4, grid=3).plot()


def test_selectors_draw_their_criterion_or_profile(wave):
    choice = nearfit.bandwidth(*wave, method="cv")
    assert legend(choice.plot()) == [f"chosen: {choice.value:.4g}"]
    assert nearfit.bandwidth(*wave).plot().get_ylabel() == "bandwidth"
