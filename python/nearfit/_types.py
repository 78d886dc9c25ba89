"""The types of the public arguments."""

import datetime
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]

# Values, or with `data=` the names of columns.
Column: TypeAlias = ArrayLike | Sequence[Any]
Duration: TypeAlias = datetime.timedelta | np.timedelta64
Targets: TypeAlias = ArrayLike | Sequence[Any] | datetime.date | Duration | Literal["data"]

Kernel: TypeAlias = Literal[
    "epanechnikov", "biweight", "triweight", "triangular", "tricube", "uniform", "gaussian"
]
Selector: TypeAlias = Literal["auto", "rot", "plugin", "cv", "gcv", "aicc"]
Window: TypeAlias = ArrayLike | Duration | Sequence[Duration] | Selector
Variance: TypeAlias = Literal["hc0", "hc1", "hc2", "hc3", "nn", "constant", "hac"]
Family: TypeAlias = Literal["gaussian", "binomial", "poisson"]
Words: TypeAlias = str | Sequence[str]
