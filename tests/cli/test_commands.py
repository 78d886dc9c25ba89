"""The subcommands and their options."""

import math
import random
import re

import pytest


def noisy(cli):
    rng = random.Random(4)
    lines = ["x,y,z,w,school,took"]
    for _ in range(600):
        x, z = rng.uniform(-1, 1), rng.random()
        y = x + 2 * (x >= 0) + rng.gauss(0, 0.1)
        took = int(rng.random() < (0.9 if x >= 0 else 0.1))
        lines.append(f"{x},{y},{z},{1 + 3 * x - 2 * z},s{rng.randrange(40)},{took}")
    return cli.write("\n".join(lines))


def test_the_fit_is_the_definition(cli):
    lines = (cli.folder / "engel.csv").read_text().split()[1:]
    points = [[float(cell) for cell in line.split(",")] for line in lines]
    weights = [max(0, 1 - ((x - 900) / 200) ** 2) * x for x, _ in points]
    mean = sum(w * y for w, (_, y) in zip(weights, points, strict=True)) / sum(weights)
    words = "fit engel.csv -x income -y foodexp --weights income --at 900 --bandwidth 200"
    assert cli.column("estimate", words, "--degree 0") == pytest.approx([mean], rel=1e-12)


def test_the_default_fit(cli):
    done = cli.run("fit engel.csv")
    lines = done.stdout.decode().splitlines()
    assert lines[0] == "income,estimate,se,lower,upper,bandwidth,count,status"
    assert len(lines) == 201
    assert re.search(r"^rows +235$", done.stderr, re.M)


def test_append_keeps_the_input_and_adds_fit_and_residual(cli):
    name = cli.write('id;x;y\n007;1;1,5\n"a;b";2;\nc;3;2\n\nd;4;7\ne;;1\n')
    words = f"fit {name} -x x -y y --bandwidth 9 --kernel uniform --degree 0 --append"
    rows = cli.rows(words)
    assert [row["id"] for row in rows] == ["007", "a;b", "c", "d", "e"]
    nan = float("nan")
    assert cli.column("estimate", words) == pytest.approx([3.5] * 4 + [nan], nan_ok=True)
    assert cli.column("residual", words) == pytest.approx([-2, nan, -1.5, 3.5, nan], nan_ok=True)
    first = cli.json(words)["fit"][0]
    assert (first["id"], first["y"]) == ("007", 1.5)


@pytest.mark.parametrize(
    "content", ["1990-01-01\n1970-06-30\n", "n,DATE\n1,1990-01-01\n2,1970-06-30\n"]
)
def test_targets_from_a_file(cli, content):
    expected = cli.rows("fit co2.csv --bandwidth 1y --at 1990-01-01,1970-06-30")
    assert [row["date"] for row in expected] == ["1990-01-01", "1970-06-30"]
    assert cli.rows(f"fit co2.csv --bandwidth 1y --at @{cli.write(content)}") == expected


def test_a_row_of_targets_is_not_taken_for_one(cli):
    assert "1 value on each line" in cli.refusal(f"fit engel.csv --at @{cli.write('500,600')}")


def test_several_responses_and_predictors(cli):
    name = noisy(cli)
    both = cli.column("estimate_z", "fit", name, "-y y,z --span 0.3")
    assert both == pytest.approx(cli.column("estimate", "fit", name, "-y z --span 0.3"))
    plane = f"fit {name} -x x,z -y w --span 0.5 --at 0,0.5,0.5,0.25"
    assert cli.column("estimate", plane) == pytest.approx([0, 2], abs=1e-9)
    assert cli.column("estimate_z", plane, "--deriv 1") == pytest.approx([-2, -2])


def test_a_surface_takes_a_grid_for_each_axis(cli):
    rows = cli.rows("fit", noisy(cli), "-x x,z -y w --span 0.5 --grid 3,5")
    assert (len(rows), *(len({row[axis] for row in rows}) for axis in "xz")) == (15, 3, 5)


def test_clusters_may_be_text(cli):
    text = cli.rows("fit", noisy(cli), "--cluster school --span 0.5")
    cli.write((cli.folder / "d.csv").read_text().replace(",s", ","))
    assert text == cli.rows("fit d.csv --cluster chool --span 0.5")
    assert text != cli.rows("fit d.csv --span 0.5")


def test_a_selected_bandwidth_is_the_least_of_its_criterion(cli):
    result = cli.json("bandwidth engel.csv --method cv")
    best = min((row for row in result["criterion"] if row["score"]), key=lambda row: row["score"])
    assert result["summary"]["value"] == pytest.approx(best["bandwidth"], rel=0.2)
    assert cli.column("value", "bandwidth engel.csv --method cv --table summary") == [
        result["summary"]["value"]
    ]
    assert cli.column("value", "bandwidth engel.csv --method plugin")[0] > 0


def test_weights_give_the_estimate(cli):
    window = "engel.csv --at 500 --bandwidth 300"
    weights = cli.column("weight", "weights", window, "--table weights")
    y = [float(line.split(",")[1]) for line in (cli.folder / "engel.csv").read_text().split()[1:]]
    estimate = sum(w * value for w, value in zip(weights, y, strict=True))
    assert cli.column("estimate", "fit", window) == pytest.approx([estimate])
    assert cli.column("sum", "weights", window) == pytest.approx([1])


def test_rd(cli):
    words = f"rd {noisy(cli)} --cutoff 0"
    assert cli.column("estimate", words, "--covariates z") == pytest.approx([2], abs=0.15)
    assert {"effect", "sides", "stages"} <= set(cli.json(words, "--treatment took"))
    assert len(cli.rows(words, "--sensitivity")) > 2
    assert cli.column("bandwidth_right", words, "--bandwidth 0.3,0.4") == [0.4]


def test_rd_on_dates(cli):
    assert cli.json("rd co2.csv --cutoff 1991-06-15")["summary"]["cutoff"] == "1991-06-15"
    assert "--cutoff" in cli.refusal("rd co2.csv", status=2)
    assert "days from 1958-03-29" in cli.refusal("rd co2.csv --cutoff 1900-01-01")


def test_quantiles_name_their_columns(cli):
    row = cli.rows("fit engel.csv --quantile 0.1,0.9 --span 0.5 --intervals none --append")[0]
    assert float(row["estimate_0.1"]) < float(row["estimate_0.9"])


def test_kernel_and_simulate(cli):
    assert cli.column("moment", "kernel")[:3] == pytest.approx([1, 0, 0.2])
    words = "simulate --degree 0,1 --rows 100 --replications 20 --seed 1"
    assert set(cli.column("degree", words)) == {0, 1}


@pytest.mark.parametrize(
    ("words", "name", "signature"),
    [
        ("fit co2.csv --bandwidth 5y --deriv 1 --per year", "p.png", b"\x89PNG"),
        ("bandwidth engel.csv --method cv", "p.svg", b"<?xml"),
        ("weights engel.csv --at 500 --span 0.3", "p.PDF", b"%PDF"),
        ("rd engel.csv --cutoff 900", "p.png", b"\x89PNG"),
        ("rd engel.csv --cutoff 900 --density --table density", "p.svg", b"<?xml"),
        ("rd co2.csv --cutoff 1980-01-01 --donut auto --table donut", "p.svg", b"<?xml"),
        ("kernel", "p.pdf", b"%PDF"),
        ("simulate --rows 100 --replications 10", "p.svg", b"<?xml"),
    ],
)
def test_each_command_draws(cli, words, name, signature):
    assert cli.run(words, "--plot", name).stdout == cli.run(words).stdout
    assert (cli.folder / name).read_bytes().startswith(signature)


def test_a_picture_resolves_what_the_table_aliases(cli):
    rows = (
        f"{hour},{math.sin(hour * math.pi / 12) + hour * 7919 % 13 / 20}\n" for hour in range(8760)
    )
    (cli.folder / "hourly.csv").write_text("hour,y\n" + "".join(rows))
    done = cli.run("fit hourly.csv --plot default.svg")
    assert done.stdout.count(b"\n") == 201
    grid = re.search(r"give grid=(\d+)", done.stderr)[1]
    cli.run(f"fit hourly.csv --grid {grid} --plot fine.svg")
    assert (cli.folder / "default.svg").read_bytes() == (cli.folder / "fine.svg").read_bytes()


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("", "--help"),
        ("smooth", "fit, contrast"),
        ("fit engel.csv --colour red", "--colour"),
        ("fit engel.csv --degree", "needs a value"),
        ("fit engel.csv --degree 9", "degree"),
        ("fit engel.csv --degree 1.5", "degree"),
        ("fit engel.csv --kernel box", "tricube"),
        ("fit engel.csv --bandwidth -1", "bandwidth"),
        ("fit engel.csv --span 0.5 --bandwidth 2", "span"),
        ("fit engel.csv --cutoff 3", "--cutoff"),
        ("fit engel.csv --at 1,two", "two"),
        ("fit engel.csv --format xml", "csv|tsv|json|table"),
        ("fit engel.csv --plot p.gif", ".png"),
        ("fit engel.csv --table nothing", "summary"),
        ("fit engel.csv --append --grid 9", "--append"),
        ("fit engel.csv -x 1 -y 2 --weights 1,2", "one column"),
        ("fit engel.csv --encoding klingon", "klingon"),
        ("kernel engel.csv", "reads no file"),
    ],
)
def test_bad_usage(cli, words, part):
    assert part in cli.refusal(words, status=2)


def test_version(cli):
    assert re.fullmatch(rb"nearfit \d+\.\d+\.\d+\n", cli.run("--version").stdout)
