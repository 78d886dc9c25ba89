"""Each way to install gives a working package outside the checkout, with NumPy alone.

These need a package index and take minutes, so they run only with `pytest -m install`.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).resolve().parents[2]

FIRST_USE = """
import importlib.metadata, pathlib, sys
import nearfit, nearfit.compat, nearfit.theory

folder = pathlib.Path(nearfit.__file__).parent
assert folder.is_relative_to(sys.prefix) and (folder / "py.typed").exists()
assert nearfit.__version__ == importlib.metadata.version("nearfit")
assert {each.name for each in importlib.metadata.distributions()} == {"nearfit", "numpy"}
fit = nearfit.fit(range(100), [3 * x - 7 for x in range(100)], span=0.3)
assert abs(fit([10.5])[0] - 24.5) < 1e-9
"""


def run(*words, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(words, cwd=cwd, env=environment, check=True)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return folder


def check_install(folder, *requirements):
    python = folder / "env/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    run(sys.executable, "-m", "pip", "--python", python, "install", *requirements, cwd=folder)
    run(python, "-c", FIRST_USE, cwd=folder)


def test_from_the_checkout(tmp_path):
    check_install(tmp_path, ROOT)


def test_from_a_wheel_on_the_oldest_numpy(tmp_path, dist):
    (wheel,) = dist.glob("*-abi3-*.whl")
    check_install(tmp_path, wheel, "numpy==1.26.*" if sys.version_info < (3, 13) else "numpy")


def test_from_an_sdist(tmp_path, dist):
    check_install(tmp_path, *dist.glob("*.tar.gz"))


def test_from_a_git_url(tmp_path):
    check_install(tmp_path, f"git+{ROOT.as_uri()}")
