"""The inputs and settings of a loess fit, under scikit-misc's names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._columns import as_numbers
from nearfit._core import DataError, OptionError
from nearfit.compat._ticks import as_ticks


class loess_inputs:
    """Copies of x, y and the weights, since results are computed when they are first read."""

    _tick: np.dtype[Any] | None = None

    def __init__(self, x: Any, y: Any, weights: Any = None) -> None:
        x, self._tick = as_ticks(x, "x")
        self.x = _own_copy(x, "x")
        self.y = _own_copy(y, "y")
        self.weights = None if weights is None else _own_copy(weights, "weights")
        if self.x.ndim not in (1, 2) or self.y.ndim != 1:
            raise DataError(
                "x must be a vector or a matrix and y a vector, "
                f"but their shapes are {self.x.shape} and {self.y.shape}"
            )
        self.n = len(self.x)
        self.p = self.x.shape[1] if self.x.ndim == 2 else 1
        for name, column in [("y", self.y), ("weights", self.weights)]:
            if column is not None and column.shape != (self.n,):
                raise DataError(f"x has {self.n} rows, but {name} has the shape {column.shape}")


@dataclass
class loess_model:
    """What is fitted. `parametric` and `drop_square` take one switch, or one per predictor."""

    p: int
    family: str = "gaussian"
    span: float = 0.75
    degree: int = 2
    normalize: bool = True
    parametric: Any = False
    drop_square: Any = False


@dataclass
class loess_control:
    """How it is fitted. The fit is exact whatever `surface`, `trace_hat` and `cell` say."""

    surface: str = "interpolate"
    statistics: str = "approximate"
    trace_hat: str = "wait.to.decide"
    iterations: int = 4
    cell: float = 0.2


def core_options(model: loess_model, control: loess_control) -> dict[str, Any]:
    """The same settings in the core's names, for estimates alone."""
    robust = _choice("family", model.family, "gaussian", "symmetric") == "symmetric"
    _choice("surface", control.surface, "interpolate", "direct")
    _choice("trace_hat", control.trace_hat, "wait.to.decide", "exact", "approximate")
    if not model.span > 0:
        raise OptionError(f"span must be positive, not {model.span}")
    if control.iterations < 0:
        raise OptionError(f"iterations cannot be negative, but is {control.iterations}")
    return {
        "span" if model.span <= 1 else "wide_span": float(model.span),
        "degree": float(model.degree),
        "robust": float(control.iterations) if robust else 0,
        "scale": bool(model.normalize),
        "parametric": _switches(model.parametric, model.p),
        "drop_square": _switches(model.drop_square, model.p),
        "statistics": _choice("statistics", control.statistics, "approximate", "exact"),
        "intervals": "none",
    }


def _own_copy(values: Any, name: str) -> NDArray[np.float64]:
    return np.array(as_numbers(values, name), order="F")


def _choice(name: str, value: str, *choices: str) -> str:
    word = str(value).lower()
    if word not in choices:
        raise OptionError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return word


def _switches(value: Any, predictors: int) -> NDArray[np.float64] | None:
    if value is False or value is None:
        return None
    switches = np.asarray(value, dtype=bool).astype(np.float64)
    return switches if switches.ndim else np.full(predictors, switches)
