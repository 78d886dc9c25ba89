"""The fit at each row, in the container that the rows came in."""

from collections.abc import Hashable, Sized
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from nearfit._call import Request
from nearfit._containers import library_of, like
from nearfit._core import DataError, OptionError
from nearfit._fit import Fit
from nearfit._frames import (
    columns_named,
    is_frame,
    is_name,
    labels_of,
    look_up,
    names_in,
    refuse_lazy,
)
from nearfit._sources import in_memory
from nearfit._types import Column, Duration, Family, Kernel, Selector, Window

AT_EACH_ROW = {"at": "data", "intervals": "none"}


def smooth(
    x: Column,
    y: Column | None = None,
    *,
    data: Any = None,
    by: Column | None = None,
    dim: Hashable | None = None,
    degree: int | Literal["auto"] | None = None,
    deriv: int | None = None,
    per: Duration | None = None,
    kernel: Kernel | None = None,
    bandwidth: Window | None = None,
    span: float | Selector | None = None,
    neighbors: int | None = None,
    weights: Column | None = None,
    robust: int | None = None,
    family: Family | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    quantile: ArrayLike | None = None,
    period: float | Duration | None = None,
    tolerance: float | None = None,
    scale: bool | None = None,
    threads: int | None = None,
    instructions: str | None = None,
) -> Any:
    """The fit at each row, in the order, the shape and the kind of container of y.

    A row whose y is missing gets the fit too. One whose x or group is missing stays missing.

    Parameters
    ----------
    x, y : array_like or name
        Given alone, the first is y. x is then its pandas index, its coordinate along `dim`, or
        else 0, 1, 2 and so on. A name may also be that of an index level or of a coordinate.
    by : array_like or name
        Labels of groups, each smoothed on its own.
    dim : str
        The dimension of xarray data to smooth along, if x does not tell. Chunked data stay lazy.

    The other arguments are those of `nearfit.fit`.

    Returns
    -------
    Series, DataFrame, DataArray, Dataset, Arrow array or ndarray
        With the index, coordinates and names of y. Several quantiles add a column for each.
    """
    arguments = {name: value for name, value in locals().items() if value is not None}
    arguments.pop("dim", None)
    if y is None:
        arguments["y"] = arguments.pop("x")
    if "xarray" in (library_of(data), library_of(arguments["y"])):
        from nearfit._smooth_xarray import smooth_along

        return smooth_along(dim, arguments | AT_EACH_ROW)
    if dim is not None:
        raise OptionError("dim cannot be used unless y is a DataArray or a Dataset")
    arguments["data"] = data = in_memory(data, arguments)
    responses = _responses(arguments)
    if "x" not in arguments:
        arguments["x"] = _own_x(responses, by)
    indexed = responses if data is None else data
    if library_of(indexed) == "pandas":
        arguments["data"] = _with_levels(arguments, indexed.index)
    fit = Fit(Request({"x": arguments["x"], **arguments, **AT_EACH_ROW}), warn_from=2)
    model = next((each for each in (responses, x, data) if library_of(each)), responses)
    return like(model, fit, of_y=model is responses)


def _responses(arguments: dict[str, Any]) -> Any:
    """y as a column or a frame."""
    y, data = arguments["y"], arguments["data"]
    if data is None and isinstance(y, str):
        raise DataError(f"y is the name {y!r}, so data= must hold that column")
    if data is None or not (names := names_in(y, "y", data)):
        return y
    columns = [look_up(data, name) for name in names]
    if is_name(y):
        return columns[0]
    if not is_frame(data):
        return np.transpose(columns)
    return data[names] if library_of(data) == "pandas" else data.select(names)


def _own_x(y: Any, by: Any) -> Any:
    """The level of its index that is not among the groups, or else its row numbers."""
    if library_of(y) != "pandas":
        refuse_lazy(y, "y")
        return np.arange(len(y) if isinstance(y, Sized) else 1)
    index = y.index
    groups = names_in(by, "by", dict.fromkeys(index.names))
    left = [place for place, name in enumerate(index.names) if name not in groups]
    if len(left) != 1:
        raise DataError(
            f"y's index has the levels {list(index.names)}: give one as x, or all but one as by"
        )
    x = index.get_level_values(left[0])
    if x.inferred_type in ("string", "categorical", "interval"):
        raise DataError(f"y's index holds no numbers or dates, but {x.dtype}: give x too")
    return x


def _with_levels(arguments: dict[str, Any], index: Any) -> Any:
    """The data, with the levels of the index that the arguments name."""
    data = arguments["data"]
    levels = dict.fromkeys(name for name in index.names if isinstance(name, str))
    labels = dict.fromkeys(() if data is None else labels_of(data))
    named = columns_named(arguments, levels | labels)
    wanted = {n: index.get_level_values(n) for n in named if n in levels and n not in labels}
    if not wanted:
        return data
    return wanted if data is None else data.assign(**wanted)
