"""The weights for which each estimate is a sum over y."""

from typing import Any, Literal, SupportsIndex

import numpy as np

from nearfit._call import Request
from nearfit._result import Result
from nearfit._types import Column, Duration, Kernel, Selector, Targets, Window


class Weights(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of shape (targets, rows). Its slices and products are plain arrays.

    `targets` holds what the weights tell of each target: `sum`, `first_moment`,
    `negative_mass`, `sum_of_squares`, `effective_rows`, `bandwidth`, `count` and `status`.
    """

    targets: Result

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False, /) -> Any:
        return np.asarray(array)[()]

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return _weights, (np.asarray(self), getattr(self, "targets", None))


def _weights(matrix: Any, targets: Result) -> Weights:
    weights: Weights = matrix.view(Weights)
    weights.targets = targets
    return weights


def prediction_weights(
    x: Column,
    y: Column | None = None,
    *,
    data: Any = None,
    by: Column | None = None,
    at: Targets | None = None,
    grid: int | None = None,
    degree: int | Literal["auto"] | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    kernel: Kernel | None = None,
    bandwidth: Window | None = None,
    span: float | Selector | None = None,
    neighbors: int | None = None,
    weights: Column | None = None,
    threads: int | None = None,
    instructions: str | None = None,
) -> Weights:
    """The matrix L, of shape (targets, rows), for which `fit(x, y, ...).estimate` is L @ y.

    The arguments are those of `nearfit.fit`; only a selector needs y. A dropped row has
    weights of 0. Time and memory are O(rows × targets).

    With `by`, each row has its weights in its own group's fit, so a group's estimates are
    L[:, rows] @ y[rows] over its rows.
    """
    request = Request(locals())
    answer = request.run("prediction_weights")
    matrix = np.atleast_2d(answer[0].pop("weights")["weight"].T)
    return _weights(matrix, Result(answer, request))
