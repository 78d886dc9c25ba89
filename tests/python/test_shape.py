"""Contrasts and tests of shape."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

random = np.random.default_rng(23)
ROWS = 900
X = random.random(ROWS)
ARM = np.r_[2, 1, 0, random.integers(3, size=ROWS - 3)]
NOISE = 0.3 * random.standard_normal(ROWS)
Y = 3 + np.sin(5 * X) + ARM * X + NOISE
AT = [0.7, 0.2, 0.5]
GIVEN = {"at": AT, "bandwidth": 0.2}


def test_independent_groups_give_the_difference_of_their_own_fits():
    found = nearfit.contrast(X, Y, by=ARM, **GIVEN)
    fits = [nearfit.fit(X[arm == ARM], Y[arm == ARM], **GIVEN) for arm in range(3)]
    assert (found.baseline, list(found.group)) == (0, [1, 1, 1, 2, 2, 2])
    assert_allclose(found.estimate, np.ravel([fit.estimate - fits[0].estimate for fit in fits[1:]]))
    assert_allclose(found.se, np.ravel([np.hypot(fit.se, fits[0].se) for fit in fits[1:]]))
    assert np.all((found.band_lower < found.lower) & (found.upper < found.band_upper))
    assert found.p_value < 1e-10
    ratio = nearfit.contrast(X, Y, by=ARM, measure="ratio", **GIVEN)
    assert_allclose(ratio.estimate[:3], fits[1].estimate / fits[0].estimate)
    assert_allclose(ratio.lower * ratio.upper, ratio.estimate**2)


@pytest.mark.parametrize(
    ("labels", "baseline"),
    [
        (np.array(["b", "a"])[ARM % 2], "a"),
        (pd.Series(pd.Categorical.from_codes(1 - ARM % 2, ["z", "a"])), "z"),
        (ARM % 2 == 0, False),
    ],
)
def test_the_baseline_is_the_first_category_or_the_least_label(labels, baseline):
    found = nearfit.contrast(X, Y, by=labels, **GIVEN)
    assert found.baseline == baseline
    assert_array_equal(found.estimate, nearfit.contrast(X, Y, by=1 - ARM % 2, **GIVEN).estimate)


def test_a_reference_gives_the_exact_difference_and_its_error():
    found = nearfit.contrast(X, NOISE + X, reference=0.5, **GIVEN)
    weights = nearfit.prediction_weights(X, **GIVEN)
    assert_allclose(found.estimate, (weights - weights[2]) @ (NOISE + X), atol=1e-12)
    assert_allclose(
        found.se, 0.3 * np.linalg.norm(weights - weights[2], axis=1), rtol=0.15, atol=1e-9
    )
    assert found.upper[2] == pytest.approx(0, abs=1e-8)
    each = nearfit.contrast(X, Y, by=ARM, reference=0.5, **GIVEN)
    alone = nearfit.contrast(X[ARM == 2], Y[ARM == 2], reference=0.5, **GIVEN)
    assert_array_equal(each.upper[:3], alone.upper)
    assert each.p_value[0] == alone.p_value


def test_what_paired_rows_share_cancels():
    x, pair = np.tile(X, 2), np.tile(np.arange(ROWS), 2)
    y = np.tile(10 * NOISE, 2) + 0.1 * random.standard_normal(2 * ROWS)
    arguments = {"by": np.repeat([0, 1], ROWS), **GIVEN}
    exact = 0.1 * np.sqrt(2) * np.linalg.norm(nearfit.prediction_weights(X, **GIVEN), axis=1)
    assert_allclose(nearfit.contrast(x, y, cluster=pair, **arguments).se, exact, rtol=0.3)


def test_the_measures_of_a_binomial_agree():
    yes = random.random(ROWS) < 0.2 + 0.5 * X
    found = {
        measure: nearfit.contrast(
            X, yes, family="binomial", reference=0.2, measure=measure, at=0.8
        ).estimate
        for measure in ("difference", "ratio", "odds_ratio")
    }
    low = found["difference"] / (found["ratio"] - 1)
    high = low + found["difference"]
    assert_allclose([*low, *high], [0.3, 0.6], atol=0.07)
    assert_allclose(found["odds_ratio"], high / (1 - high) / (low / (1 - low)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs groups to compare in by, or a reference"),
        ({"by": 0 * ARM}, "compares 2 to 64 groups, but by has 1"),
        ({"by": X > 0.5}, "share no range of x"),
        ({"by": ARM, "y": NOISE, "measure": "ratio"}, "needs curves above 0"),
        ({"by": ARM, "absorb": ARM}, "x or by does not vary enough"),
    ],
)
def test_a_contrast_that_has_no_meaning_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        nearfit.contrast(**{"x": X, "y": Y} | arguments)


@pytest.mark.parametrize(
    ("curve", "rejected"),
    [
        (0 * X, set()),
        (X, {"flat", "decreasing"}),
        (-np.exp(2 * X), {"flat", "linear", "increasing"}),
        (50 * (X > 0.37), {"flat", "linear", "decreasing"}),
        (np.sin(5 * X), {"flat", "linear", "increasing", "decreasing"}),
        (
            4 * X - np.exp(-(((X - 0.5) / 0.05) ** 2)),
            {"flat", "linear", "increasing", "decreasing"},
        ),
    ],
)
def test_just_the_false_shapes_are_rejected(curve, rejected):
    nulls = ["flat", "linear", "increasing", "decreasing"]
    p_values = {null: nearfit.shape(X, curve + NOISE, null=null).p_value for null in nulls}
    assert {null for null in nulls if p_values[null] < 0.01} == rejected
    assert p_values["linear"] == nearfit.shape(X, curve + NOISE).p_linear


def test_a_cycle_is_not_flat():
    days = np.arange(3650)
    noise = lfilter([1], [1, -0.8], np.random.default_rng(1).standard_normal((2, len(days))))
    y = 2 * np.cos(2 * np.pi * days / 365) + 0.4 * noise[0] + np.diff(noise[1], prepend=0)
    found = nearfit.shape(days, y)
    assert max(found.p_flat, found.p_linear, found.p_increasing) < 1e-6


def test_data_without_noise_do_not_reject_their_own_shape():
    assert nearfit.shape(X, 0 * X + 0.1).p_flat == nearfit.shape(X, 1e3 + 3 * X).p_linear == 1


def test_too_few_rows_give_no_error_and_say_so():
    assert np.isnan(nearfit.shape([0, 1, 2], [1, 3, 2]).average_slope_se)
    with pytest.warns(nearfit.NearfitWarning, match="have no interval"):
        nearfit.contrast([0, 1, 2, 3], [1, 3, 2, 5], by=[0, 1, 0, 1])


def test_the_peak_and_the_average_slope():
    found = nearfit.shape(X, np.sin(5 * X) + NOISE)
    assert np.pi / 10 - 0.08 < found.peak_lower < np.pi / 10 < found.peak_upper < np.pi / 10 + 0.08
    assert abs(found.average_slope - np.mean(5 * np.cos(5 * X))) < 2 * found.average_slope_se < 0.5
    rising = nearfit.shape(X, 5 * X + NOISE)
    assert rising.peak == rising.peak_upper == X.max()
    twins = nearfit.shape(X, -np.cos(4 * np.pi * X) + NOISE)
    assert twins.peak_lower < 0.25 < 0.75 < twins.peak_upper


def test_the_average_slope_of_a_family_is_on_the_responses_scale():
    found = nearfit.shape(X, random.poisson(np.exp(2 + X)), family="poisson")
    assert abs(found.average_slope - np.mean(np.exp(2 + X))) < 3 * found.average_slope_se < 3


def test_dates_give_a_date_for_the_peak_and_a_slope_in_the_unit_asked():
    days = np.round(1000 * X)
    dates, y = np.datetime64("2020-01-01") + days.astype(int), np.sin(5 * X) + NOISE
    found, plain = nearfit.shape(dates, y, per="week"), nearfit.shape(days, y)
    assert (found.peak - np.datetime64("2020-01-01")) / np.timedelta64(1, "D") == pytest.approx(
        plain.peak
    )
    assert found.average_slope == pytest.approx(7 * plain.average_slope)


def test_each_of_many_responses_has_the_row_that_it_would_alone():
    frame = pd.DataFrame({"x": X, "a": Y, "none": np.nan, "b": np.where(X < 0.1, np.nan, NOISE)})
    with pytest.warns(nearfit.NearfitWarning, match="1 of the 3 responses have no result"):
        table = nearfit.shape("x", ["a", "none", "b"], data=frame, covariates=ARM).to_pandas()
    table = table.set_index("response")
    assert table.loc["none"].isna().all()
    for name in "ab":
        alone = nearfit.shape("x", name, data=frame, covariates=ARM).to_pandas()
        assert_array_equal(table.loc[name], alone.iloc[0])


def test_plots():
    matplotlib.use("agg")
    assert nearfit.contrast(X, Y, by=ARM, measure="ratio").plot().get_yscale() == "log"
    for found in [nearfit.shape(X, Y), nearfit.shape(X, Y, by=ARM)]:
        assert found.plot().lines[-1].get_xdata()[1] == np.ravel(found.peak)[-1]
    matplotlib.pyplot.close("all")


def test_a_contrast_without_intervals_says_so():
    with pytest.warns(nearfit.NearfitWarning, match="3 of the 3 estimates have no interval"):
        found = nearfit.contrast([1, 2, 3], [2, 1, 5], reference=2, grid=3)
    assert np.all(np.isnan(found.se))


def test_an_average_slope_of_unknown_error_is_not_called_exact():
    with pytest.warns(nearfit.NearfitWarning, match="missing for 1 of the 1 responses"):
        found = nearfit.shape([1, 2, 3], [2, 1, 5])
    assert np.isnan(found.average_slope_se)


@pytest.mark.parametrize("power", [-300, 300])
def test_the_average_slope_follows_extreme_units(power):
    plain, scaled = nearfit.shape(X, Y), nearfit.shape(np.ldexp(X, -power), np.ldexp(Y, power))
    assert_allclose(np.ldexp(scaled.average_slope, -2 * power), plain.average_slope, 1e-6)
    assert_allclose(np.ldexp(scaled.average_slope_se, -2 * power), plain.average_slope_se, 1e-6)


def test_a_level_of_all_but_zero_leaves_results_finite():
    assert np.isfinite(nearfit.shape(X, Y, level=1e-150).average_slope_se)
    assert np.all(np.isfinite(nearfit.contrast(X, Y, by=ARM, level=1e-150).band_lower))
