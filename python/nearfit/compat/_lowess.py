"""statsmodels' `lowess`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit import _core
from nearfit._core import DataError, OptionError
from nearfit.compat._ticks import as_ticks

# statsmodels' allowance for a count that falls just short of a whole number.
COUNT_ROUNDING = 1e-10


def lowess(
    endog: Any,
    exog: Any,
    frac: float = 2.0 / 3.0,
    it: int = 3,
    delta: float = 0.0,
    xvals: Any = None,
    is_sorted: bool = False,
    missing: str = "drop",
    return_sorted: bool = True,
) -> NDArray[np.float64]:
    """Robust local linear regression of `endog` (y) on `exog` (x); note that y comes first.

    Dates and durations count as numbers of their own unit of time, as in statsmodels.

    Args:
        frac: The share of the rows in each window, from 0 to 1.
        it: The number of robust passes. There are none if y holds only 0 and 1.
        delta: Has no effect: every row is fitted exactly, which is faster than skipping some.
        xvals: Where to fit, in place of the rows.
        is_sorted: Has no effect: the order is always checked.
        missing: "drop" and "none" leave out rows that are not finite; "raise" refuses them.
        return_sorted: Whether to give x beside the fit, in the order of x.

    Returns:
        The fit at `xvals`, if given. Else two columns, x and the fit, or with
        `return_sorted=False` the fit at each input row, NaN where the row was left out.
    """
    if missing not in ("none", "drop", "raise"):
        raise OptionError(f"missing must be 'none', 'drop' or 'raise', not {missing!r}")
    if not 0 <= frac <= 1:
        raise OptionError(f"frac must be from 0 to 1, not {frac}")
    if not (it >= 0 and delta >= 0):
        raise OptionError(f"it and delta cannot be negative, but are {it} and {delta}")
    (x, tick), (y, _) = as_ticks(exog, "exog"), as_ticks(endog, "endog")
    _check(x, "exog", missing)
    _check(y, "endog", missing)
    if len(x) != len(y):
        raise DataError(f"exog has {len(x)} values and endog {len(y)}; they need the same length")
    kept = np.isfinite(x) & np.isfinite(y)
    complete = bool(kept.all())
    if not complete:
        x, y = x[kept], y[kept]
    if it and len(y) and y[0] in (0, 1) and np.isin(y, (0, 1)).all():
        it = 0  # neither outcome is an outlier, and the core refuses passes over them

    def fit(at: Any) -> NDArray[np.float64]:
        neighbors = min(len(x), max(2, int(frac * len(x) + COUNT_ROUNDING)))
        options = {"at": at, "neighbors": neighbors, "robust": it, "intervals": "none"}
        return _core.call("fit", {"x": x, "y": y}, options)[0]["fit"]["estimate"]

    if xvals is not None:
        at, _ = as_ticks(xvals, "xvals", tick)
        _check(at, "xvals", missing)
        if len(x) == 0 or len(at) == 0:
            return np.full(len(at), np.nan)
        return fit(np.where(np.isfinite(at), at, np.nan))
    if return_sorted:
        at = np.sort(x)
        return np.array([at, fit(at) if len(x) else at]).T
    if complete and len(x):
        return fit("data")
    fitted = np.full(len(kept), np.nan)
    if len(x):
        fitted[kept] = fit("data")
    return fitted


def _check(array: NDArray[np.float64], name: str, missing: str) -> None:
    if array.ndim != 1:
        raise DataError(f"{name} must be a vector, but has the shape {array.shape}")
    if missing == "raise" and not np.isfinite(array).all():
        raise DataError(f"nan or inf found in {name}")
