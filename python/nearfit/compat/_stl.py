"""statsmodels' `STL` and `MSTL`."""

import functools
import math
import sys
import warnings
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit import _core
from nearfit._core import DataError, OptionError

SMOOTHERS = ("seasonal", "trend", "low_pass")
# The rows in a cycle, by the start of the name of a pandas frequency.
PERIODS = {"Y": 1, "A": 1, "Q": 4, "M": 12, "W": 52, "D": 7, "B": 5, "h": 24, "H": 24}


class STL:
    """Splits an evenly spaced series into a trend, a season and a remainder.

    Args:
        endog: The series, with no value missing. `nearfit.decompose` takes gaps.
        period: The rows in a cycle. By default it follows from a pandas index.
        seasonal: The cycles in a window of the seasonal smoother; odd.
        trend, low_pass: The rows in a window of the other two; odd, and above `period`.
        seasonal_deg, trend_deg, low_pass_deg: 0 or 1.
        robust: Whether `fit` discounts outliers.
        seasonal_jump, trend_jump, low_pass_jump: Keep every so many fits and join them by lines.
            That saves no time here.
    """

    def __init__(
        self,
        endog: Any,
        period: int | None = None,
        seasonal: int = 7,
        trend: int | None = None,
        low_pass: int | None = None,
        seasonal_deg: int = 1,
        trend_deg: int = 1,
        low_pass_deg: int = 1,
        robust: bool = False,
        seasonal_jump: int = 1,
        trend_jump: int = 1,
        low_pass_jump: int = 1,
    ) -> None:
        self.endog = endog
        self._y = _as_series(endog)
        period = _period_of(endog) if period is None else period
        if not _is_whole(period, 2):
            raise OptionError("period must be a positive integer >= 2")
        _check_window("seasonal", seasonal)
        if trend is None:
            trend = math.ceil(1.5 * period / (1 - 1.5 / seasonal)) | 1
        low_pass = (period + 1) | 1 if low_pass is None else low_pass
        _check_window("trend", trend, period)
        _check_window("low_pass", low_pass, period)
        self._windows = (seasonal, trend, low_pass)
        self._degrees = (seasonal_deg, trend_deg, low_pass_deg)
        self._jumps = (seasonal_jump, trend_jump, low_pass_jump)
        for name, jump in zip(SMOOTHERS, self._jumps, strict=True):
            if not _is_whole(jump, 1):
                raise OptionError(f"{name}_jump must be a positive integer")
        self.period = period
        self._robust = bool(robust)

    @property
    def config(self) -> dict[str, int | bool]:
        """The settings, with the defaults filled in."""
        config = {"period": self.period}
        for i, name in enumerate(SMOOTHERS):
            config[name] = self._windows[i]
            config[f"{name}_deg"] = self._degrees[i]
            config[f"{name}_jump"] = self._jumps[i]
        return config | {"robust": self._robust}

    def fit(self, inner_iter: int | None = None, outer_iter: int | None = None) -> Any:
        """Gives `observed`, `trend`, `seasonal`, `resid` and `weights`.

        They are in statsmodels' own `DecomposeResult` if that is installed. There are 5 inner
        passes and no outer ones by default, or 2 and 15 if the fit is robust.
        """
        parts = _decompose(self._y, [self], inner_iter, outer_iter)
        return _result(self.endog, self.endog, parts, ["season"])


class MSTL:
    """STL for several periods, from the shortest to the longest.

    Args:
        periods: The rows in each cycle. Those from half the series up are left out.
        windows: The seasonal window of each; by default 11, 15, 19 and so on.
        lmbda: The power of a Box-Cox transformation, or "auto". It needs SciPy.
        iterate: How often to go through the periods.
        stl_kwargs: Further arguments of `STL` and its `fit`.
    """

    def __init__(
        self,
        endog: Any,
        *,
        periods: int | Sequence[int] | None = None,
        windows: int | Sequence[int] | None = None,
        lmbda: float | str | None = None,
        iterate: int = 2,
        stl_kwargs: dict[str, Any] | None = None,
    ) -> None:
        self.endog, self.lmbda, self.iterate = endog, lmbda, iterate
        self.est_lmbda: float | None = None
        self._y = _as_series(endog)
        self.nobs = len(self._y)
        self._settings = dict(stl_kwargs or {})
        listed = _listed(_period_of(endog) if periods is None else periods)
        if windows is None:
            listed, windows = sorted(listed), range(11, 11 + 4 * len(listed), 4)
        if len(listed) != len(_listed(windows)):
            raise OptionError("Periods and windows must have same length")
        pairs = sorted(zip(listed, _listed(windows), strict=True))
        self.periods = tuple(period for period, _ in pairs if period < self.nobs / 2)
        self.windows = tuple(window for _, window in pairs[: len(self.periods)])
        if len(self.periods) < len(pairs):
            warnings.warn("periods from half the series up are left out", UserWarning, stacklevel=2)

    def fit(self) -> Any:
        """As `STL.fit`, with a column of `seasonal` for each period."""
        y = self._y
        if self.lmbda:
            from scipy.stats import boxcox

            if self.lmbda == "auto":
                y, self.est_lmbda = boxcox(y)
            else:
                y = boxcox(y, self.lmbda)
        settings: dict[str, Any] = self._settings | {"endog": y}
        passes = settings.pop("inner_iter", None), settings.pop("outer_iter", None)
        seasons = [
            STL(**settings | {"period": period, "seasonal": window})
            for period, window in zip(self.periods, self.windows, strict=True)
        ]
        if not seasons:
            raise DataError(f"no period is under half of the {self.nobs} rows")
        parts = _decompose(y, seasons, *passes, self.iterate if len(seasons) > 1 else 1)
        names = [f"seasonal_{period}" for period in self.periods]
        if pandas := _pandas_of(self.endog):
            y = pandas.Series(y, self.endog.index, name="observed")
        return _result(self.endog, y, parts, names if len(names) > 1 else ["seasonal"])


def _decompose(
    y: NDArray[np.float64],
    seasons: list[STL],
    inner: int | None,
    outer: int | None,
    rounds: int = 1,
) -> dict[str, NDArray[Any]]:
    first = seasons[0]
    options = {
        "period": np.array([season.period for season in seasons], float),
        "windows": np.array([window for season in seasons for window in season._windows], float),
        "inner": (2 if first._robust else 5) if inner is None else int(inner),
        "robust": (15 if first._robust else 0) if outer is None else int(outer),
        "rounds": int(rounds),
    }
    for name, values in (("degrees", first._degrees), ("jumps", first._jumps)):
        if values != (1, 1, 1):
            options[name] = np.array(values, float)
    return _core.call("stl", {"y": y}, options)[0]["rows"]


def _result(endog: Any, observed: Any, parts: dict[str, Any], seasons: list[str]) -> Any:
    values = [parts[name] for name in ("seasonal", "trend", "remainder", "weight")]
    if pandas := _pandas_of(endog):
        names = (seasons[0], "trend", "resid", "robust_weight")
        values = [
            pandas.Series(part, endog.index, name=name, copy=False)
            if part.ndim == 1
            else pandas.DataFrame(part, endog.index, seasons, copy=False)
            for part, name in zip(values, names, strict=True)
        ]
    return _result_type()(observed, *values)


@functools.cache
def _result_type() -> Callable[..., Any]:
    try:
        from statsmodels.tsa.seasonal import DecomposeResult
    except ImportError:
        fields = ("observed", "seasonal", "trend", "resid", "weights")
        return lambda *parts: SimpleNamespace(
            **dict(zip(fields, parts, strict=True)), nobs=len(parts[0])
        )
    return DecomposeResult  # type: ignore[no-any-return]


def _pandas_of(endog: Any) -> Any:
    pandas = None if type(endog) is np.ndarray else sys.modules.get("pandas")
    return pandas if pandas and isinstance(endog, pandas.Series | pandas.DataFrame) else None


def _as_series(endog: Any) -> NDArray[np.float64]:
    y = np.asarray(endog, float)
    y = y if y.ndim == 1 else y.squeeze()
    if y.ndim != 1:
        raise DataError(f"endog is required to have ndim 1, but has the shape {y.shape}")
    return y


def _period_of(endog: Any) -> int:
    with warnings.catch_warnings(action="ignore"):  # of a change from text to an offset
        frequency = getattr(endog.index, "inferred_freq", None) if _pandas_of(endog) else None
    name = getattr(frequency, "freqstr", frequency) or ""
    name = name.lstrip("-0123456789")
    if name[:1] not in PERIODS or (name[0] == "B" and name != "B"):
        raise OptionError("Unable to determine period from endog: give it")
    return PERIODS[name[0]]


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, int | np.integer) else list(values)


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, (int, np.integer)) and bool(value >= least)


def _check_window(name: str, window: Any, period: int = 0) -> None:
    if not (_is_whole(window, 3) and window % 2 and window > period):
        above = f" where {name} > period" if period else ""
        raise OptionError(f"{name} must be an odd positive integer >= 3{above}")
