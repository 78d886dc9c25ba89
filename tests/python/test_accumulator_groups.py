"""Groups of rows in pieces give the groups of a fit in memory."""

import datetime
import pickle
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit
from nearfit import Accumulator

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(12)
SIZES = {"large": 140_000, "middle": 20_000, "small": 300, "no y": 5, None: 7}
LABELS = RANDOM.permutation(np.repeat(np.array(list(SIZES), object), list(SIZES.values())))
X = RANDOM.random(len(LABELS))
Y = np.sin(6 * X) + RANDOM.normal(0, 0.3, len(X))
Y[(LABELS == "no y") | (np.arange(len(X)) % 100 == 0)] = np.nan
ONE_PASS = {"at": [0.2, 0.7], "bandwidth": 0.1, "intervals": "none"}


def in_pieces(x, y, by, cuts=(0, 3, 900, 9000, 150_000), **options):
    """The result and the number of passes. Each copy meets the labels in an order of its own."""
    state, passes, again = Accumulator(**options), 0, True
    while again:
        pieces = np.split(np.arange(len(x)), np.minimum(cuts, len(x)))
        parts = [state.copy().add(x[rows], y[rows], by=by[rows]) for rows in pieces]
        state = reduce(Accumulator.merge, pickle.loads(pickle.dumps(parts)))
        again, passes = state.end_pass(), passes + 1
    return pickle.loads(pickle.dumps(state)).finish(), passes


@pytest.mark.parametrize(
    ("options", "passes"),
    [
        (ONE_PASS, 1),
        ({"bandwidth": 0.05, "grid": 7, "intervals": "none"}, 2),
        ({"bandwidth": 0.1, "degree": 2, "deriv": 1}, 3),
    ],
)
@pytest.mark.parametrize("cuts", [(0, 3, 900, 9000, 150_000), (160_000,), range(0, 160_000, 7000)])
def test_the_result_is_that_in_memory(options, passes, cuts):
    whole = nearfit.fit(X, Y, by=LABELS, **options)
    curve, taken = in_pieces(X, Y, LABELS, cuts, **options)
    assert taken == passes
    assert list(curve.tables["fit"]) == list(whole.tables["fit"])
    assert curve.tables["groups"].keys() == whole.tables["groups"].keys()
    for column in ("group", "x", "count", "status"):
        assert_array_equal(curve.tables["fit"][column], whole.tables["fit"][column])
    for column in ("group", "rows", "dropped", "notice"):
        assert_array_equal(curve.tables["groups"][column], whole.tables["groups"][column])
    assert_allclose(curve.estimate, whole.estimate, rtol=0, atol=1e-9)
    assert (curve.rows, curve.dropped, curve.notices) == (whole.rows, whole.dropped, whole.notices)


def test_by_default_a_small_group_is_fitted_in_memory_and_a_large_one_as_if_alone():
    curve, _ = in_pieces(X, Y, LABELS)
    for label in ("small", "middle"):
        alone = nearfit.fit(X[label == LABELS], Y[label == LABELS])
        assert_array_equal(curve.upper[curve.group == label], alone.upper)
    state, again = Accumulator(), True
    while again:
        again = state.add(X[LABELS == "large"], Y[LABELS == "large"]).end_pass()
    assert_allclose(curve.upper[curve.group == "large"], state.finish().upper, rtol=0, atol=1e-7)


def test_groups_may_finish_in_different_passes():
    """Tight clusters make hard windows, which need a pass of their own."""
    x = np.concatenate([X[:9000], np.round(X[:9000], 1) + 1e-9 * X[9000:18_000]])
    y, by = np.nan_to_num(Y[:18_000]), np.repeat([5, 2], 9000)
    options = {"at": [0.3, 0.5], "bandwidth": 0.04, "intervals": "none"}
    curve, passes = in_pieces(x, y, by, **options)
    whole = nearfit.fit(x, y, by=by, **options)
    assert passes == 2
    assert_array_equal(curve.status, whole.status)
    assert_allclose(curve.estimate, whole.estimate, rtol=0, atol=1e-7)
    assert "unfinished" in Accumulator(**options).add(x, y, by=by).finish().notice_codes


def test_a_large_group_that_fails_between_passes_is_a_notice():
    curve, _ = in_pieces(X, np.where(LABELS == "large", 1e200, 1) * Y, LABELS, grid=3)
    assert set(curve.group) == {"middle", "small"}
    assert "y reaches" in curve.to_pandas("groups").set_index("group")["notice"]["large"]


@pytest.mark.parametrize(
    "labels",
    [
        np.array([7, -2, 2**62 + 1, 2**62]),
        np.array([0.5, -0.0, 3.0]),
        np.array(["b", "a", "longer"]),
        np.array(["2020-01-01", "2019-05-06"], "datetime64[D]"),
        np.array([True, False]),
        np.fromiter([(1, "a"), datetime.date(2020, 1, 1), "1", 1], object),
    ],
)
def test_labels_may_be_of_any_type(labels):
    by = np.repeat(labels, 50)
    x, y = X[: len(by)], Y[: len(by)]
    curve, _ = in_pieces(x, y, by, (20, 70), **ONE_PASS)
    whole = nearfit.fit(x, y, by=by, **ONE_PASS)
    assert curve.group.dtype == whole.group.dtype
    assert curve.group.tolist() == whole.group.tolist()
    assert_array_equal(curve.estimate, whole.estimate)


def test_a_frame_of_labels_names_its_columns():
    by = pd.DataFrame({"shop": LABELS[:400], "half": X[:400] > 0.5})
    first = Accumulator(**ONE_PASS).add(X[:100], Y[:100], by=by[:100])
    rest = Accumulator(**ONE_PASS).add(X[100:400], Y[100:400], by=by[100:])
    before = rest.copy().finish().to_pandas()
    whole = nearfit.fit(X[:400], Y[:400], by=by, **ONE_PASS)
    pd.testing.assert_frame_equal(first.merge(rest).finish().to_pandas(), whole.to_pandas())
    pd.testing.assert_frame_equal(rest.finish().to_pandas(), before)
    with pytest.raises(nearfit.DataError, match="earlier rows had 2"):
        first.add([1], [1], by=["a"])


def test_small_groups_take_the_room_of_their_rows():
    state = Accumulator().add(X[:100_000], Y[:100_000], by=np.arange(100_000) // 10)
    assert len(pickle.dumps(state)) < 40 * 100_000


def test_an_error_names_the_row_in_its_piece():
    x, by = np.arange(300_000.0), np.arange(300_000) % 3
    y = np.where(x == 280_001, np.inf, 1)
    with pytest.raises(nearfit.DataError, match=r"y is infinite in row 280002 \(index 280001"):
        Accumulator().add(x, y, by=by)


def test_misuse_is_refused():
    grouped = Accumulator(bandwidth=0.1, intervals="none").add(X, Y, by=LABELS)
    plain = Accumulator(bandwidth=0.1, intervals="none").add(X, Y)
    for mix in (lambda: grouped.add(X, Y), lambda: plain.add(X, Y, by=LABELS)):
        with pytest.raises(nearfit.OptionError, match="all the rows, or with none"):
            mix()
    with pytest.raises(nearfit.OptionError, match="all the rows, or with none"):
        grouped.merge(plain)
    earlier = grouped.copy()
    with pytest.raises(nearfit.OptionError, match="needs another pass"):
        grouped.finish()
    with pytest.raises(nearfit.OptionError, match="same earlier passes"):
        grouped.copy().merge(earlier)
    with pytest.raises(nearfit.DataError, match='group "new": every pass must see the same rows'):
        grouped.copy().add([1], [1], by=["new"])
    rows = LABELS != "middle"
    with pytest.raises(nearfit.DataError, match='group "middle": every pass must see the same'):
        grouped.add(X[rows], Y[rows], by=LABELS[rows]).end_pass()


@pytest.mark.parametrize(("by", "message"), [([None], "no rows"), (["a"], "no group can be")])
def test_some_group_has_to_have_a_result(by, message):
    with pytest.raises(nearfit.DataError, match=message):
        Accumulator().add([1], [np.nan], by=by).finish()
