"""Formats, files that are written whole or not at all, and the terminal."""

import os
import pty
import resource
import select
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest

LABELS = ["=1+1", "@SUM(A1)", "-2+3", "-2.5", 'a "b", c', "two\nlines", "<b>&", "\x1b[2J", "日本"]
EXAMPLES = {"co2.csv", "engel.csv"}


def labelled(cli):
    quoted = ['"' + label.replace('"', '""') + '"' for label in LABELS]
    rows = "".join(f"{x},{x * x},{label}\n" for label in quoted for x in range(5))
    return f"fit {cli.write('=x,y,g' + chr(10) + rows)} --by g --span 1 --grid 2 --intervals none"


def test_csv_and_json_hold_the_same_doubles(cli):
    words = "fit engel.csv --bandwidth 100"
    rows, objects = cli.rows(words), cli.json(words)["fit"]
    assert any(row["status"] == "empty" and row["estimate"] == "" for row in rows)
    for row, entry in zip(rows, objects, strict=True):
        assert row.pop("status") == entry.pop("status")
        assert {name: float(cell) if cell else None for name, cell in row.items()} == entry


def test_numbers_keep_every_digit(cli):
    cells = ["0.1", "100000", "1e-300", "0.30000000000000004", "-1.7976931348623157e+100"]
    assert [x for x, _ in cli.echo("".join(f"{cell},1\n" for cell in cells))] == cells


def test_flags_are_joined(cli):
    rows = cli.rows("fit engel.csv --bandwidth 100 --at=-1000,900")
    assert [row["status"] for row in rows] == ["empty+extrapolated", "ok"]


def test_text_stays_text_in_csv(cli):
    rows = cli.rows(labelled(cli))
    assert [row["g"] for row in rows[::2]] == [f"'{label}" for label in LABELS[:3]] + LABELS[3:]
    assert "'=x" in rows[0]


def test_text_stays_text_elsewhere(cli):
    assert [row["g"] for row in cli.json(labelled(cli))["fit"][::2]] == LABELS
    shown = cli.run(labelled(cli), "--format table --plot p.svg")
    assert "\x1b" not in shown.stdout.decode() + shown.stderr
    assert len(shown.stdout.splitlines()) == 1 + 2 * len(LABELS)
    assert ElementTree.parse(cli.folder / "p.svg").getroot().tag.endswith("svg")


def test_no_two_columns_share_a_name(cli):
    name = cli.write("count,estimate\n1,1\n2,4\n3,9\n")
    row = cli.rows("fit", name, "--span 1")[0]
    assert row["count_input"] == "1"
    row = cli.rows("fit", name, "--span 1 --append")[2]
    assert (row["estimate"], "estimate_fit" in row) == ("9", True)


def test_a_table_tells_close_values_apart(cli):
    name = cli.write("".join(f"{1.7e9 + i / 4},{i * 1e-9}\n" for i in range(9)))
    lines = cli.run("fit", name, "--span 1 --at data --format table").stdout.decode().splitlines()
    assert [float(line.split()[0]) for line in lines[1:]] == [1.7e9 + i / 4 for i in range(9)]
    assert float(lines[-1].split()[1]) == pytest.approx(8e-9)


def test_a_file_gets_what_standard_output_would(cli):
    (cli.folder / "real.csv").write_text("old")
    (cli.folder / "real.csv").chmod(0o640)
    (cli.folder / "link.csv").symlink_to("real.csv")
    assert not cli.run("fit engel.csv -o link.csv").stdout
    assert (cli.folder / "real.csv").read_bytes() == cli.run("fit engel.csv").stdout
    assert (cli.folder / "real.csv").stat().st_mode & 0o777 == 0o640
    cli.run("fit engel.csv -o out.json")
    assert (cli.folder / "out.json").read_text().startswith("{")


@pytest.mark.parametrize("name", ["o.xlsx", "o.XLS", "o.parquet", "o.dta", "o.csv.gz", "o.png"])
def test_a_name_that_promises_another_format_is_refused(cli, name):
    assert "-o" in cli.refusal("fit engel.csv -o", name, status=2)
    assert set(os.listdir(cli.folder)) == EXAMPLES


def test_a_tsv_file_has_tabs(cli):
    cli.run("fit engel.csv -o out.tsv")
    expected = cli.run("fit engel.csv").stdout.replace(b",", b"\t")
    assert (cli.folder / "out.tsv").read_bytes() == expected


def test_a_plot_without_fonts_is_refused(cli):
    fonts = cli.folder / cli.write("<fontconfig></fontconfig>", "fonts.conf")
    message = cli.refusal("fit engel.csv --plot p.png", env={"FONTCONFIG_FILE": str(fonts)})
    assert message.startswith("nearfit: --plot needs a font")
    assert not (cli.folder / "p.png").exists()


def test_letters_that_no_font_has_are_reported(cli):
    name = cli.write("x,y\U0010fffd\n1,2\n2,3\n3,5\n")
    assert "no installed font" in cli.run("fit", name, "--span 1 --plot p.svg").stderr
    assert "font" not in cli.run("fit engel.csv --plot p.svg").stderr


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


@pytest.mark.parametrize(
    ("words", "how"),
    [
        ("fit absent.csv -o out.csv --plot p.png", {}),
        ("fit engel.csv -o out.csv", {"preexec_fn": limit_file_size}),
        ("fit engel.csv --grid 2 -o out.csv --plot p.png", {"preexec_fn": limit_file_size}),
        ("fit engel.csv -o out.csv --plot absent/p.png", {}),
    ],
)
def test_a_failure_leaves_old_files_alone(cli, words, how):
    cli.write("old", "out.csv")
    cli.refusal(words, **how)
    assert (cli.folder / "out.csv").read_text() == "old"
    assert set(os.listdir(cli.folder)) == EXAMPLES | {"out.csv"}


def test_the_input_is_not_overwritten(cli):
    assert "overwrite" in cli.refusal("fit engel.csv -o ./engel.csv", status=2)


@pytest.mark.parametrize("words", ["fit engel.csv", "--help"])
def test_a_full_disk_is_an_error(cli, words):
    with open("/dev/full", "wb") as full:
        assert "No space" in cli.refusal(words, stdout=full)


def test_a_closed_pipe_is_quiet(cli):
    reading, writing = os.pipe()
    os.close(reading)
    assert cli.run("fit engel.csv --plot p.png", stdout=writing).stderr == ""
    os.close(writing)
    assert (cli.folder / "p.png").exists()


def test_a_terminal_gets_a_table(cli):
    ours, theirs = pty.openpty()
    cli.run("fit engel.csv --grid 3", stdout=theirs)
    assert os.read(ours, 4096).split()[:2] == [b"income", b"estimate"]


def allow_interrupts():
    """A test run in the background has them ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_long_work_shows_progress_and_can_be_interrupted(cli):
    ours, theirs = pty.openpty()
    argv = cli.argv(["fit -o out.csv"])
    how = {"stdin": subprocess.PIPE, "stderr": theirs, "preexec_fn": allow_interrupts}
    with subprocess.Popen(argv, cwd=cli.folder, **how) as process:
        deadline = time.monotonic() + 30
        while not select.select([ours], [], [], 0.1)[0] and time.monotonic() < deadline:
            process.stdin.write(b"1.5,2.5\n" * 40_000)
            process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
    assert b"reading" in os.read(ours, 4096)
    assert set(os.listdir(cli.folder)) == EXAMPLES


def test_a_table_lines_up_in_any_script(cli):
    """Each label takes four columns. A joiner stays, and what could act on a terminal does not."""
    shown = {"abcd": "abcd", "東京": "東京", "cafe\u0301": "cafe\u0301", "ab\u200ccd": "ab\u200ccd"}
    shown |= {"a\x1b[m": "a?[m", "a\x9bm": "a??m", "a\u2028": "a???"}
    rows = "".join(f"{x},1,{label}\n" for label in shown for x in range(3))
    words = "--by g --at 1 --bandwidth 5 --intervals none --format table"
    lines = cli.run("fit", cli.write("x,y,g\n" + rows), words).stdout.decode().splitlines()
    rest = lines[1].removeprefix("abcd")
    assert lines[1:] == [label + rest for label in shown.values()]
