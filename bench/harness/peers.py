"""Installs whichever rivals are missing."""

import importlib.metadata
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def install_peers() -> None:
    """Debian's through tools/setup.sh, and the extra `bench` into the running Python."""
    subprocess.run([ROOT / "tools/setup.sh", "bench"], check=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    missing = [
        requirement
        for requirement in project["optional-dependencies"]["bench"]
        if not _is_installed(re.split(r"[^\w.-]", requirement)[0])
    ]
    if missing:
        print("Installing the missing Python packages:", *missing)
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", *missing], check=True)


def _is_installed(name: str) -> bool:
    return any(True for _ in importlib.metadata.distributions(name=name))
