"""Predictors that a double cannot hold: dates, durations and whole numbers beyond 2^53."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._columns import as_array, as_numbers, fits_a_double, unrounded
from nearfit._core import DataError, OptionError
from nearfit._times import (
    GREGORIAN_YEAR,
    as_texts,
    in_calendar,
    mean_year,
    read_date,
    read_duration,
    time_since,
)

# The options, result columns and facts that are in the units of x.
SECOND = np.timedelta64(1, "s")
DAY = np.timedelta64(1, "D")
CENTURY = 36525 * DAY


@dataclass(frozen=True)
class IntegerAxis:
    """The core sees x - origin, subtracted as whole numbers."""

    origin: Any

    def targets(self, values: Any, name: str) -> NDArray[Any]:
        """As an array of whole numbers, if they are such."""
        return unrounded(values, as_array(values, name))

    def positions(self, values: Any, name: str) -> NDArray[np.float64]:
        """From the user's units to the core's."""
        array = unrounded(values, as_array(values, name))
        if array.dtype.kind not in "iu":
            return as_numbers(array, name) - float(self.origin)
        # In halves, which cannot overflow whatever the signs and types.
        high, low = divmod(int(self.origin), 2**32)
        wide = array if array.itemsize == 8 else array.astype(np.int64)
        highs, lows = (wide >> 32).astype(np.float64), (wide & 0xFFFFFFFF).astype(np.float64)
        return np.asarray(np.ma.filled((highs - high) * 2.0**32 + (lows - low), np.nan))

    def lengths(self, values: Any, name: str) -> NDArray[np.float64]:
        """From the user's units to the core's."""
        return as_numbers(values, name)

    def restore_positions(self, offsets: NDArray[np.float64]) -> NDArray[Any]:
        """To the nearest whole number, which is closer than the nearest double."""
        if not np.all(np.abs(offsets) < 2.0**62):
            return float(self.origin) + offsets
        whole = np.rint(offsets).astype(np.int64).astype(self.origin.dtype)
        return np.asarray(np.add(self.origin, whole))

    def restore_lengths(self, lengths: NDArray[np.float64]) -> NDArray[Any]:
        """From the core's units to the user's."""
        return lengths


@dataclass(frozen=True)
class TimeAxis:
    """The core sees (x - origin) / per, with the origin subtracted as whole numbers."""

    origin: Any
    per: np.timedelta64
    zone: Any = None

    def targets(self, values: Any, name: str) -> NDArray[Any]:
        """As an array of dates or durations, also if they are text."""
        if self.origin.dtype.kind == "m":
            return as_durations(values, name) if as_texts(values) else as_array(values, name)
        if texts := as_texts(values):
            return np.array([read_date(text, name) for text in texts]).reshape(np.shape(values))
        return as_array(values, name)

    def positions(self, values: Any, name: str) -> NDArray[np.float64]:
        """From the user's units to the core's."""
        array = as_array(values, name)
        if array.dtype.kind != self.origin.dtype.kind:
            kind = "dates" if self.origin.dtype.kind == "M" else "durations"
            raise OptionError(f"x holds {kind}, so {name} must too")
        array = _in_fixed_units(array)
        difference = array - self.origin
        exact = difference / self.per
        in_order = np.array_equal(difference > 0 * SECOND, array > self.origin)
        if array.dtype == self.origin.dtype and in_order:
            return np.asarray(exact)
        # A time centuries from the origin wraps round in nanoseconds, but not in seconds.
        seconds = array.dtype.kind + "8[s]"
        rough = array.astype(seconds) - self.origin.astype(seconds)
        far = rough / SECOND * (SECOND / self.per)
        return np.asarray(np.where(abs(rough) < CENTURY, exact, far))

    def lengths(self, values: Any, name: str) -> NDArray[np.float64]:
        """From the user's units to the core's."""
        return np.asarray(as_durations(values, name) / self.per)

    def restore_positions(self, offsets: NDArray[np.float64]) -> NDArray[Any]:
        """From the core's units to the user's."""
        return np.asarray(self.origin + self.restore_lengths(offsets))

    def restore_lengths(self, lengths: NDArray[np.float64]) -> NDArray[Any]:
        """In microseconds, or the ticks of x if they are finer."""
        dtype = np.result_type(self.origin - self.origin, np.timedelta64(1, "us"))
        ticks = lengths * (self.per / np.ones((), dtype))
        held = np.abs(ticks) < 2.0**63
        # Digits past the fifteenth are rounding, and would turn midnight into 23:59:59.999.
        step = 10 ** max(0, len(str(int(np.abs(ticks).max(where=held, initial=0)))) - 15)
        return np.asarray(np.rint(np.where(held, ticks, np.nan) / step).astype(dtype) * step)


@dataclass(frozen=True)
class CalendarAxis:
    """cftime's dates, whose calendars NumPy lacks, as the time elapsed since an origin."""

    origin: Any
    elapsed: TimeAxis

    def targets(self, values: Any, name: str) -> NDArray[Any]:
        """As an array of the calendar's dates, also if they are text or ordinary dates."""
        texts = as_texts(values)
        if texts is None:
            array = as_array(values, name)
            if array.dtype.kind != "M":
                return array
            texts = np.datetime_as_string(array.astype("datetime64[us]").ravel()).tolist()
        dates = [in_calendar(text, self.origin, name) for text in texts]
        return np.array(dates, object).reshape(np.shape(values))

    def positions(self, values: Any, name: str) -> NDArray[np.float64]:
        """From the user's units to the core's."""
        try:
            since = time_since(self.origin, as_array(values, name))
        except (TypeError, ValueError):
            error = DataError if name in ("x", "time") else OptionError
            raise error(f"{name} must hold dates of the {self.origin.calendar} calendar") from None
        return self.elapsed.positions(since, name)

    def lengths(self, values: Any, name: str) -> NDArray[np.float64]:
        """From the user's units to the core's."""
        return self.elapsed.lengths(as_durations(values, name, mean_year(self.origin)), name)

    def restore_positions(self, offsets: NDArray[np.float64]) -> NDArray[Any]:
        """From the core's units to the user's."""
        gaps = self.elapsed.restore_positions(offsets).astype("timedelta64[us]").ravel().tolist()
        dates = [None if gap is None else self.origin + gap for gap in gaps]
        return np.array(dates, object).reshape(offsets.shape)

    def restore_lengths(self, lengths: NDArray[np.float64]) -> NDArray[Any]:
        """From the core's units to the user's."""
        return self.elapsed.restore_lengths(lengths)


Axis = IntegerAxis | TimeAxis | CalendarAxis


def axis_for(x: NDArray[Any], per: Any = None, zone: Any = None) -> Axis | None:
    """None if doubles hold x as it is."""
    if x.dtype.kind in "MmO" and x.ndim:
        if x.size != len(x):
            raise DataError("x, having several columns, must hold numbers")
        if x.dtype.kind != "O":
            return TimeAxis(_middle(_in_fixed_units(x)), _step(per, GREGORIAN_YEAR), zone)
        first = next(date for date in x.ravel() if date is not None)
        return CalendarAxis(first, TimeAxis(np.timedelta64(0, "us"), _step(per, mean_year(first))))
    if per is not None:
        raise OptionError("per cannot be used unless x holds dates or durations")
    if x.dtype.kind in "iu" and x.ndim and x.size == len(x) and not fits_a_double(x):
        return IntegerAxis(x.min())
    return None


def as_durations(values: Any, name: str, year: Fraction = GREGORIAN_YEAR) -> NDArray[Any]:
    """Refuses bare numbers, whose unit would be a guess. In text, a year has `year` days."""
    if texts := as_texts(values):
        durations = [read_duration(text, name, year) for text in texts]
        return np.array(durations).reshape(np.shape(values))
    array = as_array(values, name)
    if array.dtype.kind != "m" or np.datetime_data(array.dtype)[0] == "generic":
        raise OptionError(f"{name} must be a duration, such as '30d' or a timedelta")
    return _in_fixed_units(array)


def _step(per: Any, year: Fraction) -> Any:
    step: Any = DAY if per is None else as_durations(per, "per", year)[()]
    if step.shape or not step > np.timedelta64(0, "s"):
        raise OptionError("per must be one positive duration")
    return step


def _in_fixed_units(times: NDArray[Any]) -> NDArray[Any]:
    """Months and years become their first days, or as durations their mean lengths."""
    if np.datetime_data(times.dtype)[0] in ("Y", "M", "generic"):
        return times.astype(times.dtype.kind + "8[s]")
    return times


def _middle(times: NDArray[Any]) -> Any:
    """No difference from the middle of the range can overflow."""
    missing = np.isnat(times)
    ticks = (times[~missing] if missing.any() else times).view(times.dtype.byteorder + "i8")
    middle = (int(ticks.min()) + int(ticks.max())) // 2 if ticks.size else 0
    return np.array(middle).astype(times.dtype.newbyteorder("="))[()]
