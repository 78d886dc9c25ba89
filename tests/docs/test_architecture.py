"""Holds the includes to the order of the folders in docs/architecture.md."""

import re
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
