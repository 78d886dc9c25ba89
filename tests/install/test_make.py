"""Plain `make` in a copy of the checkout, on a system that lacks some packages."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ["cli", "cmake", "include", "src", "tools"]
FILES = ["CMakeLists.txt", "CMakePresets.json", "Makefile"]

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-query"), reason="needs Debian")


@pytest.fixture
def make_without(tmp_path):
    """Runs make where pkg-config and dpkg know no package whose name has one of these words."""
    for name in SOURCES:
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in FILES:
        shutil.copy(ROOT / name, tmp_path)
    programs = tmp_path / "bin"
    programs.mkdir()

    def add_program(name, script):
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)

    def make(*words, target):
        patterns = "|".join(f"*{word}*" for word in words)
        for name in "pkg-config", "dpkg-query":
            real = shutil.which(name)
            add_program(name, f'case "$*" in {patterns}) exit 1 ;; esac; exec {real} "$@"')
        for name in "apt-get", "sudo":
            add_program(name, f"touch {tmp_path}/called; exit 1")
        variables = {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "DESTDIR": str(tmp_path / "root"),
            "CMAKE_BUILD_TYPE": "Unoptimized",  # which compiles fastest
        }
        done = subprocess.run(
            ["make", target],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert not (tmp_path / "called").exists(), "it tried to install a package"
        return done

    return make


@pytest.mark.parametrize("target", ["all", "install"])
def test_a_missing_package_is_named_and_not_installed(make_without, target):
    done = make_without("jansson", target=target)
    assert done.returncode != 0
    assert "sudo apt-get install libjansson-dev\n" in done.stderr


@pytest.mark.install
def test_without_cairo_the_command_lacks_only_its_plots(make_without, tmp_path):
    done = make_without("cairo", "pango", "cmocka", target="install")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "libpango1.0-dev" in done.stderr
    fit = [tmp_path / "root/usr/local/bin/nearfit", "fit", ROOT / "examples/engel.csv"]
    assert subprocess.check_output(fit, text=True).startswith("income,estimate,se,lower,upper")

    refused = subprocess.run([*fit, "--plot", tmp_path / "a.png"], capture_output=True, text=True)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "built without them; install them (libpango1.0-dev" in refused.stderr
    assert not (tmp_path / "a.png").exists()
