"""Exact local polynomial regression (LOESS, kernel smoothing) in linear time."""

import importlib
from types import ModuleType

from nearfit._accumulator import Accumulator
from nearfit._bandwidth import Bandwidth, bandwidth
from nearfit._call import NearfitWarning
from nearfit._contrast import Contrast, contrast
from nearfit._core import DataError, OptionError, version
from nearfit._decompose import Decomposition, decompose
from nearfit._density import Density, density
from nearfit._fit import Curve, Fit, fit
from nearfit._rd import Discontinuity, rd
from nearfit._result import Result, Status
from nearfit._shape import Shape, shape
from nearfit._smooth import smooth
from nearfit._weights import Weights, prediction_weights

__version__ = version

__all__ = [
    "Accumulator",
    "Bandwidth",
    "Contrast",
    "Curve",
    "DataError",
    "Decomposition",
    "Density",
    "Discontinuity",
    "Fit",
    "NearfitWarning",
    "OptionError",
    "Result",
    "Shape",
    "Status",
    "Weights",
    "bandwidth",
    "contrast",
    "decompose",
    "density",
    "fit",
    "prediction_weights",
    "rd",
    "shape",
    "smooth",
]


def __getattr__(name: str) -> ModuleType:
    """Submodules load on first use, because some need optional packages."""
    if name in ("compat", "dask", "plotnine", "seaborn", "sklearn", "theory"):
        return importlib.import_module(f"nearfit.{name}")
    raise AttributeError(f"module 'nearfit' has no attribute {name!r}")
