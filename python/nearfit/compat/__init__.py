"""Drop-in replacements for statsmodels' `lowess`, `STL` and `MSTL`, and scikit-misc's `loess`.

All give the exact fit. docs/coming-from.md lists where they differ from the originals.
`install` makes other libraries use them.
"""

from nearfit.compat._install import install, uninstall
from nearfit.compat._loess import loess
from nearfit.compat._lowess import lowess
from nearfit.compat._results import loess_confidence_intervals, loess_outputs, loess_prediction
from nearfit.compat._settings import loess_control, loess_inputs, loess_model
from nearfit.compat._stl import MSTL, STL

__all__ = [
    "MSTL",
    "STL",
    "install",
    "loess",
    "loess_confidence_intervals",
    "loess_control",
    "loess_inputs",
    "loess_model",
    "loess_outputs",
    "loess_prediction",
    "lowess",
    "uninstall",
]
