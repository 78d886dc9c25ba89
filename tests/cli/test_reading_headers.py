"""Where the table starts: preambles, and headers that are numbers."""

import pytest

ROWS = [(1993.01, -37.24), (1993.04, -40.35), (1993.09, -40.17), (1993.15, -41.92)]
READ = [(str(x), y) for x, y in ROWS]
WORLD_BANK = (
    '\ufeff"Data Source","World Development Indicators",\n\n"Last Updated Date","2020-05-01",\n\n'
    '"Country Name","Country Code","2016","2017","2018",\n'
    '"Aruba","ABW","","1.5","2.5",\n"Korea, Rep.","KOR","","3.5","4.25",\n'
    '"Chad","TCD","","7","5",\n'
)


def body(separator):
    return "".join(f"{x}{separator}{y}\n" for x, y in ROWS)


def marked(mark, count):
    lines = [
        "Global Mean Sea Level Data",
        "",
        "1 altimeter type, 0 or 999",
        "version 5",
        "see Smith et al., 2017, 12, 3",
        "cycles 11 12",
    ]
    return "".join(f"{mark} {lines[i % len(lines)]}\n" for i in range(count))


@pytest.mark.parametrize("mark", ["HDR", "REM", "%", "//", "*"])
@pytest.mark.parametrize("count", [3, 30, 3000])
@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("header", [False, True])
def test_lines_that_start_alike_are_a_preamble(cli, mark, count, separator, header):
    names = f"year{separator}level\n" * header
    assert cli.echo(marked(mark, count) + names + body(separator)) == READ


def test_the_last_marked_line_may_hold_the_names(cli):
    assert cli.echo(marked("HDR", 5) + "HDR t level\n" + body(" "), "-x t -y level") == READ


def test_labels_that_start_alike_are_data(cli):
    towns = ["New York", "New York", "New Haven", "Boston", "Austin"]
    content = "".join(f"{town},{i},{i * i}\n" for i, town in enumerate(towns))
    assert cli.echo(content, "-x 2 -y 3") == [(str(i), i * i) for i in range(5)]


@pytest.mark.parametrize(
    "preamble",
    [
        "".join(f"setting{i}: {i}.5\n" for i in range(30)),
        "".join(f"note {i} of 300 on the survey\nmore on that\n" for i in range(150)),
        "".join(f"key{i},{i},unit\n" for i in range(12)),
        "latitude,longitude,elevation\n52.5,13.4,38\n\n",
    ],
    ids=["settings", "prose", "keys", "a small table"],
)
def test_other_preambles(cli, preamble):
    assert cli.echo(preamble + "year,level\n" + body(",")) == READ


def test_a_small_table_above_is_reported(cli):
    name = cli.write("a,b,c\n52.5,13.4,38\n\nyear,level\n" + body(","))
    assert "line 2 holds numbers, but was skipped" in cli.run("fit", name, "--span 1").stderr


def test_a_wider_header_of_names_and_years(cli):
    assert cli.echo(WORLD_BANK, "-x 2017 -y 2018") == [("1.5", 2.5), ("3.5", 4.25), ("7", 5)]
    rows = cli.rows("fit d.csv -x 2017 -y 2018 --span 1 --append")
    assert [row["Country Name"] for row in rows] == ["Aruba", "Korea, Rep.", "Chad"]


@pytest.mark.parametrize(
    ("header", "corner", "words"),
    [
        ("2019,2020", "", ""),
        ("2020,2019", "", ""),
        ("2019,2020*", "", ""),
        ("Title\n\n2019,2020", "", ""),
        ("2020-01-31,2020-02-29", "", ""),
        ("5%,95%", "", ""),
        ("a,b\n(1),(2)", "", ""),
        ("a,b\n(000),($000)", "", ""),
        ("0,1", "", "-x 0 -y 2"),
        (",0,1", "7,", ""),
        ("country,2019,2020", "Chad,", "-x 2 -y 3"),
        ("country,1990,2005", "Chad,", "-x 1990 -y 2005"),
    ],
)
def test_a_header_of_numbers(cli, header, corner, words):
    rows = "".join(corner + line for line in body(",").splitlines(keepends=True))
    assert cli.echo(f"{header}\n{rows}", words) == READ


@pytest.mark.parametrize(
    "content",
    [
        "0,1\n10.0,110.0\n11.0,111.0\n12.0,112.0\n",
        "0,1\n1.0,5.0\n2.0,7.0\n3.0,4.0\n",
        "0,1\n10,110\n11,111\n13,115\n",
        "0\t1\t2\n0.5\t0.25\t7\n0.75\t0.5\t9\n0.1\t0.2\t3\n",
        "1990,2005\n3.5,4\n7.25,8\n9,1\n",
        "400,410,420\n0.5,0.25,7\n0.75,0.5,9\n0.1,0.2,3\n",
    ],
)
def test_a_row_that_may_be_either_is_a_question(cli, content):
    message = cli.refusal("fit", input=content.encode())
    assert "line 1" in message
    assert "--header yes or --header no" in message
    assert len(cli.echo(content, "--header yes")) == 3
    assert len(cli.echo(content, "--header no")) == 4


def test_the_question_allows_for_titles(cli):
    content = "Title\n\n0,1\n" + body(",")
    assert "--skip 2 --header yes" in cli.refusal("fit", cli.write(content))
    assert cli.echo(content, "--skip 2 --header yes") == READ


@pytest.mark.parametrize(
    "content",
    [
        "0,1\n1,2.7\n2,7.4\n",
        "0.0,1.0\n10.0,110.0\n11.0,111.0\n",
        "1990,2050\n1993,2300\n1994,1700\n",
        "x,y\n0,1\n10.0,110.0\n11.0,111.0\n",
        "# x y\n0 1\n10 110\n11 111\n",
        "x,y\n(1.5),(2)\n3,4\n5,6\n",
    ],
)
def test_a_first_row_like_the_rest_is_data(cli, content):
    assert len(cli.echo(content)) == 3
