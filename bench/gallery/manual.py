"""Draws each picture of docs/gallery.md by running the code that stands above it.

python -m bench.gallery.manual    # after `make everything`
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/gallery.md"
EXAMPLE = re.compile(r"^```(\w+)\n([^`]*)```\n\n!\[.*\]\((.*)\)", re.M)
WIDTH, MARGIN = 900, 16  # pixels
COLOURS = 128  # a palette makes the files about a third the size


def command_for(language: str, code: str, picture: str) -> list[str]:
    if language == "r":
        device = f'png("{picture}", width = 7, height = 4.6, units = "in", res = 200)'
        return ["Rscript", "-e", "library(nearfit)", "-e", device, "-e", code]
    if language == "python":
        save = f"import matplotlib.pyplot as plt; plt.savefig('{picture}', dpi=200)"
        return [sys.executable, "-c", code + save]
    return ["bash", "-e", "-c", code]  # the line itself names the picture


def shrink(source: Path, target: Path) -> None:
    image = Image.open(source).convert("RGB")
    image = ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), MARGIN, "white")
    image.thumbnail((WIDTH, image.height), Image.Resampling.BOX)
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1).save(target, optimize=True)


def main() -> None:
    environment = os.environ | {
        "PATH": f"{ROOT / 'build/release'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "R_LIBS": str(ROOT / "build/r-library"),
        "MPLBACKEND": "Agg",
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "examples").symlink_to(ROOT / "examples")
        for language, code, link in EXAMPLE.findall(PAGE.read_text()):
            target = PAGE.parent / link
            command = command_for(language, code, target.name)
            subprocess.run(
                command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True
            )
            shrink(folder / target.name, target)
            print(f"{link}: {target.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
