"""The help, the man page and the completion against the library's own lists."""

import re
import subprocess

import pytest

from nearfit import _core

COMMANDS = {
    "fit": "fit",
    "contrast": "contrast",
    "shape": "shape",
    "density": "density",
    "bandwidth": "bandwidth",
    "weights": "prediction_weights",
    "rd": "rd",
    "decompose": "decompose",
    "kernel": "kernel_constants",
    "simulate": "simulate",
}
OWN_OPTIONS = {
    *("--append", "--per", "--stream", "--output", "--format", "--table", "--plot", "--quiet"),
    *("--separator", "--decimal", "--date-format", "--encoding", "--skip", "--header"),
    *("--comments", "--missing", "--help"),
}
COLUMNS = {f"--{name}" for name in _core.columns if len(name) > 1}


def words_of_options(*commands):
    words = {}
    for name, takers, accepted, _ in _core.options:
        if any(COMMANDS[command] in takers for command in commands):
            words.setdefault("--" + name.replace("_", "-"), set()).update(accepted)
    return words


def completions(cli, *words):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _nearfit; echo "${COMPREPLY[@]}" """
    argv = ["bash", "-c", script, "bash", cli.root / "cli/nearfit.bash", cli.path, *words]
    offered = subprocess.run(argv, cwd=cli.folder, capture_output=True, text=True, check=True)
    return set(offered.stdout.split())


def man_page(cli):
    return re.sub(r"\\f.", "", (cli.root / "cli/nearfit.1").read_text()).replace("\\-", "-")


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_fits_a_terminal(cli, command):
    text = cli.run(command, "--help").stdout.decode()
    assert f"  nearfit {command} " in text
    assert max(map(len, text.splitlines())) <= 120


def test_the_man_page_lists_every_option_and_no_other(cli):
    expected = words_of_options(*COMMANDS).keys() | COLUMNS | OWN_OPTIONS | {"--version"}
    assert options_in(man_page(cli)) == expected


def test_the_man_page_gives_each_option_its_words(cli):
    entries = re.split(r"^\.(?:TP|SS|SH).*\n", man_page(cli), flags=re.M)
    for option, words in words_of_options(*COMMANDS).items():
        text = " ".join(each for each in entries if option in options_in(each.partition("\n")[0]))
        assert words - {"true", "false"} <= set(re.findall(r"\w+", text)), option


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_the_options_and_their_words(cli, command):
    expected = words_of_options(command)
    assert completions(cli, command, "--") - OWN_OPTIONS - COLUMNS == expected.keys()
    for option, words in expected.items():
        assert completions(cli, command, option, "") == words, option


def test_completion_offers_every_column_and_own_option(cli):
    assert completions(cli, "fit", "--") | completions(cli, "rd", "--") >= COLUMNS | OWN_OPTIONS


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ba", ["bandwidth"]),
        ("fit --ker", ["--kernel"]),
        ("fit --kernel tri", ["triangular", "tricube", "triweight"]),
        ("fit --format = j", ["json"]),
        ("fit engel.csv -y f", ["foodexp"]),
    ],
)
def test_completion(cli, line, expected):
    assert completions(cli, *line.split()) == set(expected)
