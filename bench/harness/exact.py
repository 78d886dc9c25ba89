"""The fit from its definition, sharing nothing with the library."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# Each kernel's reach, and its shape in |u|.
KERNELS: dict[str, tuple[float, Callable[[Floats], Floats]]] = {
    "epanechnikov": (1, lambda u: 1 - u**2),
    "biweight": (1, lambda u: (1 - u**2) ** 2),
    "triweight": (1, lambda u: (1 - u**2) ** 3),
    "triangular": (1, lambda u: 1 - u),
    "tricube": (1, lambda u: (1 - u**3) ** 3),
    "uniform": (1, np.ones_like),
    "gaussian": (9, lambda u: np.exp(-(u**2) / 2)),
}

# Steps of 1e-6 put a row this far, relatively, from an edge that it should lie on.
EDGE_ROUNDING = 1e-9


def local_fit(
    x: Floats,
    y: Floats,
    at: ArrayLike,
    *,
    kernel: str,
    degree: int = 1,
    deriv: int = 0,
    bandwidth: float | None = None,
    neighbors: int | None = None,
    weights: Floats | None = None,
) -> Floats:
    """Weighted least squares at each target, by QR, at a cost of O(rows) each."""
    reach, shape = KERNELS[kernel]
    estimates = []
    for target in np.ravel(at):
        distance = np.abs(x - target)
        radius = np.partition(distance, neighbors - 1)[neighbors - 1] if neighbors else bandwidth
        assert radius is not None
        inside = np.flatnonzero(distance <= reach * radius * (1 + EDGE_ROUNDING))
        u = (x[inside] - target) / radius
        weight = shape(np.abs(u)).clip(0) * (1 if weights is None else weights[inside])
        columns = np.array([*(u**power for power in range(degree + 1)), y[inside]])
        triangle = np.asarray(np.linalg.qr((columns * np.sqrt(weight)).T, mode="r"))[: degree + 1]
        coefficients = np.linalg.solve(triangle[:, :-1], triangle[:, -1])
        estimates.append(math.factorial(deriv) * coefficients[deriv] / radius**deriv)
    return np.array(estimates)
