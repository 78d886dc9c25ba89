"""`smooth` along one dimension of xarray's data."""

import inspect
import itertools
import traceback
from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from nearfit._call import Request
from nearfit._columns import as_numbers
from nearfit._core import DataError, OptionError
from nearfit._fit import Fit
from nearfit._frames import COLUMNS, names_in
from nearfit._groups import find_groups


def smooth_along(dim: Hashable | None, arguments: dict[str, Any]) -> Any:
    """Each series along `dim` on its own."""
    options = dict(arguments)
    y, data = options.pop("y"), options.pop("data", None)
    data = y if data is None else data
    given = {role: options.pop(role) for role in COLUMNS & options.keys()}
    if names := names_in(y, "y", ()):
        variables = {name: _named(data, name) for name in names}
        y = variables[y] if isinstance(y, str) else xarray.Dataset(variables)
    if not isinstance(y, xarray.DataArray | xarray.Dataset):
        raise DataError("data is from xarray, so y must be a DataArray or the name of one")
    dim = _dimension(y, given.get("x"), data) if dim is None else dim
    if dim not in y.dims:
        raise OptionError(f"dim must be one of {list(y.dims)}, not {dim!r}")
    given.setdefault("x", y[dim])
    columns = {role: _variable(value, role, data, dim) for role, value in given.items()}
    if isinstance(y, xarray.DataArray):
        return _smooth_array(y, dim, columns, options)
    inputs = {column.name for column in columns.values()}
    return y.assign(
        {
            name: _smooth_array(variable, dim, columns, options)
            for name, variable in y.data_vars.items()
            if dim in variable.dims and variable.dtype.kind in "fiub" and name not in inputs
        }
    )


def _dimension(y: Any, x: Any, data: Any) -> Hashable:
    x = _named(data, x) if isinstance(x, str) else x
    for dims in (getattr(x, "dims", ()), list(y.dims)):
        if len(dims) == 1:
            return next(iter(dims))  # type: ignore[no-any-return]
    raise OptionError(f"dim must say which of {list(y.dims)} to smooth along")


def _named(data: Any, name: str) -> Any:
    try:
        return data[name]
    except KeyError:
        known = list(getattr(data, "variables", data.coords))
        raise DataError(f"there is no variable {name!r}; the data have {known}") from None


def _variable(value: Any, role: str, data: Any, dim: Hashable) -> Any:
    """As a DataArray that has `dim`."""
    if names := names_in(value, role, data.coords if role == "by" else ()):
        if len(names) > 1:
            raise DataError(f"{role} must be one variable of xarray data, not {names}")
        value = _named(data, names[0])
    if not isinstance(value, xarray.DataArray):
        if np.shape(value) != (data.sizes[dim],):
            raise DataError(
                f"{role} must be a DataArray, or have a value for each of "
                f"the {data.sizes[dim]} steps of {dim!r}"
            )
        value = xarray.DataArray(value, dims=[dim])
    return value if dim in value.dims else value.expand_dims({dim: data.sizes[dim]})


def _smooth_array(y: Any, dim: Hashable, columns: dict[str, Any], options: dict[str, Any]) -> Any:
    for role, column in columns.items():
        if not set(column.dims) <= set(y.dims):
            raise DataError(f"{role} has the dimensions {column.dims}, but y only {y.dims}")
    quantiles = np.ravel(options.get("quantile", ()))
    added = {"quantile": quantiles} if len(quantiles) > 1 else {}
    inputs = [y, *(column.reset_coords(drop=True) for column in columns.values())]
    if any(each.chunks for each in inputs):
        inputs = [each.chunk({dim: -1}) if each.chunks else each for each in inputs]
        options = {"threads": 1} | options  # Dask runs a task on each core already
    smoothed = xarray.apply_ufunc(
        _smooth_block,
        *inputs,
        kwargs={"roles": list(columns), "options": options},
        input_core_dims=[[dim]] * len(inputs),
        output_core_dims=[[dim, *added]],
        dask="parallelized",
        dask_gufunc_kwargs={
            "output_sizes": dict.fromkeys(added, len(quantiles)),
            "meta": np.empty(0),
        },
        keep_attrs=False,
    )
    smoothed = smoothed.transpose(*y.dims, ...).assign_coords(y.coords).assign_coords(added)
    # A derivative has other units.
    return smoothed.rename(y.name).assign_attrs({} if options.get("deriv") else y.attrs)


def _smooth_block(
    y: NDArray[Any], *others: NDArray[Any], roles: list[str], options: dict[str, Any]
) -> NDArray[Any]:
    """The series run along the last axis."""
    y = as_numbers(y, "y")
    quantiles = np.size(options.get("quantile", 0))
    shape = y.shape + (quantiles,) * (quantiles > 1)
    steps = y.shape[-1]
    if np.isnan(y).all():  # as a chunk of land is in data of the sea
        return np.full(shape, np.nan)
    columns = dict(zip(roles, others, strict=True))
    if all(column.size == steps for column in others):  # the series can share their windows
        data = {role: column.ravel() for role, column in columns.items()}
        estimate = _estimate({**data, "y": y.reshape(-1, steps).T, **options})
        return np.moveaxis(estimate.reshape(steps, -1, quantiles), 0, 1).reshape(shape)
    data = {role: np.broadcast_to(column, y.shape).ravel() for role, column in columns.items()}
    series = np.arange(y.size) // steps
    data["by"] = find_groups([series, data["by"]])[1] if "by" in data else series
    return _estimate({**data, "y": y.ravel(), **options}).reshape(shape)


def _estimate(arguments: dict[str, Any]) -> NDArray[Any]:
    """A warning points past the frames of nearfit and xarray, however many those are."""
    stack = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    homes = (frame.f_globals.get("__name__", "").partition(".")[0] for frame in stack)
    within = list(itertools.takewhile({"nearfit", "xarray"}.__contains__, homes))
    return Fit(Request(arguments), warn_from=len(within) + 1).estimate
