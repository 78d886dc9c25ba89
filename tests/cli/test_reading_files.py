"""A file as people save it gives the same result as a clean one, or a message."""

import gzip
import math
import random
from decimal import Decimal

import pytest

CLEAN = "x,y\n1.5,2.25\n1234.5,-3\n2000,4000.5\n"
READ = [("1.5", 2.25), ("1234.5", -3), ("2000", 4000.5)]
BODY = CLEAN.removeprefix("x,y\n")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n \n,\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": "  " + CLEAN.replace(",", "   ").replace("\n", " \n "),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": 'x,y\n"1,5","2,25"\n"1234,5",-3\n2000,"4000,5"\n',
    "thousands commas": 'x,y\n1.5,2.25\n"1,234.5",-3\n"2,000","4,000.5"\n',
    "thousands points": "x;y\n1,5;2,25\n1.234,5;-3\n2.000;4.000,5\n",
    "thousands spaces": "x;y\n1,5;2,25\n1\u00a0234,5;\u22123\n2 000;4'000,5\n",
    "signs and exponents": "x,y\n+1.5,225E-2\n1.2345e3,-3.\n2e+3,4000.50\n",
    "all quoted": '"x","y"\n"1.5","2.25"\n"1234.5","-3"\n"2000","4000.5"\n',
    "utf-8 mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "gzip": gzip.compress(CLEAN.encode()),
    "no header": BODY,
    "title": "Sales in 2020, by shop\n\n" + CLEAN,
    "padded title": "Report,\n,\n" + CLEAN,
    "title and no header": "Report\n" + BODY,
    "export details": "Exported,2024-01-31\nRows,3\n\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "comments": '# it is 5" wide,"\n' + CLEAN.replace("2000", "#7,7\n2000"),
    "header in a comment": "# x y\n" + BODY.replace(",", " "),
    "units": "x,y\n(m),(kg)\n" + BODY,
    "repeated header": CLEAN.replace("2000", "x,y\n2000"),
    "separator at line ends": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,3999.75\n,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "footnotes": CLEAN + "Sum,3999.75\nMean,1333.25\n\nSource: a survey\n* revised,\n",
    "markdown": "".join(
        f"| {row.replace(',', ' | ')} |\n" for row in ["x,y", "--,--", *BODY.split()]
    ),
    "no-break spaces": CLEAN.replace(",", "\u00a0,"),
    "row numbers": ",x,y\n0,1.5,2.25\n1,1234.5,-3\n2,2000,4000.5\n",
    "row names": '"x" "y"\n"1" 1.5 2.25\n"2" 1234.5 -3\n"3" 2000 4000.5\n',
    "notes": b'x,y,n\xe9\n1.5,2.25,5" \xff\0\n1234.5,-3,"a,""\nb"\n2000,4000.5,c; d 7\n',
    "notes left off": "x,y,note\n1.5,2.25\n1234.5,-3,odd\n2000,4000.5\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_reads_as_the_clean_one(cli, name):
    assert cli.echo(SAVED[name]) == READ


@pytest.mark.parametrize(
    ("content", "x", "y"),
    [
        (" X ,Y\u00a0\n" + BODY, "x", "y"),
        ("ÉTÉ,Ω\n" + BODY, "été", "ω"),
        ('"a, b",c\n' + BODY, "a, b", "c"),
        ("Group,Values\nx,y\nm,kg\n" + BODY, "x", "y"),
        ("x,2020\n" + BODY, "x", "2020"),
        (BODY, "1", "2"),
        ("n,y,x\nA,2.25,1.5\nB,-3,1234.5\nC,4000.5,2000\nTotal,3999.75,3236\n", "x", "y"),
    ],
)
def test_columns_are_found_by_name_or_number(cli, content, x, y):
    assert cli.echo(content, ["-x", x, "-y", y]) == READ


@pytest.mark.parametrize("word", ["", "NA", "NaN", "nan", "#N/A", "n/a", "NULL", ".", '""'])
def test_a_missing_value_drops_its_row(cli, word):
    name = cli.write(f"x,y\n1,1\n2,{word}\n3,3\n4,4\n{word},5\n")
    summary = cli.json("fit", name, "--span 1")["summary"]
    assert (summary["rows"], summary["dropped"]) == (3, 2)


def test_options_settle_what_the_file_cannot(cli):
    grouped = "x;y\n1;1,234\n2;5,678\n"
    assert cli.echo(grouped, "--decimal point") == [("1", 1234), ("2", 5678)]
    assert cli.echo(grouped, "--decimal comma") == [("1", 1.234), ("2", 5.678)]
    assert cli.echo("0,1\n" + BODY, "--header yes") == READ
    assert cli.echo("a,b\n7,7\n" + CLEAN, "--skip 2") == READ
    assert cli.echo(CLEAN.replace(",", ":"), "--separator :") == READ
    assert cli.echo("n,x,y\n#1,1,2\n#2,3,4\n", "-x x -y y --comments no") == [("1", 2), ("3", 4)]
    assert cli.echo("x,y\n1,5\n2,-999\n9,7\n", "--missing -999")[1] == ("2", 5)
    assert cli.echo(("°C,é\n" + BODY).encode("cp1252"), "--encoding cp1252 -x °C -y é") == READ


def test_other_cells_settle_a_doubtful_mark(cli):
    assert cli.echo("x;y\n1,5;1.234\n2;5.678\n") == [("1.5", 1234), ("2", 5678)]
    assert cli.echo('x,y\n1.5,"1,234"\n2,7\n') == [("1.5", 1234), ("2", 7)]
    assert cli.echo("x,y\n1,1.234\n2,5.678\n") == [("1", 1.234), ("2", 5.678)]


def test_a_cell_far_down_settles_a_doubtful_mark(cli):
    body = "".join(f"{i};1,250\n" for i in range(60_000))
    read = cli.echo(f"x;y\n{body}-1;0,5\n")
    assert read[0] == ("0", 1.25)
    assert read[-1] == ("-1", 0.5)


@pytest.mark.parametrize("instructions", ["baseline", "avx2"])
def test_numbers_are_correctly_rounded(cli, instructions):
    rng = random.Random(5)
    cells = ["0", "-0.0", "007.50", "9007199254740993", "0.9999999999999999999", "1e22", ".5"]
    for _ in range(10_000):
        value = rng.random() * 10 ** rng.randint(-3, 16)
        midpoint = Decimal(value) + Decimal(math.ulp(value)) / 2
        cells += [repr(-value), f"{value:.{rng.randint(0, 20)}f}", f"{midpoint:.19g}"]
    read = cli.echo("".join(f"{cell},0\n" for cell in cells), "--instructions", instructions)
    assert [float(x) for x, _ in read] == [float(cell) for cell in cells]


def test_true_and_false_are_one_and_zero(cli):
    assert cli.echo("x,y\n1,TRUE\n2,no\n") == [("1", 1), ("2", 0)]


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ('x,y\n1,"1,234"\n2,7\n', ["line 2", '"y"', '"1,234"', "ambiguous", "--decimal"]),
        ("x;y\n1;1.234\n2;7\n", ["line 2", '"1.234"', "--decimal"]),
        ('x,y\n1.234,"2,5"\n7,3\n', ["line 2", '"1.234"', "--decimal"]),
        ("x;y\n1;2,5\n2;3.5\n", ["line 3", '"3.5"', "decimal mark"]),
        ("x,y\n1,about 2\n2,3\n3,4\n", ["line 2", '"y"', '"about 2"']),
        ("x,y\n1,2\n\n2,#DIV/0!\n3,4\n", ["line 4", '"#DIV/0!"']),
        ("x,y\n1,2\n2,12 kg\n", ["line 3", '"12 kg"']),
        ("x,y\n1,2\n2,\x1b[2J\n", ['"?[2J"']),
        ("x,y\n1,2\n\n2,inf\n3,4\n", ["line 4", "infinite"]),
        ("x,y\n1,2\n2,3,5\n3,4\n", ["line 3", "3 cells", "2 columns"]),
        ("x,y\n1,2,5\n2,3,5\n", ["line 2", "3 cells"]),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", ["line 3", "2 cells"]),
        ('x,y,n\n1,2,"a\n2,3,b\n3,4,c\n', ["line 2", "quote"]),
        ('x,y,n\n0,1,a\n1,2,"a\n2,3,"b\n3,4,c\n', ["line 3", "quote"]),
        ("x,y\n1,2020-01-01\n2,2020-01-02\n", ["line 2", "is a date"]),
        (("°C,y\n" + BODY).encode("cp1252"), ["UTF-8", "--encoding"]),
        (CLEAN.encode("utf-16-le"), ["--encoding"]),
        (gzip.compress(CLEAN.encode())[:-6], ["cut short"]),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ["workbook", "export"]),
        ("", ["empty"]),
        ("x,y\n", ["no rows"]),
        ("x\n1\n2\n", ["1 column"]),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(cli, content, parts):
    message = cli.refusal("fit", cli.write(content), "--span 1")
    for part in ["d.csv", *parts]:
        assert part in message


def test_input_past_a_limit_is_refused(cli):
    assert "100000 columns" in cli.refusal("fit", cli.write("1," * 100_001 + "1\n"))
    long = b"7" * (17 << 20)
    assert "16 MiB" in cli.refusal("fit", cli.write(long))
    assert "line 32 " in cli.refusal("fit", cli.write(b"x,y\n" + b"1,2\n" * 30 + long))


def test_a_wide_file_within_the_limit_is_read(cli):
    assert cli.echo("".join(f"{i},{i}" + ",0" * 99_998 + "\n" for i in (1, 2)))[1] == ("2", 2)


def test_a_wrong_name_lists_those_on_offer(cli):
    assert '"income", "foodexp"' in cli.refusal("fit engel.csv -x wage", status=2)
    assert "1 and 3" in cli.refusal("fit", cli.write("a,b,a\n1,2,3\n"), "-x a", status=2)


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (SAVED["total"], "line 5: skipped as a total"),
        (SAVED["comments"], "line 5: skipped as a comment"),
        (SAVED["notes left off"], "line 2 and 1 more: too few cells"),
        (SAVED["units"], "names are from line 1"),
        ("x,y\n#7,7\n" + BODY, "line 2: skipped as a comment"),
        (CLEAN + "7,7,\n", "line 5: empty cells beyond"),
        ("1,oops\n" + BODY, "--header no"),
    ],
)
def test_what_is_skipped_among_the_data_is_reported(cli, content, notice):
    assert notice in cli.run("fit", cli.write(content), "--span 1 --quiet").stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_are_cut_between_records(cli, line_end):
    rng = random.Random(1)
    notes = ["", "a", '"1,2\n3,4"', '"""\n"""', '5" x', '"' + "\n" * 40 + '"']
    rows = [(str(i), rng.random(), rng.choice(notes)) for i in range(40_000)]
    text = "x,y,note\n" + "".join(f"{x},{y},{note}\n" for x, y, note in rows)
    read = cli.echo(text.replace("\n", line_end), "--threads 3")
    assert [x for x, _ in read] == [x for x, _, _ in rows]
    assert [y for _, y in read] == pytest.approx([y for _, y, _ in rows], abs=1e-9)

    bad = cli.write((text + "1,oops,\n").replace("\n", line_end))
    assert f"line {text.count(chr(10)) + 1}," in cli.refusal("fit", bad, "--threads 3")


@pytest.mark.parametrize("size", [2**18, 2**18 + 2])
def test_a_total_at_the_edge_of_a_block(cli, size):
    body = "n,x,y\n" + "a,1,1\n" * 43_000
    end = ",2,2\nTotal,9,9\n,,\n"
    name = cli.write(body + "b" * (size - len(body) - len(end)) + end)
    assert cli.json("fit", name, "-x x -y y --span 1")["summary"]["rows"] == 43_001


def test_standard_input_reads_as_a_file(cli):
    content = (cli.folder / "engel.csv").read_bytes()
    expected = cli.rows("fit engel.csv")
    assert cli.rows("fit", input=content) == expected
    assert cli.rows("fit -", input=gzip.compress(content)) == expected


def test_several_files_are_matched_by_name(cli):
    more = cli.write("Y;X\n7,5;3000\n", "more.csv")
    assert cli.echo(CLEAN, more) == [*READ, ("3000", 7.5)]
    assert "odd.csv has no column" in cli.refusal("fit d.csv", cli.write("a,b\n1,2\n", "odd.csv"))
    assert "inf.csv, line 2" in cli.refusal("fit d.csv", cli.write("x,y\n1,inf\n", "inf.csv"))
    assert "absent.csv" in cli.refusal("fit d.csv absent.csv")
