"""The results of a loess fit. Each is computed when it is first read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit import _core
from nearfit._call import Answer
from nearfit._core import DataError, OptionError
from nearfit.compat._settings import loess_inputs
from nearfit.compat._ticks import as_ticks

Values = NDArray[np.float64]

USUAL_LEVEL = 0.95


class loess_outputs:
    """The fit at the rows, and its statistics. L is the smoother's matrix."""

    def __init__(self, inputs: loess_inputs, family: str, options: dict[str, Any]) -> None:
        self.n, self.p, self.family = inputs.n, inputs.p, family
        self._inputs, self._options = inputs, options

    def _call(self, **more: Any) -> Answer:
        columns = {"x": self._inputs.x, "y": self._inputs.y, "weights": self._inputs.weights}
        return _core.call("loess", columns, self._options | more)

    @cached_property
    def _summary(self) -> Answer:
        return self._call(grid=1, extras="residuals")

    def _fact(self, name: str) -> float:
        return float(self._summary[1][name])

    @cached_property
    def fitted_values(self) -> Values:
        """In the order of the input."""
        return self._call(at="data")[0]["fit"]["estimate"]

    @property
    def fitted_residuals(self) -> Values:
        """y less the fitted values."""
        return self._inputs.y - self.fitted_values

    @property
    def diagonal(self) -> Values:
        """Of L."""
        return self._summary[0]["rows"]["leverage"]

    @property
    def robust(self) -> Values:
        """The weights of the last fit: the prior ones times the robustness weights."""
        return self._summary[0]["rows"]["weight"]

    @property
    def pseudovalues(self) -> Values:
        """Responses from which a least-squares fit gets the robust fit's standard errors."""
        if self.family != "symmetric":
            raise OptionError("pseudovalues need family='symmetric'")
        return self._summary[0]["rows"].get("pseudo_value", self._inputs.y)

    @property
    def divisor(self) -> Values:
        """What each predictor is divided by before distances are taken."""
        return np.array([self._fact(f"divisor_{axis + 1}") for axis in range(self.p)])

    @property
    def trace_hat(self) -> float:
        """tr L."""
        return self._fact("trace")

    @property
    def enp(self) -> float:
        """The equivalent number of parameters, tr LᵀL."""
        return self._fact("enp")

    @property
    def one_delta(self) -> float:
        """tr A, where A = (I - L)ᵀ(I - L)."""
        return self._fact("one_delta")

    @property
    def two_delta(self) -> float:
        """tr A²."""
        return self._fact("two_delta")

    @property
    def residual_scale(self) -> float:
        """The standard deviation of the noise in a row of weight 1."""
        return self._fact("residual_scale")


@dataclass
class loess_confidence_intervals:
    """Pointwise intervals, which like loess's make no allowance for smoothing bias."""

    fit: Values
    lower: Values
    upper: Values

    @property
    def m(self) -> int:
        """The number of targets."""
        return len(self.fit)


class loess_prediction:
    """The fit at new points, as `values`."""

    def __init__(self, newdata: Any, loess: Any, stderror: bool = False) -> None:
        self._outputs: loess_outputs = loess.outputs
        self._stderror = stderror
        self._at = _targets(newdata, self._outputs._inputs)
        self._answer = self._at_level(USUAL_LEVEL) if stderror else self._outputs._call(at=self._at)
        self.values: Values = self._answer[0]["fit"]["estimate"]
        self.m = len(self.values)

    def _at_level(self, level: float) -> Answer:
        return self._outputs._call(at=self._at, intervals="confidence", level=level)

    def _need_errors(self) -> None:
        if not self._stderror:
            raise OptionError("there are no standard errors: predict with stderror=True")

    def _fact(self, name: str) -> float:
        return float(self._answer[1][name]) if self._stderror else self._outputs._fact(name)

    @property
    def stderr(self) -> Values:
        """The standard errors of the values."""
        self._need_errors()
        return self._answer[0]["fit"]["se"]

    @property
    def residual_scale(self) -> float:
        """The standard deviation of the noise in a row of weight 1."""
        return self._fact("residual_scale")

    @property
    def df(self) -> float:
        """The degrees of freedom of the t distribution behind the intervals."""
        return self._fact("df")

    def confidence(self, alpha: float = 0.05) -> loess_confidence_intervals:
        """Intervals of level 1 - alpha. As in scikit-misc, 0.95 means what 0.05 does."""
        self._need_errors()
        if not 0 < alpha < 1:
            raise OptionError(f"alpha must be between 0 and 1, not {alpha}")
        level = float(max(alpha, 1 - alpha))
        table = (self._answer if level == USUAL_LEVEL else self._at_level(level))[0]["fit"]
        return loess_confidence_intervals(self.values, table["lower"], table["upper"])


def _targets(newdata: Any, inputs: loess_inputs) -> Values:
    at, _ = as_ticks(newdata, "newdata", inputs._tick)
    predictors = inputs.p
    if at.size == 0 or at.size % predictors or at.shape[1:] not in ((), (predictors,)):
        raise DataError(
            f"newdata has the shape {at.shape}, and needs one or more rows "
            f"with a value for each of the {predictors} predictors"
        )
    return np.array(at.reshape(-1, predictors), order="F")
