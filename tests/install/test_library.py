"""Installs the built library and command as a user would, and runs the manual's C example."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
EXAMPLE = re.search(r"```c\n(.*?)```", (ROOT / "docs/c.md").read_text(), flags=re.S)[1]
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(example C)
find_package(nearfit 0.2 REQUIRED)
add_executable(example example.c)
target_link_libraries(example nearfit::{target} m)
"""


def run(command, folder, **variables):
    environment = os.environ | variables
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run(f"cmake --install {BUILD} --prefix {folder}", folder)
    return folder


def assert_follows_a_sine(output):
    estimates = [float(line.split()[1]) for line in output.splitlines()]
    assert estimates == pytest.approx([0, 0.95, 0.6, -0.56, -0.96], abs=0.1)


def test_pkg_config_finds_it(prefix, tmp_path):
    (tmp_path / "example.c").write_text(EXAMPLE)
    found = next(prefix.rglob("nearfit.pc")).parent
    command = "cc example.c $(pkg-config --cflags --libs nearfit) -lm && ./a.out"
    output = run(command, tmp_path, PKG_CONFIG_PATH=str(found), LD_LIBRARY_PATH=str(found.parent))
    assert_follows_a_sine(output)


@pytest.mark.parametrize("target", ["nearfit", "nearfit_static"])
def test_cmake_finds_it(prefix, tmp_path, target):
    (tmp_path / "example.c").write_text(EXAMPLE)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT.format(target=target))
    run(f"cmake -G Ninja -B build -DCMAKE_PREFIX_PATH={prefix} && cmake --build build", tmp_path)
    assert_follows_a_sine(run("build/example", tmp_path))


def test_only_the_header_is_exported(prefix):
    library = next(prefix.rglob("libnearfit.so"))
    exported = set(run(f"nm -D --defined-only --format=just-symbols {library}", prefix).split())
    header = (ROOT / "include/nearfit.h").read_text()
    assert exported == set(re.findall(r"^NF_API [^(]*?(\w+)\(", header, flags=re.M))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's dpkg-dev")
def test_the_debian_package_runs(tmp_path):
    run(f"cpack --config {BUILD}/CPackConfig.cmake -B . && dpkg-deb -x *.deb root", tmp_path)
    depends = run("dpkg-deb -f *.deb Depends", tmp_path)
    assert "libcairo2" in depends
    assert "libreadstat" in depends
    table = run(f"root/usr/bin/nearfit fit {ROOT}/examples/engel.csv --grid 3", tmp_path)
    assert table.startswith("income,estimate,se,lower,upper")
