"""Runs every example in the README and the docs, and follows every link."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {
    "sh": "bash -e -o pipefail example.sh",
    "python": f"{sys.executable} example.python",
    "r": "Rscript example.r",
    "c": f"cc example.c -I{ROOT}/include {BUILD}/libnearfit.a -lm -pthread && ./a.out",
}


def examples():
    for page in PAGES:
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), flags=re.M | re.S)
        for language in sorted({name for name, _ in blocks} - {"text"}):
            code = "\n".join(code for name, code in blocks if name == language)
            yield pytest.param(language, code, id=f"{page.name}-{language}")


@pytest.mark.parametrize(("language", "code"), list(examples()))
def test_examples_run(language, code, tmp_path):
    assert language in RUNNERS, "fence what is not to be run as text"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docs/images").mkdir(parents=True)
    (tmp_path / f"example.{language}").write_text(code)
    environment = os.environ | {
        "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "R_LIBS": str(ROOT / "build/r-library"),
        "MPLBACKEND": "Agg",
    }
    done = subprocess.run(
        RUNNERS[language], shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), flags=re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
