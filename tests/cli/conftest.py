"""Runs the built command, which NEARFIT names, in a scratch folder."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    def __init__(self, folder):
        self.path = str(Path(os.environ.get("NEARFIT", ROOT / "build/release/nearfit")).resolve())
        self.folder = folder
        self.root = ROOT

    def write(self, content, name="d.csv"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def r(self, code, *arguments):
        return subprocess.check_output(
            ["Rscript", "-e", code, *arguments], cwd=self.folder, text=True
        )

    def argv(self, words):
        """A string is split at spaces, and a list is taken as it is."""
        parts = [word.split() if isinstance(word, str) else word for word in words]
        return [self.path, *(part for some in parts for part in some)]

    def run(self, *words, status=0, **how):
        how = {"stdout": subprocess.PIPE} | how
        if "input" not in how:
            how.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            self.argv(words), cwd=self.folder, stderr=subprocess.PIPE, timeout=60, **how
        )
        done.stderr = done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def rows(self, *words, **how):
        text = self.run(*words, **how).stdout.decode()
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def column(self, name, *words, **how):
        return [float(row[name] or "nan") for row in self.rows(*words, **how)]

    def json(self, *words, **how):
        return json.loads(self.run(*words, "--format json", **how).stdout)

    def refusal(self, *words, status=1, **how):
        done = self.run(*words, status=status, **how)
        assert not done.stdout
        return done.stderr

    def echo(self, content, *words):
        """The x and y that the command reads from a file with no ties in x."""
        fit = "--at data --neighbors 1 --degree 0 --intervals none"
        rows = self.rows("fit", self.write(content), fit, *words)
        return [(next(iter(row.values())), float(row["estimate"] or "nan")) for row in rows]


@pytest.fixture
def cli(tmp_path):
    for name in ("engel.csv", "co2.csv"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    return Command(tmp_path)
