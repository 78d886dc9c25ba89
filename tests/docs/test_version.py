"""Each file that states the version has the header's."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def first(pattern, file):
    return re.search(pattern, (ROOT / file).read_text(), flags=re.M)[1]


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        ("r/DESCRIPTION", r"^Version: (.*)"),
        ("CITATION.cff", r"^version: (.*)"),
        ("CHANGELOG.md", r"^## (\d.*)"),
    ],
)
def test_the_version_is_the_headers(file, pattern):
    assert first(pattern, file) == first(r'define NF_VERSION "(.*)"', "include/nearfit.h")
