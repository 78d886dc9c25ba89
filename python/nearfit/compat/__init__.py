"""Drop-in replacements for statsmodels' `lowess` and scikit-misc's `loess`.

Both always give the exact fit. docs/coming-from.md lists where they differ from the originals.
"""

from nearfit.compat._loess import loess
from nearfit.compat._lowess import lowess
from nearfit.compat._results import loess_confidence_intervals, loess_outputs, loess_prediction
from nearfit.compat._settings import loess_control, loess_inputs, loess_model

__all__ = [
    "loess",
    "loess_confidence_intervals",
    "loess_control",
    "loess_inputs",
    "loess_model",
    "loess_outputs",
    "loess_prediction",
    "lowess",
]
