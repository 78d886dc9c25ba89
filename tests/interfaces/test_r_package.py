"""The R package keeps up with the core."""

import os
import re
import subprocess
from pathlib import Path

import nearfit

ROOT = Path(__file__).resolve().parents[2]


def output_of(*words, cwd=ROOT):
    environment = os.environ | {"R_LIBS": str(ROOT / "build/r-library"), "MAKEFLAGS": ""}
    return subprocess.check_output(words, cwd=cwd, env=environment, text=True).split()


def test_it_builds_from_every_file_of_the_core():
    rule = "list: ; @echo $(SOURCES) $(HEADERS)"
    listed = output_of("make", "-s", "-f", "Makevars", "--eval", rule, "list", cwd=ROOT / "r/src")
    reached = {(ROOT / "r/src" / name).resolve() for name in listed}
    core = {path for folder in ("src", "include") for path in (ROOT / folder).rglob("*.*")}
    assert core - reached == set()


def test_it_has_the_version_of_the_core():
    assert f"\nVersion: {nearfit.__version__}\n" in (ROOT / "r/DESCRIPTION").read_text()


def test_its_help_names_every_option():
    code = "for (f in nearfit:::FUNCTIONS) writeLines(nearfit::nearfit_options(f)$option)"
    pages = "".join(page.read_text() for page in (ROOT / "r/man").glob("*.Rd"))
    named = set(re.findall(r"\\(?:code|item)\{(\w+)\}", pages))
    assert set(output_of("Rscript", "-e", code)) - named == set()
