import numpy as np
import pytest

WAITS = np.random.default_rng(1).exponential(size=3000)


@pytest.fixture
def waits(cli):
    cli.write("wait,desk\n" + "".join(f"{wait},{'ab'[i % 2]}\n" for i, wait in enumerate(WAITS)))


@pytest.mark.usefixtures("waits")
@pytest.mark.parametrize("bounds", ["0,", "NA,inf", "-inf,inf"])
def test_a_bound_may_be_left_out_or_be_infinite(cli, bounds):
    below, above = cli.column("estimate", f"density d.csv --at=-1e-6,0.5 --bounds={bounds}")
    assert (below > 0) == (bounds == "-inf,inf")
    assert above == pytest.approx(np.exp(-0.5), rel=0.1)


@pytest.mark.usefixtures("waits")
def test_rows_keep_their_columns_and_groups_share_a_picture(cli):
    rows = cli.rows("density d.csv --by desk --append")
    assert [row["desk"] for row in rows[:2]] == ["a", "b"]
    assert float(rows[0]["estimate"]) == pytest.approx(np.exp(-WAITS[0]), rel=0.1)
    cli.run("density d.csv --by desk --plot d.svg")
    assert (cli.folder / "d.svg").stat().st_size > 5000


@pytest.mark.usefixtures("waits")
def test_a_row_outside_the_bounds_is_named_by_its_line(cli):
    line = 2 + np.argmax(WAITS < 0.1)
    assert f"line {line}: x is below the lower bound" in cli.refusal("density d.csv --bounds 0.1,")


def test_along_times_it_is_per_day_or_per(cli):
    times = np.datetime64("2021-03-01") + (WAITS * 86400).astype("timedelta64[s]")
    cli.write("time\n" + "".join(f"{time}\n" for time in times))
    words = "density d.csv --bounds 2021-03-01, --at 2021-03-01"
    daily, hourly = cli.column("estimate", words), cli.column("estimate", words, "--per hour")
    assert daily == pytest.approx([1], abs=0.08)
    assert hourly == pytest.approx([daily[0] / 24])
