"""The R package keeps up with the core."""

import os
import re
import subprocess
from pathlib import Path

import nearfit
from nearfit import _core

ROOT = Path(__file__).resolve().parents[2]


def output_of(*words, cwd=ROOT):
    environment = os.environ | {"R_LIBS": str(ROOT / "build/r-library"), "MAKEFLAGS": ""}
    return subprocess.check_output(words, cwd=cwd, env=environment, text=True).split()


def test_it_builds_from_every_file_of_the_core():
    rule = "list: ; @echo $(SOURCES) $(HEADERS)"
    listed = output_of("make", "-s", "-f", "Makevars", "--eval", rule, "list", cwd=ROOT / "r/src")
    reached = {(ROOT / way / name).resolve() for name in listed for way in ("r/src", "r/src/core")}
    core = {path for folder in ("src", "include") for path in (ROOT / folder).rglob("*.*")}
    assert core - reached == set()


def test_it_has_the_version_of_the_core():
    assert f"\nVersion: {nearfit.__version__}\n" in (ROOT / "r/DESCRIPTION").read_text()


def from_r(code):
    return set(output_of("Rscript", "-e", f"library(nearfit); writeLines({code})"))


def help_page(pattern):
    return "".join(page.read_text() for page in (ROOT / "r/man").glob(f"{pattern}.Rd"))


def names_in(page):
    return set(re.findall(r"\\(?:code|item)\{(\w+)\}", page))


def test_a_function_lists_the_options_of_its_computation():
    for ours, its in {"nearfit": "fit", "nearfit_rd": "rd", "nearfit_simulate": "simulate"}.items():
        expected = {name for name, uses, _, _ in _core.options if its in uses}
        assert from_r(f"nearfit_options('{ours}')$option") == expected


def test_its_help_names_every_option():
    tables = "lapply(nearfit:::function_names(), nearfit_options)"
    listed = from_r(f"do.call(rbind, {tables})$option")
    assert listed - names_in(help_page("*")) == set()


def test_its_page_of_options_lists_just_those_of_a_fit_with_their_words():
    page = help_page("nearfit_options")
    items = set(re.findall(r"\\item\{\\code\{(\w+)\}\}", page))
    assert items - {"per"} == from_r("nearfit_options()$option")
    words = {word.rstrip(",") for word in from_r("nearfit_options()$words")}
    quoted = set(re.findall(r'\\code\{"?(\w+)"?\}', page))
    assert words - quoted <= {"hc1", "hc2", "true", "false"}  # a range, and R's own values


def test_its_help_names_every_column():
    usage = re.findall(r"\\usage\{(.*?)\n\}", help_page("nearfit") + help_page("nearfit_rd"), re.S)
    named = set(re.findall(r"\w+", " ".join(usage))) | names_in(help_page("nearfit_[rx]?"))
    assert set(_core.columns) - named == set()
