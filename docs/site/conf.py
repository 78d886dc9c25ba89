"""The site that `make docs` builds: the repository's Markdown pages, and Python's docstrings.

The sources are read where they lie, so a link works alike here and in a checkout. The
navigation is the README's table of pages, and a page that it lacks fails the build.
"""

import importlib
import inspect
import re
import shutil
import sys
from pathlib import Path

from sphinx.application import Sphinx

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "python"))

import nearfit  # noqa: E402

project = "nearfit"
release = nearfit.__version__
copyright = "The nearfit authors"

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "docs/*.md",
    "docs/site/*.rst",
    "bench/README.md",
    "examples/README.md",
]
myst_heading_anchors = 4
smartquotes = False  # they would turn an option's -- into a dash
highlight_language = "text"

default_role = "code"  # docstrings put code in single backticks
autodoc_default_options = {"members": True, "undoc-members": True, "show-inheritance": True}
autodoc_member_order = "groupwise"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"nearfit {release}"
html_copy_source = False

ROW_OF_PAGES = re.compile(r"^\| ([^|]+) \| (\[.*\.md\).*) \|$", re.M)
ONLY_ON_THE_SITE = {"Reference": ["docs/site/python"]}
UNLISTED = {"bench/README", "examples/README"}


def toctree(caption: str, links: str) -> str:
    pages = re.findall(r"\(([^)]+)\.md\)", links) + ONLY_ON_THE_SITE.get(caption, [])
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```", ""])


def public_modules() -> list[str]:
    paths = [*ROOT.glob("python/nearfit/[a-z]*.py"), *ROOT.glob("python/nearfit/[a-z]*/")]
    return ["nearfit", *sorted(f"nearfit.{path.stem}" for path in paths)]


def reference_of(name: str) -> str:
    """A module's section: `fit`, the other functions, then the classes."""
    module = importlib.import_module(name)
    public = getattr(module, "__all__", None) or [
        key
        for key, value in vars(module).items()
        if getattr(value, "__module__", None) == name and not key.startswith("_")
    ]
    lines = [f"\n{name}\n{'-' * len(name)}\n\n.. automodule:: {name}\n   :no-members:\n"]
    for key in sorted(public, key=lambda key: (key[0].isupper(), key != "fit", key)):
        thing = getattr(module, key)
        if inspect.isclass(thing):
            lines.append(f".. autoclass:: {key}\n")
        elif inspect.isroutine(thing):
            lines.append(f".. autofunction:: {key}\n")
    return "\n".join(lines)


def complete(app: Sphinx, name: str, source: list[str]) -> None:
    """Adds to a page what only the site needs."""
    if name == root_doc:
        source[0] += "".join(toctree(*row) for row in ROW_OF_PAGES.findall(source[0]))
    elif name in UNLISTED:
        source[0] = "---\norphan: true\n---\n" + source[0]
    elif name == "docs/site/python":
        source[0] += "".join(map(reference_of, public_modules()))


def end_sections(
    app: Sphinx, kind: str, name: str, thing: object, options: object, lines: list[str]
) -> None:
    """A paragraph after the parameters would be read as one more. Two blank lines end a section."""
    lines[:] = re.sub(r"(\n    .*\n\n)(?=\S)", r"\1\n", "\n".join(lines)).split("\n")


def is_foreign(app: Sphinx, kind: str, name: str, *rest: object) -> bool | None:
    """scikit-learn adds methods whose docstrings link into its own manual."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def add_front_page(app: Sphinx, error: Exception | None) -> None:
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", complete)
    app.connect("autodoc-process-docstring", end_sections, priority=0)
    app.connect("autodoc-skip-member", is_foreign)
    app.connect("build-finished", add_front_page)
