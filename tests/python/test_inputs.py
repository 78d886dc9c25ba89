"""Every container, layout and type gives what plain float64 arrays give."""

import decimal
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import nearfit

OPTIONS = {"span": 0.5, "grid": 9, "intervals": "none"}
X = np.random.default_rng(1).permutation(100)
Y = X * X % 17
GAPS = np.arange(100) % 7 == 3


def estimates(x, y, **options):
    return nearfit.fit(x, y, **OPTIONS | options).estimate


def unaligned(values):
    return np.frombuffer(b"." + values.astype(float).tobytes(), offset=1)


def with_none(values):
    return [None if gap else value for gap, value in zip(GAPS, values.tolist(), strict=True)]


def in_chunks(array):
    return pa.chunked_array([array[:30], array[30:]])


def dictionary(values, nulls="mask"):
    return pa.array(with_none(values)).dictionary_encode(nulls)


def on_pandas(array):
    return pd.Series(pd.arrays.ArrowExtensionArray(array))


ARROW_WITH_NULLS = {
    "arrow": lambda v: pa.array(with_none(v)),
    "arrow in chunks": lambda v: in_chunks(pa.array(with_none(v))),
    "dictionary": dictionary,
    "dictionary in chunks": lambda v: in_chunks(dictionary(v)),
    "dictionary that holds the null": lambda v: in_chunks(dictionary(v, "encode")),
    "dictionary on pandas": lambda v: on_pandas(dictionary(v)),
    "dictionary in a table": lambda v: pa.table({"a": dictionary(v)}),
    "runs": lambda v: pc.run_end_encode(in_chunks(pa.array(with_none(v)))),
}

CONTAINERS = {
    "list": np.ndarray.tolist,
    "tuple": tuple,
    "uint8": lambda v: v.astype(np.uint8),
    "float16": lambda v: v.astype(np.float16),
    "longdouble": lambda v: v.astype(np.longdouble),
    "big-endian": lambda v: v.astype(">f8"),
    "object": lambda v: v.astype(object),
    "decimal": lambda v: [decimal.Decimal(each) for each in v.tolist()],
    "strided": lambda v: np.repeat(v.astype(float), 2)[::2],
    "reversed": lambda v: v[::-1].astype(float)[::-1],
    "unaligned": unaligned,
    "unmasked": np.ma.array,
    "pandas": lambda v: pd.Series(v, index=np.arange(len(v))[::-1]),
    "index": pd.Index,
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "polars": pl.Series,
    "arrow": pa.array,
    "one column of a matrix": lambda v: 1.0 * v[:, None],
    "pandas frame": pd.DataFrame,
    "polars frame": lambda v: pl.DataFrame({"a": v}),
    "arrow table": lambda v: pa.table({"a": v}),
    "arrow batch": lambda v: pa.record_batch({"a": v}),
    "sparse": lambda v: sparse.csr_matrix(v[:, None]),
    "sparse vector": sparse.coo_array,
}

WITH_MISSING = {
    "None": with_none,
    "masked": lambda v: np.ma.array(np.where(GAPS, 999, v), mask=GAPS),
    "Int64": lambda v: pd.Series(with_none(v), dtype="Int64"),
    "Float32": lambda v: pd.Series(with_none(v), dtype="Float32"),
    "NA objects": lambda v: pd.Series(with_none(v), dtype="Int64").astype(object),
    "pandas on arrow": lambda v: pd.Series(with_none(v), dtype="int64[pyarrow]"),
    "polars": lambda v: pl.Series(with_none(v)),
    "categorical": lambda v: pd.Series(with_none(v), dtype="category"),
    **ARROW_WITH_NULLS,
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_containers(kind):
    wrap = CONTAINERS[kind]
    assert_array_equal(
        estimates(wrap(X), wrap(Y), weights=wrap(Y + 1), grid=None, at=wrap(X[:5])),
        estimates(1.0 * X, 1.0 * Y, weights=Y + 1.0, grid=None, at=1.0 * X[:5]),
    )


@pytest.mark.parametrize("kind", WITH_MISSING)
def test_missing_values_drop_their_rows(kind):
    wrap = WITH_MISSING[kind]
    for x, y in [(wrap(X), Y), (X, wrap(Y))]:
        fit = nearfit.fit(x, y, **OPTIONS)
        assert fit.dropped == GAPS.sum()
        assert_array_equal(fit.estimate, estimates(X[~GAPS], Y[~GAPS]))


@pytest.mark.parametrize("wrap", [lambda v: pd.Series(v, dtype="boolean"), pl.Series])
def test_nullable_booleans(wrap):
    assert_array_equal(estimates(X, wrap(with_none(Y > 8))), estimates(X[~GAPS], Y[~GAPS] > 8))


@pytest.mark.parametrize(
    "frame", [dict, pd.DataFrame, pl.DataFrame, pa.table, lambda d: pd.DataFrame(d).to_records()]
)
def test_columns_by_name(frame):
    data = frame({"a": X, "b": Y, "w": Y + 1})
    assert_array_equal(estimates("a", "b", weights="w", data=data), estimates(X, Y, weights=Y + 1))
    assert_array_equal(estimates("a", Y, data=data), estimates(X, Y))
    with pytest.raises(nearfit.DataError, match=r"no column 'c'.*'a', 'b', 'w'"):
        estimates("a", "c", data=data)


def test_whole_numbers_beyond_a_double_keep_their_precision():
    for origin in [np.int64(1_700_000_000_000_000_001), np.uint64(2**64 - 200), np.int64(-(2**63))]:
        x = origin + X.astype(origin.dtype)
        assert_allclose(estimates(x, Y), estimates(X, Y), rtol=1e-12)
        fit = nearfit.fit(x, Y, bandwidth=9, at=x[:4], intervals="none")
        assert_array_equal(fit.x, x[:4])
        assert_allclose(fit.estimate, nearfit.fit(X, Y, bandwidth=9, at=X[:4]).estimate, rtol=1e-12)
        assert_array_equal(nearfit.fit(x, Y, span=0.5, grid=100).x, np.sort(x))


@pytest.mark.parametrize(
    "kind",
    ["None", "masked", "Int64", "pandas on arrow", "polars", "categorical", *ARROW_WITH_NULLS],
)
def test_large_whole_numbers_keep_their_precision_among_missing_ones(kind):
    x = WITH_MISSING[kind](X + 1_700_000_000_000_000_001)
    assert_allclose(estimates(x, Y), estimates(X[~GAPS], Y[~GAPS]), rtol=1e-12)


@pytest.mark.parametrize(
    "labels",
    [
        lambda g: [f"school {each}" for each in g],
        lambda g: [(each, "a") for each in g],
        lambda g: g.astype(str),
        lambda g: g + 2**62,
        lambda g: g.astype("datetime64[D]"),
        lambda g: pd.Series(g.astype(str), dtype="category"),
        lambda g: pl.Series(g.astype(str)),
        lambda g: pl.Series(g + 2**62),
        lambda g: pd.DataFrame({"g": g.astype(str)}),
        lambda g: pl.DataFrame({"g": g.astype(str)}),
        lambda g: pa.table({"g": g.astype(str)}),
        lambda g: g.astype(str).astype(object)[:, None],
    ],
)
def test_cluster_labels_of_any_type(labels):
    groups = np.arange(100) % 20
    expected = nearfit.fit(X, Y, span=0.5, cluster=1.0 * groups).se
    assert_allclose(nearfit.fit(X, Y, span=0.5, cluster=labels(groups)).se, expected, rtol=1e-10)


@pytest.mark.parametrize("wrap", [list, pd.Series, pl.Series])
def test_a_missing_cluster_label_drops_its_row(wrap):
    labels = wrap(with_none((np.arange(100) % 20).astype(str)))
    assert nearfit.fit(X, Y, span=0.5, cluster=labels).dropped == GAPS.sum()


@pytest.mark.parametrize("kind", ARROW_WITH_NULLS)
@pytest.mark.parametrize("groups", [X % 20 + 2**62, (X % 20).astype(str)])
def test_an_arrow_null_is_no_cluster(kind, groups):
    fit = nearfit.fit(X, Y, span=0.5, cluster=ARROW_WITH_NULLS[kind](groups))
    expected = nearfit.fit(X, Y, span=0.5, cluster=np.where(GAPS, np.nan, X % 20))
    assert fit.dropped == GAPS.sum()
    assert_allclose(fit.se, expected.se, rtol=1e-10)


def test_a_cluster_is_one_column_or_two():
    data = pd.DataFrame({"x": X, "y": Y, "g": X % 20})
    fits = [nearfit.fit("x", "y", data=data, span=0.5, cluster=g) for g in ["g", ["g"]]]
    assert_array_equal(fits[0].se, fits[1].se)
    with pytest.raises(nearfit.DataError, match="cluster takes at most 2 columns"):
        nearfit.fit(X, Y, cluster=data)


def test_several_columns_of_a_table_or_a_sparse_matrix():
    both = np.c_[Y, X % 3]
    table = pa.table({"u": Y, "v": X % 3})
    for y in [sparse.csr_array(both), sparse.csc_matrix(both), table]:
        assert_array_equal(estimates(X, y), estimates(X, both))
    surface = nearfit.fit(table, X, span=0.9, at=table.select(["v", "u"]), intervals="none")
    assert_array_equal(surface.estimate, estimates(both, X, span=0.9, grid=None, at=both))
    assert list(surface.to_pandas())[:2] == ["x_u", "x_v"]


@pytest.mark.parametrize(
    "twice",
    [
        pd.DataFrame(np.c_[X, Y, Y], columns=["a", "b", "b"]),
        pa.table([X, Y, Y], names=["a", "b", "b"]),
    ],
)
def test_columns_of_the_same_name_are_refused_if_they_are_used(twice):
    for call in [
        lambda: estimates("a", "b", data=twice),
        lambda: estimates(["a", "b"], Y, data=twice),
        lambda: estimates(X, twice),
        lambda: nearfit.fit("a", Y, data=twice, cluster="b"),
        lambda: nearfit.fit("b", "b", data={"b": X}, at=twice),
    ]:
        with pytest.raises(nearfit.DataError, match="several columns are named 'b': rename"):
            call()
    assert_array_equal(estimates("a", Y, data=twice), estimates(X, Y))


def test_a_lazy_frame_is_no_column():
    with pytest.raises(nearfit.DataError, match=r"collect\(\)"):
        estimates(pl.LazyFrame({"a": X}), Y)


@pytest.mark.parametrize("wrap", [np.asarray, pd.Series, pl.Series])
def test_contiguous_doubles_are_not_copied(wrap):
    x = wrap(np.random.default_rng(2).random(200_000))
    estimates(x[:100], x[:100])
    tracemalloc.start()
    nearfit.fit(x, x, weights=x, bandwidth=0.1, intervals="none")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(x)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, Y[1:], "y has 99 rows, but x has 100"),
        (X, Y.astype(str), "y must hold real numbers, not text"),
        (X, pd.Series(Y.astype(str)), "y must hold real numbers, not '"),
        (X, Y + 1j, "not complex"),
        (X, Y.astype("datetime64[D]"), "y must hold numbers"),
        (X, np.where(X[4] == X, np.inf, Y), r"row 5.*\(index 4\)"),
        ("a", "b", "data= must hold"),
        (3.0, 4.0, "x has 0 dimensions"),
        (np.zeros((2, 2, 2)), [1, 2], "x has 3 dimensions"),
        ([[1, 2], [3]], [1, 2], "not a column or a matrix"),
        (X, np.zeros((100, 0)), "y has no columns"),
        ([], [], "no rows"),
        (None, Y, "x is missing"),
        (X, None, "y is missing"),
    ],
)
def test_bad_data_are_named(x, y, message):
    with pytest.raises(nearfit.DataError, match=message):
        estimates(x, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "cosine"}, "kernel must be one of"),
        ({"degree": 1.5}, "degree must be a whole number"),
        ({"degree": True}, "degree must be"),
        ({"span": 0.3, "bandwidth": 2}, "span"),
        ({"at": []}, "an empty list"),
        ({"at": [[1, 2], [3, 4]]}, "at has the shape"),
        ({"bandwidth": np.timedelta64(3, "D")}, "bandwidth must hold numbers"),
        ({"bandwidth": object()}, "bandwidth must hold real numbers"),
        ({"per": np.timedelta64(3, "D")}, "per cannot be used"),
        ({"intervals": ["confidence", "wide"]}, "intervals must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(nearfit.OptionError, match=message):
        nearfit.fit(X, Y, **options)
