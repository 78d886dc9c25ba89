"""Dates and durations that are written as text, or kept in a climate model's calendar."""

import datetime
import re
import zoneinfo
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._core import OptionError

SECONDS_PER_DAY = 86400
GREGORIAN_YEAR = Fraction("365.2425")  # days, on average

# The command's units, in seconds or in years.
FIXED_UNITS = {
    "ns nanosecond nanoseconds": Fraction(1, 10**9),
    "us µs microsecond microseconds": Fraction(1, 10**6),
    "ms millisecond milliseconds": Fraction(1, 10**3),
    "s sec second seconds": Fraction(1),
    "min minute minutes": Fraction(60),
    "h hr hour hours": Fraction(3600),
    "d day days": Fraction(SECONDS_PER_DAY),
    "w wk week weeks": Fraction(7 * SECONDS_PER_DAY),
}
CALENDAR_UNITS = {
    "mo month months": Fraction(1, 12),
    "quarter quarters": Fraction(1, 4),
    "y yr year years": Fraction(1),
    "decade decades": Fraction(10),
    "century centuries": Fraction(100),
}

DURATION = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)? ?([^\W\d]+)")
DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)?)?)?)?")


def as_texts(values: Any) -> list[str] | None:
    """None unless `values` is text, or a flat sequence of it."""
    if isinstance(values, str):
        return [values]
    texts = isinstance(values, list | tuple) or len(getattr(values, "shape", ())) == 1
    if texts and len(values) and all(isinstance(value, str) for value in values):
        return list(values)
    return None


def read_duration(text: str, name: str, year: Fraction) -> np.timedelta64:
    """Such as "90d", "1.5 hours" or "year", where a year has `year` days."""
    count, unit = match.groups() if (match := DURATION.fullmatch(text.strip())) else ("", "")
    sizes = FIXED_UNITS | {
        names: years * year * SECONDS_PER_DAY for names, years in CALENDAR_UNITS.items()
    }
    unit = unit if unit == "MS" else unit.lower()  # to pandas, MS is a month
    size = next((size for names, size in sizes.items() if unit in names.split()), None)
    if size is None:
        others = "a selector or " if name == "bandwidth" else ""
        raise OptionError(
            f"{name} must be {others}a duration such as '30d', in ns, us, ms, s, min, h, d, w, mo, "
            f"quarter or y, not {text!r}"
        )
    nanoseconds = round(Fraction(count or 1) * size * 10**9)
    try:
        if nanoseconds % 1000:
            return np.timedelta64(nanoseconds, "ns")
        return np.timedelta64(nanoseconds // 1000, "us")
    except OverflowError:
        raise OptionError(f"{name} is too long a duration: {text!r}") from None


def read_date(text: str, name: str) -> np.datetime64:
    """In ISO 8601, and in UTC unless it says otherwise."""
    try:
        if DATE.fullmatch(text):  # NumPy keeps nanoseconds, but reads 19900101 as a year
            return np.datetime64(text)
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        raise OptionError(f"{name} must be a date such as '1990-01-31', not {text!r}") from None
    offset = moment.utcoffset() or datetime.timedelta()
    return np.datetime64(moment.replace(tzinfo=None) - offset)


def has_calendar(value: Any) -> bool:
    """Whether it is one of cftime's dates."""
    return hasattr(value, "calendar") and hasattr(value, "dayofyr")


def in_calendar(text: str, like: Any, name: str) -> Any:
    """The date so written in the calendar of `like`, which may have a 30th of February."""
    try:
        if match := DATE.fullmatch(text):
            year, month, day, hour, minute, second, part = match.groups()
            fields = {"year": year, "month": month or 1, "day": day or 1}
            fields |= {"hour": hour or 0, "minute": minute or 0, "second": second or 0}
            fields["microsecond"] = Fraction(part or 0) * 10**6
            return like.replace(**{field: int(value) for field, value in fields.items()})
    except ValueError:
        pass
    raise OptionError(f"{name} must be a date of the {like.calendar} calendar, not {text!r}")


def mean_year(date: Any) -> Fraction:
    """In days, over four centuries that follow the Gregorian reform."""
    start, end = (date.replace(year=year, month=1, day=1) for year in (2000, 2400))
    return Fraction((end - start).days, 400)


def time_since(origin: Any, dates: NDArray[Any]) -> NDArray[np.timedelta64]:
    """For cftime's dates, with None for missing ones."""
    gaps = [None if date is None else date - origin for date in dates.ravel()]
    return np.array(gaps, "timedelta64[us]").reshape(dates.shape)


def fractional_year(date: Any) -> float:
    """For one of cftime's dates, or None."""
    if date is None:
        return np.nan
    start = date.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    return float(date.year + (date - start) / (start.replace(year=date.year + 1) - start))


def zone_name(zone: Any) -> str:
    """For polars, which knows zones by name alone. One that has no name stays UTC."""
    name = str(getattr(zone, "key", None) or getattr(zone, "zone", zone))
    return name if name in zoneinfo.available_timezones() else "UTC"
