"""data= as a Parquet path or a polars LazyFrame."""

import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pyarrow.dataset
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import nearfit
from nearfit import _sources, _streamed

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(4)
N = 40_000
X = RANDOM.random(N)
FRAME = pl.DataFrame(
    {
        "x": X,
        "y": np.sin(6 * X) + RANDOM.normal(0, 0.3, N),
        "w": RANDOM.uniform(0.5, 2, N),
        "site": RANDOM.choice(["north", "south"], N),
        "shift": RANDOM.integers(0, 2, N),
        "tick": 2**60 + (X * 1e6).astype(np.int64),
        "when": (X * 1e13).astype("M8[us]"),
    }
).with_columns(
    pl.when(pl.int_range(N) >= 9000).then(pl.col("when").dt.replace_time_zone("UTC")),
    pl.when(pl.int_range(N) % 97 > 0).then(pl.col("y")),
    pl.when(pl.int_range(N) % 89 > 0).then(pl.col("site").cast(pl.Categorical)),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("sources") / "rows.parquet"
    FRAME.write_parquet(path, row_group_size=15_000)
    return path


@pytest.fixture(params=["path", "lazy"])
def source(request, path):
    return path if request.param == "path" else pl.scan_parquet(path)


@pytest.fixture
def large(monkeypatch):
    """These rows count as many, and come in several batches."""
    monkeypatch.setattr(_streamed, "MOST_ROWS_HELD", 1000)
    monkeypatch.setattr(_sources, "BATCH_ROWS", 7000)


def test_few_rows_give_the_fit_in_memory(source):
    fit = nearfit.fit("x", "y", data=source)
    assert_equal(fit.tables, nearfit.fit("x", "y", data=FRAME).tables)
    assert not fit.notices


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize(
    ("x", "options"),
    [
        ("x", {"bandwidth": 0.1, "weights": "w"}),
        ("x", {"bandwidth": 0.1, "by": "site", "deriv": 1}),
        ("x", {"bandwidth": 0.1, "by": ["site", "shift"], "at": [0.5, 0.1]}),
        ("x", {"bandwidth": 0.1, "at": pl.DataFrame({"w": [9.0], "x": [0.5]})}),
        ("tick", {"bandwidth": 1e5}),
        ("when", {"bandwidth": "10d", "at": ["1970-02-01"], "deriv": 1, "per": "week"}),
    ],
)
def test_streamed_estimates_are_those_in_memory(source, x, options):
    fit = nearfit.fit(x, "y", data=source, intervals="none", **options)
    expected = nearfit.fit(x, "y", data=FRAME, intervals="none", **options)
    assert isinstance(fit, _streamed.StreamedFit)
    assert (fit.rows, fit.dropped, fit.notices) == (expected.rows, expected.dropped, [])
    assert_allclose(fit.estimate, expected.estimate, atol=1e-9)
    assert fit.to_polars().drop("estimate").equals(expected.to_polars().drop("estimate"))


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize("options", [{}, {"intervals": "none"}, {"bandwidth": 0.1}])
def test_what_comes_from_bins_is_announced(source, options):
    with pytest.warns(nearfit.NearfitWarning, match="come from bins") as caught:
        fit = nearfit.fit("x", "y", data=source, **options)
    assert [warning.filename for warning in caught] == [__file__]
    assert fit.notice_codes == ["streamed"]
    assert_allclose(fit.estimate, np.sin(6 * fit.x), atol=0.06)
    with warnings.catch_warnings(action="error"):
        asked = nearfit.fit("x", "y", data=source, stream=True, **options)
        whole = nearfit.fit("x", "y", data=source, stream=False, **options)
    assert_array_equal(asked.estimate, fit.estimate)
    assert_equal(whole.tables, nearfit.fit("x", "y", data=FRAME, **options).tables)


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize(
    ("y", "options", "named"),
    [
        ("y", {"span": 0.3}, "span"),
        ("y", {"bandwidth": 0.1, "at": "data"}, "at=data"),
        ("y", {"bandwidth": 0.1, "covariates": ["w", "site"]}, "covariates"),
        ("y", {"bandwidth": 0.1, "weights": X}, "weights"),
        (["y", "w"], {"bandwidth": 0.1}, "y must be"),
    ],
)
def test_what_needs_all_the_rows_reads_them_or_is_refused(source, y, options, named):
    options = {"intervals": "none", **options}
    fit = nearfit.fit("x", y, data=source, **options)
    assert_equal(fit.tables, nearfit.fit("x", y, data=FRAME, **options).tables)
    with pytest.raises(nearfit.OptionError, match=named):
        nearfit.fit("x", y, data=source, stream=True, **options)


@pytest.mark.usefixtures("large")
def test_a_mistaken_option_is_found_before_the_rows_are_read(path, monkeypatch):
    monkeypatch.delattr(_sources.Parquet, "read")
    with pytest.raises(nearfit.OptionError, match="kernel must be"):
        nearfit.fit("x", "y", data=path, kernel="box")


def test_other_computations_read_their_columns(source):
    for compute in [
        lambda data: nearfit.density("x", data=data, by="site", bandwidth=0.1),
        lambda data: nearfit.bandwidth("x", "y", data=data, method="rot"),
        lambda data: nearfit.rd("x", "y", data=data, cutoff=0.5, bandwidth=0.1, balance="w"),
    ]:
        assert_equal(compute(source).tables, compute(FRAME).tables)
    smoothed = nearfit.smooth("x", "y", data=source, span=0.3)
    assert_array_equal(smoothed, nearfit.smooth("x", "y", data=FRAME, span=0.3))


def test_ordered_categories_keep_their_baseline(tmp_path):
    frame = FRAME[:900].with_columns(pl.col("site").cast(str).cast(pl.Enum(["south", "north"])))
    frame.sort("site", descending=True).to_pandas().to_parquet(path := tmp_path / "ordered.parquet")
    assert nearfit.contrast("x", "y", data=path, by="site").baseline == "south"


@pytest.mark.parametrize("stream", [False, True])
def test_files_that_differ_in_types_and_columns(tmp_path, stream):
    parts = FRAME["x", "y"][:500], FRAME["x", "shift"][500:].rename({"shift": "y"}), FRAME[["x"]]
    for number, part in enumerate(parts):
        part.write_parquet(tmp_path / f"{number}.parquet")
    options = {"bandwidth": 0.1, "intervals": "none"}
    fit = nearfit.fit("x", "y", data=tmp_path, stream=stream, **options)
    expected = nearfit.fit("x", "y", data=pl.concat(parts, how="diagonal_relaxed"), **options)
    assert fit.dropped == expected.dropped
    assert_allclose(fit.estimate, expected.estimate, atol=1e-9)


@pytest.mark.parametrize("stream", [False, True])
def test_a_folder_or_a_pattern(tmp_path, stream):
    layout = {"format": "parquet", "partitioning": ["shift"], "partitioning_flavor": "hive"}
    pyarrow.dataset.write_dataset(FRAME["x", "y", "shift"].to_arrow(), tmp_path, **layout)
    options = {"by": "shift", "bandwidth": 0.1, "intervals": "none"}
    expected = nearfit.fit("x", "y", data=FRAME.sort("shift"), **options)
    for data in tmp_path, f"{tmp_path}/*/*.parquet":
        fit = nearfit.fit("x", "y", data=data, stream=stream, **options)
        assert_array_equal(fit.group, expected.group)
        assert_allclose(fit.estimate, expected.estimate, atol=1e-9)


def test_a_streamed_fit_predicts_plots_and_pickles(source):
    fit = nearfit.fit("x", "y", data=source, by="site", stream=True, at=[0.2, 0.5])
    assert_allclose(fit([0.5]), fit.estimate[1::2])
    narrow = fit.predict([0.5], bandwidth=0.05, intervals="none")
    expected = nearfit.fit("x", "y", data=FRAME, by="site", bandwidth=0.05, at=[0.5])
    assert_allclose(narrow.estimate, expected.estimate)
    with pytest.raises(nearfit.OptionError, match="stream=False"):
        fit([0.5], by="north")
    ax = fit.plot(color="red")
    assert (ax.get_xlabel(), ax.lines[0].get_color()) == ("x", "red")
    plt.close(ax.figure)
    loaded = pickle.loads(pickle.dumps(fit))
    assert type(loaded) is nearfit.Curve
    assert_equal(loaded.tables, fit.tables)


def test_a_prediction_refuses_a_file_that_has_grown(tmp_path):
    FRAME[:500].write_parquet(path := tmp_path / "log.parquet")
    fit = nearfit.fit("x", "y", data=path, stream=True)
    FRAME[:900].write_parquet(path)
    with pytest.raises(nearfit.DataError, match="has changed"):
        fit([0.5])


@pytest.mark.parametrize("stream", [None, True])
def test_bad_sources_are_named(source, tmp_path, stream):
    (tmp_path / "rows.csv").write_text("x,y\n1,2\n3,4\n")
    FRAME[:0].write_parquet(tmp_path / "empty.parquet")
    for x, data, error, message in [
        ("z", source, nearfit.DataError, "no column 'z'"),
        ("site", source, nearfit.DataError, "x must hold real numbers"),
        ("x", tmp_path / "rows.csv", nearfit.DataError, "must be Parquet"),
        ("x", tmp_path / "absent.parquet", FileNotFoundError, "absent.parquet"),
        ("x", tmp_path / "empty.parquet", nearfit.DataError, "no rows"),
    ]:
        with pytest.raises(error, match=message):
            nearfit.fit(x, "y", data=data, stream=stream)


def test_data_in_memory_cannot_be_streamed():
    with pytest.raises(nearfit.OptionError, match="stream cannot be used"):
        nearfit.fit("x", "y", data=FRAME, stream=True)


PEAK_OF_ARROW = """
import sys, nearfit, pyarrow
nearfit.fit("x", "y", data=sys.argv[1], bandwidth=0.1, intervals="none")
print(pyarrow.default_memory_pool().max_memory())
"""


def test_one_long_row_group_is_not_held(tmp_path):
    rows, path = 6_000_000, tmp_path / "long.parquet"
    x = RANDOM.random(rows)
    frame = pl.DataFrame({"x": x, "y": x})
    frame.write_parquet(path, row_group_size=rows, compression="uncompressed")
    home = Path(nearfit.__file__).parents[1]
    peak = subprocess.check_output([sys.executable, "-c", PEAK_OF_ARROW, path], cwd=home)
    path.unlink()
    assert int(peak) < frame.estimated_size() / 4
