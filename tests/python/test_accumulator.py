"""Rows in pieces give the fit of all of them."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit
from nearfit import Accumulator

RANDOM = np.random.default_rng(11)
X = RANDOM.random(50_000)
Y = np.sin(6 * X) + RANDOM.normal(0, 0.3, len(X))
ONE_PASS = {"at": [0.2, 0.7], "bandwidth": 0.1, "intervals": "none"}


def in_pieces(columns, seed=0, **options):
    """The result and the number of passes, with the rows split anew in each."""
    random = np.random.default_rng(seed)
    state, passes, again = Accumulator(**options), 0, True
    while again:
        cuts = np.sort(random.integers(len(columns[0]), size=5))
        pieces = [[], *np.split(random.permutation(len(columns[0])), cuts)]
        parts = [state.copy().add(*(column[rows] for column in columns)) for rows in pieces]
        state = reduce(Accumulator.merge, pickle.loads(pickle.dumps(parts)))
        again, passes = state.end_pass(), passes + 1
    return state.finish(), passes


@pytest.mark.parametrize(
    ("options", "passes"),
    [
        (ONE_PASS, 1),
        ({"bandwidth": 0.02, "kernel": "gaussian", "intervals": "none"}, 2),
        ({"bandwidth": 0.1, "degree": 2, "deriv": 1}, 3),
    ],
)
def test_estimates_are_those_in_memory(options, passes):
    whole = nearfit.fit(X, Y, weights=1 + X, **options)
    for seed in range(2):
        curve, taken = in_pieces((X, Y, 1 + X), seed, **options)
        assert taken == passes
        assert_array_equal(curve.x, whole.x)
        assert_array_equal(curve.count, whole.count)
        assert_allclose(curve.estimate, whole.estimate, rtol=0, atol=1e-9)


def test_a_selected_bandwidth_gives_the_exact_fit_for_it_whatever_the_split():
    (curve, _), (other, _) = in_pieces((X, Y), 0), in_pieces((X, Y), 1)
    window = {"bandwidth": curve.bandwidth, "kernel": curve.kernel, "degree": curve.degree}
    whole = nearfit.fit(X, Y, **window, intervals="none")
    assert_allclose(curve.estimate, whole.estimate, rtol=0, atol=1e-9)
    assert_allclose(other.lower, curve.lower, rtol=0, atol=1e-7)


def test_few_rows_give_the_whole_result_in_memory_in_one_pass():
    curve, passes = in_pieces((X[:500], Y[:500]))
    assert passes == 1
    assert_allclose(curve.upper, nearfit.fit(X[:500], Y[:500]).upper, rtol=0, atol=1e-8)


def test_threads_may_share_one():
    shared = Accumulator(**ONE_PASS)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shared.add, np.split(X, 100), np.split(Y, 100)))
    assert_allclose(shared.finish().estimate, nearfit.fit(X, Y, **ONE_PASS).estimate, atol=1e-9)


@pytest.mark.parametrize("origin", [np.datetime64("2024-01-01", "ns"), np.int64(2**62)])
def test_dates_and_large_whole_numbers_need_an_origin(origin):
    x = origin + (1000 * X).astype(np.int64)
    options = {"bandwidth": (origin + 100) - origin, "grid": 4, "intervals": "none"}
    curve, _ = in_pieces((x, Y), origin=x[0], **options)
    whole = nearfit.fit(x, Y, **options)
    assert_array_equal(curve.x, whole.x)
    assert_allclose(curve.estimate, whole.estimate, atol=1e-9)
    with pytest.raises(nearfit.DataError, match="needs an origin"):
        Accumulator().add(x, Y)
    with pytest.raises(nearfit.OptionError, match="same origin"):
        Accumulator(origin=x[0]).merge(Accumulator(origin=x[1]))


def test_flags_warn_at_the_call():
    with pytest.warns(nearfit.NearfitWarning, match="1 of 2 targets") as caught:
        Accumulator(**ONE_PASS).add(X / 2, Y).finish()
    assert [warning.filename for warning in caught] == [__file__]


def test_misuse_is_refused():
    first = Accumulator(bandwidth=0.1, intervals="none").add(X, Y)
    with pytest.raises(nearfit.OptionError, match="with itself"):
        first.merge(first)
    with pytest.raises(nearfit.OptionError, match="same options"):
        first.merge(Accumulator(bandwidth=0.2, intervals="none"))
    with pytest.raises(nearfit.DataError, match="damaged"):
        pickle.loads(pickle.dumps(first).replace(X.max().tobytes(), bytes(8)))
    with pytest.raises(nearfit.OptionError, match="needs another pass"):
        first.finish()
    with pytest.raises(nearfit.DataError, match="same rows"):
        first.add(X[1:], Y[1:]).end_pass()


@pytest.mark.parametrize("unit", [1e-170, 1e200])
def test_a_y_whose_squares_the_bins_cannot_hold_is_refused(unit):
    with pytest.raises(nearfit.DataError, match="y reaches"):
        in_pieces((np.round(X, 2), unit * Y))


@pytest.mark.parametrize("factor", [1e-300, 1e-150, 1e150, 1e305])
@pytest.mark.parametrize("options", [ONE_PASS, {"grid": 5}])
def test_only_the_ratios_of_the_weights_matter(factor, options):
    plain, scaled = (
        in_pieces((np.round(X, 2), Y, unit * (0.5 + X)), **options)[0] for unit in (1, factor)
    )
    for name, values in plain.tables["fit"].items():
        assert_allclose(getattr(scaled, name), values, rtol=1e-6, err_msg=name)
