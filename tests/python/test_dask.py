"""Dask data give the fit that they would in memory."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import nearfit

RANDOM = np.random.default_rng(12)
X = RANDOM.random(120_000)
TABLE = pd.DataFrame(
    {
        "x": X,
        "y": np.where(
            np.arange(len(X)) % 1000, np.sin(6 * X) + RANDOM.normal(0, 0.3, len(X)), None
        ),
        "w": 1 + X,
        "site": RANDOM.choice(["north", "south", "isle"], len(X), p=[0.6, 0.39, 0.01]),
    }
).astype({"y": float})
Y = TABLE["y"].to_numpy()
FRAME = dd.from_pandas(TABLE, npartitions=11)
GIVEN = {"bandwidth": 0.1, "grid": 21, "intervals": "none"}


def window_of(curve):
    return {"bandwidth": curve.bandwidth, "kernel": curve.kernel, "degree": curve.degree}


def assert_same(curve, whole):
    assert (curve.rows, curve.dropped) == (whole.rows, whole.dropped)
    assert_array_equal(curve.x, whole.x)
    assert_allclose(curve.estimate, whole.estimate, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "arguments",
    [
        lambda: (FRAME, "x", "y"),
        lambda: (FRAME["x"], FRAME["y"]),
        lambda: tuple(dd.from_pandas(TABLE[name], npartitions=3) for name in "xy"),
        lambda: (FRAME["x"], FRAME["y"].values),
        lambda: (FRAME["x"].values, FRAME["y"].values),
        lambda: (da.from_array(X, 50_000), da.from_array(Y, 7000)),
        lambda: (da.from_array(np.c_[Y, X], (50_000, 1)), 1, 0),
        lambda: ({"a": da.from_array(X, 50_000), "b": da.from_array(Y)}, "a", "b"),
    ],
)
def test_each_kind_of_collection(arguments):
    assert_same(nearfit.dask.fit(*arguments(), **GIVEN), nearfit.fit(X, Y, **GIVEN))


def merged():
    keyed = TABLE[:6000].assign(key=RANDOM.permutation(6000))
    left = dd.from_pandas(keyed[["key", "x"]], npartitions=5)
    right = keyed.drop(columns="x").sample(frac=1, random_state=1, ignore_index=True)
    return left.merge(dd.from_pandas(right, npartitions=4))


@pytest.mark.parametrize(
    "step",
    [
        lambda d: d,
        lambda d: d[d.w > 0],
        lambda d: d.shuffle("site"),
        lambda d: d.set_index("key"),
        lambda d: d.drop_duplicates(),
    ],
)
def test_columns_of_a_shuffled_frame_stay_paired(step):
    d = step(merged())
    whole = nearfit.fit("x", "y", weights="w", data=TABLE[:6000], **GIVEN)
    assert_same(nearfit.dask.fit(d.x, d.y, weights=d.w / d.w.max(), **GIVEN), whole)
    assert_same(nearfit.dask.fit(d, "x", "y", weights=1 + d.x, **GIVEN), whole)
    north = nearfit.fit("x", "y", data=TABLE[:6000].query("site == 'north'"), **GIVEN)
    assert_same(nearfit.dask.fit(d, "x", "y", by=d.site == "north", **GIVEN)[True], north)


def test_an_index_and_the_columns_of_one_array_stay_paired():
    whole = nearfit.fit(X[:6000], Y[:6000], **GIVEN)
    d, rows = merged().set_index("x"), merged()[["x", "y"]].to_dask_array(lengths=True)
    assert_same(nearfit.dask.fit(d.index, d.y, **GIVEN), whole)
    assert_same(nearfit.dask.fit(rows[:, 0], rows[:, 1], **GIVEN), whole)
    assert_same(nearfit.dask.fit(rows, 0, rows[:, 1], **GIVEN), whole)


@pytest.mark.parametrize("method", ["disk", "tasks"])
@pytest.mark.parametrize(
    "columns",
    [
        lambda d: (d.x.values, d.y.values),
        lambda d: (d.x.to_dask_array(lengths=True), d.y.to_dask_array(lengths=True)),
        lambda d: (d.x, d.y.values),
        lambda d: (d.x, d.shuffle("w").y),
        lambda d: (d.x.persist(), d.y.persist()),
    ],
)
def test_columns_in_no_promised_order_are_refused(columns, method):
    with dask.config.set({"dataframe.shuffle.method": method}):
        x, y = columns(merged())
        with pytest.raises(nearfit.DataError, match="put them in one frame"):
            nearfit.dask.fit(x, y)


def test_a_fit_in_memory_points_a_dask_frame_the_right_way():
    for call in [
        lambda: nearfit.fit("x", "y", data=FRAME),
        lambda: nearfit.fit(FRAME.x, FRAME.y),
        lambda: nearfit.fit("x", "y", data={"x": FRAME.x, "y": FRAME.y}),
        lambda: nearfit.fit(FRAME[["x", "w"]], Y),
        lambda: nearfit.fit(merged().x.values, Y[:6000]),
        lambda: nearfit.rd(X, Y, data={"site": FRAME.site}, cluster="site"),
        lambda: nearfit.compat.lowess(FRAME.y, FRAME.x),
    ]:
        with pytest.raises(nearfit.DataError, match=r"nearfit\.dask\.fit.*or compute\(\)"):
            call()
    assert_same(nearfit.fit(da.from_array(X), Y, **GIVEN), nearfit.fit(X, Y, **GIVEN))


def test_parquet_with_weights_and_empty_partitions(tmp_path):
    dd.from_pandas(TABLE.sort_values("x", ignore_index=True), npartitions=5).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    curve = nearfit.dask.fit(frame[frame["x"] > 0.5], "x", "y", weights="w", **GIVEN)
    assert_same(curve, nearfit.fit("x", "y", weights="w", data=TABLE[X > 0.5], **GIVEN))


def test_defaults_take_three_passes_and_come_close_to_those_in_memory():
    reads = []

    def read(piece):
        reads.append(piece)
        return TABLE[piece::4]

    curve = nearfit.dask.fit(dd.from_map(read, range(4), meta=TABLE[:0]), "x", "y")
    assert len(reads) == 3 * 4
    same_windows = nearfit.fit(X, Y, **window_of(curve))
    assert_same(curve, same_windows)
    assert_allclose(curve.se, same_windows.se, rtol=0.25)
    assert np.median(curve.se / same_windows.se) == pytest.approx(1, abs=0.03)
    assert np.median(curve.bandwidth / nearfit.fit(X, Y).bandwidth) == pytest.approx(1, abs=0.2)
    assert np.all((curve.lower <= curve.estimate) & (curve.estimate <= curve.upper))


@pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
@pytest.mark.parametrize("options", [GIVEN, {}])
@pytest.mark.parametrize("frame", [FRAME, FRAME.astype({"site": "category"})])
def test_groups(frame, options):
    curves = nearfit.dask.fit(frame, "x", "y", by="site", **options)
    assert list(curves) == ["isle", "north", "south"]
    for site, rows in TABLE.groupby("site"):
        window = GIVEN if options else window_of(curves[site]) | {"intervals": "none"}
        assert_same(curves[site], nearfit.fit("x", "y", data=rows, **window))


def test_groups_raise_one_warning_that_counts_rows_without_a_label():
    frame = FRAME.assign(site=FRAME["site"].where(FRAME["site"] != "isle"))
    unlabelled = (TABLE["site"] == "isle").sum()
    with pytest.warns(nearfit.NearfitWarning) as caught:
        nearfit.dask.fit(frame, "x", "y", by="site", at=[0.5, 9], bandwidth=0.1, intervals="none")
    (warning,) = caught
    assert "2 of 2 groups have notices. north: 1 of 2 targets" in str(warning.message)
    assert f"{unlabelled} rows have no group" in str(warning.message)


@pytest.mark.parametrize(
    ("x", "bandwidth"),
    [
        (pd.Timestamp("2024-03-01", tz="Asia/Tokyo") + pd.to_timedelta(X // 1e-3, "ns"), "100ns"),
        (pd.array(2**62 + (X // 1e-3).astype(int), "Int64"), 100),
        ((X // 1e-3).astype(int), 100),
    ],
)
def test_dates_and_whole_numbers_after_a_partition_with_none(x, bandwidth):
    table = TABLE.assign(x=x)
    if not isinstance(x, np.ndarray):
        table.loc[:50_000, "x"] = None
    options = GIVEN | {"bandwidth": pd.Timedelta(bandwidth) if bandwidth == "100ns" else bandwidth}
    options["grid"] = 4
    curve = nearfit.dask.fit(dd.from_pandas(table, npartitions=3), "x", "y", **options)
    whole = nearfit.fit("x", "y", data=table, **options)
    assert_same(curve, whole)
    assert curve.to_pandas()["x"].equals(whole.to_pandas()["x"])


@pytest.mark.parametrize(
    "option",
    [
        {"span": 0.3},
        {"neighbors": 9},
        {"robust": 2},
        {"at": "data"},
        {"quantile": 0.5},
        {"family": "poisson"},
        {"cluster": "site"},
        {"intervals": "prediction"},
        {"colour": 3},
    ],
)
def test_what_needs_all_the_rows_is_refused_by_name_before_any_is_read(option):
    never = dd.from_map(lambda _: pytest.fail("read"), [0], meta=TABLE[:0])
    with pytest.raises(nearfit.OptionError, match=next(iter(option))):
        nearfit.dask.fit(never, "x", "y", **option)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda: (FRAME, "x", "z"), "no column 'z'"),
        (lambda: (TABLE, "x", "y"), "x must be one column of Dask data"),
        (lambda: (da.ones(5), da.ones(6)), "y has 6 rows, but x has 5"),
        (lambda: (FRAME["x"], FRAME["y"].repartition(npartitions=2)), "same partitions"),
        (lambda: (FRAME[FRAME["x"] > 2], "x", "y"), "no rows"),
        (lambda: (da.ones(4, chunks=2), da.from_array([1, 2, 3, np.inf])), "partition 1: .*row 2"),
    ],
)
def test_bad_data_are_named(arguments, message):
    with pytest.raises(nearfit.DataError, match=message):
        nearfit.dask.fit(*arguments())


def test_a_cluster_that_loses_a_worker_gives_the_same_answer(tmp_path):
    pieces = np.array_split(np.c_[X, Y], 24)

    def read(piece, killing):
        """Kills its own process, once, half way through the second pass."""
        with (tmp_path / "reads").open("a") as log:
            log.write(f"{os.getpid()}\n")
        if killing and len((tmp_path / "reads").read_text().split()) > 36:
            try:
                (tmp_path / "killed").touch(exist_ok=False)
            except FileExistsError:
                return piece
            os.kill(os.getpid(), signal.SIGKILL)
        return piece

    def fit(killing):
        parts = [dask.delayed(read)(piece, killing) for piece in pieces]
        rows = da.concatenate([da.from_delayed(part, pieces[0].shape, float) for part in parts])
        return nearfit.dask.fit(rows, 0, 1)

    settings = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": tmp_path,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster):
        survivor = fit(killing=True)
        d = merged()  # a cluster has shuffles of its own
        assert_same(nearfit.dask.fit(d.x, d.y, **GIVEN), nearfit.fit(X[:6000], Y[:6000], **GIVEN))
        for shuffled in [d, FRAME.shuffle("site")]:
            with pytest.raises(nearfit.DataError, match="put them in one frame"):
                nearfit.dask.fit(shuffled.x.values, shuffled.y.values)
    assert (tmp_path / "killed").exists()
    readers = (tmp_path / "reads").read_text().split()
    assert len(readers) > 3 * len(pieces)
    assert str(os.getpid()) not in readers
    undisturbed = fit(killing=False)
    for column in ["estimate", "lower", "upper", "bandwidth"]:
        assert_array_equal(getattr(survivor, column), getattr(undisturbed, column))
