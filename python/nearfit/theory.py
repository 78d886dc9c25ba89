"""What theory says of a fit: kernel constants, population targets, exact errors, simulations.

docs/theory.md defines each quantity.
"""

from collections.abc import Callable
from typing import Any, Literal, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearfit import _core
from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Column, Kernel

__all__ = [
    "bandwidth_factor",
    "conditional_error",
    "constants",
    "equivalent_kernel",
    "moment_matrix",
    "moments",
    "population_target",
    "simulate",
]

Function = Callable[[float], SupportsFloat]
Reals = NDArray[np.float64]
Support = tuple[float, float]


def constants(
    kernel: Kernel | None = None,
    *,
    degree: int | None = None,
    deriv: int | None = None,
    boundary: float | None = None,
    support: Support | None = None,
    order: int | None = None,
    bandwidth: float | None = None,
    at: ArrayLike | None = None,
    grid: int | None = None,
) -> Result:
    """All that `nearfit kernel` prints, such as `bias_constant` and `variance_constant`.

    The target is in the interior, or `boundary` bandwidths from the left end of the data, or
    the data cover the interval `support` of u = (x - target) / bandwidth.
    """
    request = Request(locals())
    return Result(request.run("kernel_constants"), request)


def moments(
    kernel: Kernel | None = None,
    order: int = 2,
    *,
    boundary: float | None = None,
    support: Support | None = None,
) -> Reals:
    """∫ uʲ K(u) du for j from 0 to `order`, where K integrates to 1 over the whole line."""
    tables = constants(kernel, order=order, boundary=boundary, support=support).tables
    return tables["moments"]["moment"]


def moment_matrix(
    kernel: Kernel | None = None,
    *,
    degree: int | None = None,
    boundary: float | None = None,
    support: Support | None = None,
) -> Reals:
    """The matrix whose entry (i, j) is moment i + j, for i and j from 0 to `degree`."""
    tables = constants(kernel, degree=degree, boundary=boundary, support=support).tables
    return np.atleast_2d(tables["matrix"]["moment"])


def equivalent_kernel(
    u: ArrayLike,
    kernel: Kernel | None = None,
    *,
    degree: int | None = None,
    deriv: int | None = None,
    boundary: float | None = None,
    support: Support | None = None,
) -> Reals:
    """K*(u), the shape that the prediction weights tend to. It has the shape of `u`."""
    answer = constants(
        kernel, degree=degree, deriv=deriv, boundary=boundary, support=support, at=np.ravel(u)
    )
    return answer.tables["equivalent"]["equivalent"].reshape(np.shape(u))[()]


def bandwidth_factor(
    source: Kernel, target: Kernel, *, degree: int | None = None, deriv: int | None = None
) -> float:
    """What to multiply a bandwidth for the kernel `source` by, to smooth as much with `target`."""
    factors = constants(source, degree=degree, deriv=deriv).tables["kernels"]
    name = constants(target).facts["kernel"]
    return float(factors["factor"][list(factors["kernel"]).index(name)])


def population_target(
    mean: Function,
    density: Function,
    *,
    at: ArrayLike,
    bandwidth: ArrayLike,
    support: Support | None = None,
    degree: int | None = None,
    deriv: int | None = None,
    kernel: Kernel | None = None,
) -> Any:
    """The fit that unlimited data would give: a float, or an array of the shape of `at`.

    `mean` and `density` are called with one float at a time, within `support` (by default the
    whole line). The density need not integrate to 1. Both may have kinks and jumps. A target
    that misses 1e-10 of the mean's size, or whose window has no mass (NaN), raises a warning.
    """
    request = Request(
        {
            "at": np.ravel(at),
            "bandwidth": bandwidth,
            "support": support,
            "degree": degree,
            "deriv": deriv,
            "kernel": kernel,
        }
    )
    answer = _core.population_target(mean, density, request.columns, request.options)
    request.present(answer, warn_from=2)
    targets = answer[0]["target"]["target"]
    return targets.reshape(np.shape(at)) if np.ndim(at) else float(targets[0])


def conditional_error(
    x: Column,
    mean: Function | Column,
    *,
    at: ArrayLike,
    truth: Function | ArrayLike | None = None,
    sigma: Function | ArrayLike | None = None,
    degree: int | None = None,
    deriv: int | None = None,
    kernel: Kernel | None = None,
    bandwidth: ArrayLike | None = None,
    span: float | None = None,
    neighbors: int | None = None,
    weights: Column | None = None,
    threads: int | None = None,
) -> Result:
    """The exact `bias`, `variance` and `mse` of a fit with a given window on the design `x`.

    `mean` and `sigma`, the noise's standard deviation (default 1), are functions of one float,
    or their values at the rows. `truth` is what the fit should give at each target. It defaults
    to `mean` if that is a function and `deriv` is 0; without it there is `expected` but no bias.
    """
    arguments = dict(locals(), y=_values(mean, x), sigma=_values(sigma, x))
    del arguments["mean"]
    if truth is None and callable(mean) and not deriv:
        truth = mean
    arguments["truth"] = _values(truth, x if isinstance(at, str) else at)
    request = Request(arguments)
    return Result(request.run("conditional_error"), request)


def _values(given: Any, x: Any) -> Any:
    """A function's values at x; anything else as it is."""
    if not callable(given):
        return given
    points = np.ravel(np.asarray(x, dtype=np.float64)).tolist()
    return np.array([float(given(point)) if np.isfinite(point) else np.nan for point in points])


def simulate(
    *,
    mean: Literal["exponential", "line", "quadratic", "sine", "bump"] | None = None,
    design: Literal["uniform", "even", "rising", "skewed"] | None = None,
    noise: Literal["normal", "skewed", "heavy", "growing"] | None = None,
    sigma: float | None = None,
    at: ArrayLike | None = None,
    degree: ArrayLike | None = None,
    bandwidth: ArrayLike | None = None,
    rows: ArrayLike | None = None,
    replications: int | None = None,
    seed: int | None = None,
    deriv: int | None = None,
    kernel: Kernel | None = None,
    intervals: Literal["confidence", "none"] | None = None,
    level: float | None = None,
    variance: str | None = None,
    bias: str | None = None,
    threads: int | None = None,
) -> Result:
    """A seeded Monte Carlo study of `nearfit.fit`, with x between 0 and 1.

    The table "simulation" has a row for each target, degree, number of rows and bandwidth, with
    the measured `bias`, `spread` and `coverage` beside their population and asymptotic values.
    The table "slopes" has the rates at which the first two fall.
    """
    request = Request(locals())
    return Result(request.run("simulate"), request)
