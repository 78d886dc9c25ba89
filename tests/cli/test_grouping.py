"""--by, from a few groups to so many that they are fitted in batches."""

import random

import pytest

LINES = {"north": (1, 2), "south": (5, -1), "": (0, 3)}


def shops(cli):
    rng = random.Random(3)
    rows = [(rng.choice(list(LINES)), rng.random()) for _ in range(300)]
    text = "".join(f"{g},{x},{LINES[g][0] + LINES[g][1] * x},{int(x > 0.5)}\n" for g, x in rows)
    cli.write("shop,x,y,half\n" + text)
    return rows


def test_groups_are_fitted_apart(cli):
    shops(cli)
    words = "fit d.csv -x x -y y --by shop --span 0.5 --at 0.25,0.75"
    rows = cli.rows(words, "--threads 3")
    assert rows == cli.rows(words, "--threads 1")
    assert len(rows) == 6
    for row in rows:
        level, slope = LINES[row["shop"]]
        assert float(row["estimate"]) == pytest.approx(level + slope * float(row["x"]))
    summary = cli.json("fit d.csv --by shop,half --span 1")["summary"]
    assert len(summary) == 6
    assert sum(part["rows"] for part in summary) == 300


def test_grouped_rows_keep_their_order(cli):
    given = shops(cli)
    rows = cli.rows("fit d.csv --by shop --span 0.5 --at data")
    assert [(row["shop"], float(row["x"])) for row in rows] == given


def test_a_group_without_rows_is_a_notice_and_a_bad_row_an_error(cli):
    name = cli.write("x,y,g\n1,,a\n1,1,b\n2,2,b\n")
    result = cli.json("fit", name, "--by g --span 1 --at data")
    assert [row["estimate"] for row in result["fit"]] == [None, 1, 2]
    assert 'group "a" has no result' in result["notices"][0]
    name = cli.write("x,y,g\n1,1,a\n1,1,b\n2,inf,b\n")
    assert "line 4" in cli.refusal("fit", name, "--by g --span 1")


def test_the_summary_has_each_group_with_its_notices(cli):
    name = cli.write("x,y,g,h\n1,,a,u\n1,1,b,u\n2,2,b,u\n")
    words = f"fit {name} --by g,h --span 1 --grid 2 --intervals none"
    failed, fitted = cli.rows(words, "--table summary")
    assert (failed["g"], failed["h"], failed["rows"], fitted["rows"]) == ("a", "u", "", "2")
    assert failed["notice"].startswith("no result")
    assert cli.rows(words, "--table groups") == [failed, fitted]
    assert 'note: group "a, u" has no result' in cli.run(words).stderr
    assert set(cli.json(words)) == {"summary", "notices", "fit"}


@pytest.mark.parametrize(
    "words", ["fit", "fit --at data", "bandwidth", "weights --at 0.5", "rd --cutoff 0.5"]
)
def test_a_picture_leaves_out_a_group_that_has_no_result(cli, words):
    rng = random.Random(1)
    rows = "".join(f"{rng.random()},{rng.random()},{'ab'[i % 2]}\n" for i in range(400))
    for name, first in (("whole", ""), ("failed", ",1,c\n")):
        cli.run(words, cli.write("x,y,g\n" + first + rows), f"--by g --plot {name}.svg")
    assert (cli.folder / "whole.svg").read_bytes() == (cli.folder / "failed.svg").read_bytes()


MANY = 9000
BY = "--by g --bandwidth 3 --grid 3"


def many_groups(cli, lacks_y=lambda group: group % 1000 == 7, last=""):
    rng = random.Random(2)
    rows = (
        f"{rng.random()},{'' if lacks_y(group) else rng.random()},g{group}\n"
        for row in range(5)
        for group in range(MANY)
        if row <= group % 7
    )
    return cli.write("x,y,g\n" + "".join(rows) + last)


def as_text(rows):
    return [{name: "" if value is None else value for name, value in row.items()} for row in rows]


def typed(rows, like):
    return [
        {name: float(v) if v and not isinstance(model[name], str) else v for name, v in row.items()}
        for row, model in zip(rows, like, strict=True)
    ]


@pytest.mark.parametrize("lacks_y", [lambda group: group % 1000 == 7, lambda group: group < 5000])
def test_batches_give_the_table_of_one_call(cli, lacks_y):
    name = many_groups(cli, lacks_y)
    whole = cli.json("fit", name, BY)
    done = cli.run("fit", name, BY)
    assert typed(cli.rows("fit", name, BY), whole["fit"]) == as_text(whole["fit"])
    rows = sum(group["rows"] or 0 for group in whole["summary"])
    assert f"{MANY} groups, with {rows} rows" in done.stderr
    assert "no result" in done.stderr
    assert len(done.stderr.splitlines()) < 8


def test_batches_give_the_summary_of_one_call(cli):
    name = many_groups(cli)
    whole = cli.json("fit", name, BY)["summary"]
    assert typed(cli.rows("fit", name, BY, "--table summary"), whole) == as_text(whole)


def test_an_error_in_the_last_batch_leaves_no_output(cli):
    name = many_groups(cli, last=f"1,inf,g{MANY - 1}\n")
    lines = (cli.folder / name).read_text().count("\n")
    assert f"line {lines}: y is infinite in this row" in cli.refusal("fit", name, BY)
    assert "no group can be fitted" in cli.refusal("fit", many_groups(cli, lambda _: True), BY)
