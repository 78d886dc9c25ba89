"""Puts the adapters where other libraries look for the originals."""

import importlib.util
import sys
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from nearfit.compat._lowess import lowess

LOESS_HOME = "skmisc.loess"

_undo: list[ExitStack] = []  # empty unless installed


def install() -> AbstractContextManager[Any]:
    """Makes seaborn, plotly, plotnine and scanpy smooth with nearfit, until `uninstall()`.

    They look up statsmodels' `lowess` or scikit-misc's `loess` at each call, and now find the
    adapters. So does any other code that looks later. It does not matter which is imported first.
    In `with install():`, the change lasts for the block.
    """
    block = ExitStack()
    if _undo:
        return block
    undo = ExitStack()
    if importlib.util.find_spec("statsmodels"):
        from statsmodels.nonparametric.smoothers_lowess import lowess as original

        _replace_lowess(original, lowess)
        undo.callback(_replace_lowess, lowess, original)
    if LOESS_HOME in sys.modules:
        undo.callback(sys.modules.__setitem__, LOESS_HOME, sys.modules[LOESS_HOME])
    undo.callback(sys.modules.pop, LOESS_HOME, None)
    sys.modules[LOESS_HOME] = sys.modules["nearfit.compat"]
    _undo.append(undo)
    block.callback(uninstall)
    return block


def uninstall() -> None:
    """Puts the originals back. It does nothing unless `install()` is in force."""
    if _undo:
        _undo.pop().close()


def _replace_lowess(old: Any, new: Any) -> None:
    """Several of statsmodels' modules hold it, and more do as they are imported."""
    for name, module in list(sys.modules.items()):
        if name.startswith("statsmodels.") and getattr(module, "__dict__", {}).get("lowess") is old:
            vars(module)["lowess"] = new
