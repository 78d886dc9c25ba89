"""Holds the includes to the order of the folders in docs/architecture.md, and keeps the
command free of circles."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ROWS = re.findall(r"^\| (`src/.*?) \|", (ROOT / "docs/architecture.md").read_text(), flags=re.M)
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"src/(\w+)", row)}


def folders_included_by(folder):
    """Pairs of a file in the folder and the folder of a header that it includes."""
    return {
        (path.name, used)
        for path in (ROOT / folder).glob("**/*.[ch]")
        for used in re.findall(r'^#include "(?:\.\./|src/|core/)*(\w+)/', path.read_text(), re.M)
    }


def test_every_folder_is_listed():
    assert set(LEVELS) == {folder.name for folder in (ROOT / "src").iterdir()}


@pytest.mark.parametrize("name", LEVELS)
def test_a_folder_uses_only_those_above_it(name):
    allowed = {name} | {other for other in LEVELS if LEVELS[other] < LEVELS[name]}
    assert {pair for pair in folders_included_by(f"src/{name}") if pair[1] not in allowed} == set()


@pytest.mark.parametrize("front_end", ["cli", "python/glue", "r/src"])
def test_a_front_end_uses_only_the_public_header(front_end):
    assert {pair for pair in folders_included_by(front_end) if pair[1] in LEVELS} == set()


COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
EXPORTED_FUNCTION = re.compile(r"^(?!static)\w[^;(){}=]*?(\w+)\([^;{}]*\) \{", re.M)


def command_dependencies():
    """Pairs of a module (a source with its header) and one that it includes, or whose
    function it calls or points to."""
    cli = ROOT / "cli"
    sources = [
        (path.relative_to(cli).with_suffix(""), path.read_text())
        for path in cli.glob("**/*")
        if path.suffix in (".c", ".cpp", ".h")
    ]
    modules = {module for module, _ in sources}
    codes = [(module, COMMENT_OR_LITERAL.sub("", text)) for module, text in sources]
    homes = {name: module for module, code in codes for name in EXPORTED_FUNCTION.findall(code)}
    includes = {
        (module, Path(header))
        for module, text in sources
        for header in re.findall(r'^#include "(.*)\.h"', text, re.M)
        if Path(header) in modules
    }
    calls = {
        (module, homes[name])
        for module, code in codes
        for body in re.findall(r"[)=] \{\n.*?^\}", code, re.M | re.S)
        for name in re.findall(r"(?<![\w.>])\w+", body)
        if name in homes
    }
    assert includes
    assert calls
    return includes | calls


@pytest.mark.parametrize("unit_of", [str, lambda path: str(path.parent)], ids=["module", "folder"])
def test_the_command_has_no_circles(unit_of):
    graph = TopologicalSorter()
    for user, used in command_dependencies():
        if unit_of(user) != unit_of(used):
            graph.add(unit_of(user), unit_of(used))
    graph.prepare()  # raises CycleError, which names the circle
