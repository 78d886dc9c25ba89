"""A table of a result as an xarray Dataset."""

from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from nearfit._call import Table
from nearfit._display import as_text
from nearfit._layout import grid_steps, leading_shape, shaped
from nearfit._result import Result, Status

# Columns that tell a table's rows apart.
KEYS = ("term", "covariate", "response", "side")
# As the CF conventions write flags.
STATUS_FLAGS = {
    "flag_masks": np.array([int(flag) for flag in Status], np.int32),
    "flag_meanings": " ".join(flag.label for flag in Status),
}


def dataset_of(result: Result, title: str) -> Any:
    """Groups and a surface's axes are dimensions wherever the rows fill them."""
    table = result.tables[title]
    of_rows = title in result._tables_of_rows
    lead = () if of_rows else leading_shape(table)
    each = len(next(iter(table.values()))) // np.prod(lead, dtype=int)
    if "x" in table:
        scattered = ("group" in table and not lead) or "side" in table
        names = _predictor_names(result, table)
        grid = None if of_rows or scattered else grid_steps(table["x"], lead)
        sizes, coords = _targets(table["x"], names, lead, grid, scattered)
    else:
        sizes, coords = {} if lead and each == 1 else {"row": each}, {}
    dims = ["group"] * len(lead) + list(sizes)

    dataset = xarray.Dataset(coords=coords, attrs=_attributes(result))
    for name, values in table.items():
        if name in ("x", "group"):
            continue
        parts = result._parts(name, values.shape[1]) if values.ndim == 2 else {}
        values = values.reshape(len(values), *map(len, parts.values()))
        attributes = STATUS_FLAGS if name == "status" else {}
        dataset[name] = [*dims, *parts], shaped(values, lead, tuple(sizes.values())), attributes
        dataset = dataset.assign_coords(parts)
    if "group" in table:
        labels = result._flat({"group": table["group"]}, None, taken=dataset.variables)
        dataset = _with_groups(dataset, labels, each if lead else None)
    return _keyed(dataset, [key for key in KEYS if key in table])


def _predictor_names(result: Result, table: Table) -> list[str]:
    taken = {*table, "row", "group", "response", "quantile", "predictor", "period"} - {"x"}
    names = result._predictors(table["x"].shape[1] if table["x"].ndim == 2 else 1)
    return [f"{name}_x" if name in taken else name for name in names]


def _targets(
    x: NDArray[Any],
    names: list[str],
    lead: tuple[int, ...],
    grid: tuple[int, ...] | None,
    scattered: bool,
) -> tuple[dict[str, int], dict[str, Any]]:
    """The dimensions within a group, and a coordinate for each predictor."""
    steps = grid or (len(x) // np.prod(lead, dtype=int),)
    places = shaped(x.reshape(len(x), len(names)), lead, steps)
    sizes, coords = {}, {}
    for axis, name in enumerate(names):
        own = places[..., axis]
        if grid:
            own = own[(..., *(slice(None) if i == axis else 0 for i in range(len(grid))))]
        shared = not lead or bool((own == own[0]).all())
        is_axis = grid or (len(names) == 1 and not scattered)
        dim = "row" if not is_axis else name if shared else f"{name}_step"
        sizes[dim] = own.shape[-1]
        coords[name] = (dim, own[0] if lead else own) if shared else (("group", dim), own)
    return sizes, coords


def _with_groups(dataset: Any, labels: Table, each: int | None) -> Any:
    """`each` is the number of rows in a group, if they are a dimension."""
    if each is None:
        return dataset.assign_coords({name: ("row", values) for name, values in labels.items()})
    dataset = dataset.assign_coords({k: ("group", values[::each]) for k, values in labels.items()})
    if len(labels) > 1:
        return dataset.set_index(group=list(labels))
    return dataset.swap_dims(group=next(iter(labels)))


def _keyed(dataset: Any, keys: list[str]) -> Any:
    """A key that every group has, and has once, names the dimension of the rows."""
    dataset = dataset.set_coords(keys)
    if keys and "row" in dataset[keys[0]].dims:
        values = dataset[keys[0]].to_numpy().reshape(-1, dataset.sizes["row"])
        if (values == values[0]).all() and len(set(values[0])) == len(values[0]):
            return dataset.assign_coords({keys[0]: ("row", values[0])}).swap_dims(row=keys[0])
    return dataset


def _attributes(result: Result) -> dict[str, Any]:
    """Numbers and text alone, which a NetCDF file can hold."""
    facts = {k: v if isinstance(v, float) else as_text(v) for k, v in result.facts.items()}
    return facts | ({"notices": "; ".join(result.notices)} if result.notices else {})
