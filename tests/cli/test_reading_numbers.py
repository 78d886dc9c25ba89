"""Numbers as tables show them: units and marks, grouped digits, errors and missing-value codes."""

import math

import pytest

STREAM = "--stream --at 2 --bandwidth 1e6 --intervals none"


def table(cells, separator="\t"):
    return f"x{separator}y\n" + "".join(f'{i}{separator}"{c}"\n' for i, c in enumerate(cells))


def read(cli, cells, *words, separator="\t"):
    return [y for _, y in cli.echo(table(cells, separator), *words)]


def refusal(cli, cells, separator="\t"):
    """The same from a file and from a streamed pipe."""
    content = table(cells, separator)
    message = cli.refusal("fit", cli.write(content), "--span 1")
    piped = cli.refusal("fit", STREAM, input=content.encode())
    assert piped == message.replace("d.csv", "standard input")
    return message


@pytest.mark.parametrize(
    ("cells", "values", "notice"),
    [
        (["12%", "-0.5 %", "0", "(3%)", "14"], [12, -0.5, 0, -3, 14], "unit"),
        (["12,5\u202f%", "7%"], [12.5, 7], "unit"),
        (["$950", "$1,200", "-$5", "$-6", "$ (7)", "($8)"], [950, 1200, -5, -6, -7, -8], "unit"),
        (["1.200,50 €", "\u22123\u00a0€", "950"], [1200.5, -3, 950], "unit"),
        (["R$ 1.200,5", "R$ 3"], [1200.5, 3], "unit"),
        (["CHF 1'200.50", "7 CHF"], [1200.5, 7], "unit"),
        (["£.5", "£7"], [0.5, 7], "unit"),
        (["3", "(12.5)", "(1,200.5)"], [3, -12.5, -1200.5], "minus"),
        (["3", "12,5-"], [3, -12.5], "minus"),
        (["13.1*", "2***", "3 †", "4[a]", "5.5 [12]", "6ᵇ"], [13.1, 2, 3, 4, 5.5, 6], "footnote"),
    ],
)
def test_a_number_is_read_as_shown(cli, cells, values, notice):
    assert read(cli, cells) == pytest.approx(values)
    assert notice in cli.run("fit d.csv --span 1 --quiet").stderr


def test_marks_far_down_are_read_and_reported_once(cli):
    cells = ["1.5"] * 60_000 + ["(2)", "3*"] * 20_000
    done = cli.run("fit", cli.write(table(cells)), STREAM, "--degree 0 --kernel uniform")
    assert float(done.stdout.split()[1].split(b",")[1]) == pytest.approx(1.1)
    assert done.stderr.count("in cells like") == 2


@pytest.mark.parametrize(
    "cell", ["(-5)", "(5", "12.5(3)", "5k", "$5M", "<5", "10²", "5%%", "$5%", "--$5", "1*2", "$"]
)
def test_what_changes_a_number_is_not_set_aside(cli, cell):
    assert f'line 4, column "y": "{cell}"' in refusal(cli, ["1", "2", cell, "4"])


@pytest.mark.parametrize(
    ("cells", "part"),
    [
        (["$5", "6 €"], "is in €, but the first rows are in $"),
        (["0.12", "15%"], "may be a fraction"),
        (["0.12"] * 1000 + ["15%"], "bare numbers"),
    ],
)
def test_a_column_has_one_unit(cli, cells, part):
    assert part in refusal(cli, cells)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["950", "1.050", "1.150"], "\t"),
        (["950", "1.050", "1.150"], ","),
        (["12", "1.234"], " "),
        (["9500", "10.500"], "|"),
        (["1.200 €", "1.350 €"], "\t"),
        (["950"] * 300 + ["1.050"], "\t"),
        (["950"] * 70_000 + ["1.050"], "\t"),
        (["1.050"] * 70_000 + ["950"], "\t"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_point_that_may_group_digits_is_a_question(cli, cells, separator):
    assert "--decimal point or --decimal comma" in refusal(cli, cells, separator)
    grouped = [float(cell.replace(".", "").strip(" €")) for cell in cells]
    assert read(cli, cells, "--decimal comma", separator=separator) == pytest.approx(grouped)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1.050", "1.150"], "\t"),
        (["950", "1.050", "0.125"], "\t"),
        (["7", "1.234"], ","),
        (["0"] * 70_000 + ["1.234"] * 40_000 + ["1.5"], "\t"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_point_is_otherwise_a_decimal_mark(cli, cells, separator):
    assert read(cli, cells, separator=separator) == pytest.approx([float(c) for c in cells])


@pytest.mark.parametrize(
    "cell", ["#DIV/0!", "########", "#NAME?", "#Num!", "#Error", "#WERT!", "#¡VALOR!"]
)
@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_spreadsheet_error_is_no_comment(cli, cell, separator, place):
    rows = ["7,1,2", "8,2,4", "9,3,5"]
    rows.insert(place, f"{cell},4,4")
    name = cli.write("\n".join(["n,x,y", *rows]).replace(",", separator))
    assert cli.rows("fit", name, "-x x -y y --span 1 --append")[place]["n"] == cell
    assert f'line {place + 2}, column "n": "{cell}"' in cli.refusal("fit", name)


@pytest.mark.parametrize("comment", ["########", "####,", "### 2020 data", "#NOTE!", "## 1 2"])
@pytest.mark.parametrize("separator", [",", " "])
def test_a_rule_of_hashes_is_a_comment(cli, comment, separator):
    content = f"{comment}\nx{separator}y\n1{separator}2\n{comment}\n3{separator}4\n"
    assert cli.echo(content) == [("1", 2), ("3", 4)]


@pytest.mark.parametrize(
    ("others", "code"),
    [
        (["330.5", "345.25"], "-999.99"),
        (["330.5", "345.25"], "-999.989990234375"),
        (["330,5", "345,25"], "-99,9"),
        (["-40", "110"], "-99"),
        (["0", "250000"], "-999"),
        (["0", "250"], "-8888"),
        (["18", "90"], "999"),
        (["1", "5"], "99"),
        (["-3.5", "2"], "9999.9"),
        (["-3.5", "2"], "1e+20"),
        (["-3.5", "2"], "-32768"),
    ],
)
def test_a_code_for_missing_is_a_question(cli, others, code):
    cells = [*others, code, *others]
    message = refusal(cli, cells)
    assert 'line 4, column "y"' in message
    assert f"--missing {code}," in message
    assert cli.json("fit d.csv --span 1 --missing", code)["summary"]["dropped"] == 1
    assert cli.json("fit d.csv --span 1 --missing none")["summary"]["dropped"] == 0


def test_a_code_far_down_or_in_x_is_found(cli):
    assert "line 90002," in refusal(cli, ["330.5", "331"] * 45_000 + ["-999.99"])
    assert "line 2," in refusal(cli, ["-999.99"] * 90_000 + ["330.5", "331"])
    assert 'column "x"' in cli.refusal("fit", cli.write("x,y\n1,2\n-9999,3\n4,5\n"))


def test_codes_are_matched_as_numbers_and_may_be_several(cli):
    name = cli.write(table(["1.5", "-999.00", "2", "-9999", "gone", "3"]))
    assert "--missing -999," in cli.refusal("fit", name, "--missing -9999 --missing gone")
    rows = cli.json("fit", name, "--span 1 --append --missing -9999 --missing gone --missing -999")
    assert [row["y"] for row in rows["fit"]] == [1.5, None, 2, None, None, 3]


@pytest.mark.parametrize(
    "cells", [range(100), range(-99, 100), range(0, 1000, 111), [99, 99], [1, 2, 500], [1, 2, -9]]
)
def test_nines_among_the_data_are_data(cli, cells):
    assert all(map(math.isclose, read(cli, cells), cells))
