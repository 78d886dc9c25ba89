"""The types of the public arguments."""

import datetime
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

# Values, or with `data=` the names of columns.
Column: TypeAlias = ArrayLike | Sequence[Any]
Duration: TypeAlias = datetime.timedelta | np.timedelta64 | str
Targets: TypeAlias = ArrayLike | Sequence[Any] | datetime.date | Duration | Literal["data"]

Kernel: TypeAlias = Literal[
    "epanechnikov", "biweight", "triweight", "triangular", "tricube", "uniform", "gaussian"
]
Selector: TypeAlias = Literal["auto", "rot", "plugin", "cv", "gcv", "aicc"]
RdSelector: TypeAlias = Literal[
    "auto",
    "mserd",
    "msetwo",
    "msesum",
    "msecomb1",
    "msecomb2",
    "cerrd",
    "certwo",
    "cersum",
    "cercomb1",
    "cercomb2",
]
Window: TypeAlias = ArrayLike | Duration | Sequence[Duration] | Selector
Variance: TypeAlias = Literal["hc0", "hc1", "hc2", "hc3", "nn", "constant", "hac", "model"]
Bias: TypeAlias = Literal["auto", "corrected", "ignored", "bounded"]
Family: TypeAlias = Literal["gaussian", "binomial", "poisson"]
Measure: TypeAlias = Literal["difference", "ratio", "odds_ratio"]
Null: TypeAlias = Literal["flat", "linear", "increasing", "decreasing"]
Words: TypeAlias = str | Sequence[str]
