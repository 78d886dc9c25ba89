"""Columns of labels as numbers: a code for each cluster, and dummies for a category."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._columns import as_numbers, fits_a_double, is_missing
from nearfit._frames import decoded, is_arrow


def as_codes(labels: Any) -> NDArray[np.float64]:
    """A number for each distinct label, of any type, and NaN for a missing one."""
    if is_arrow(labels := decoded(labels)):
        # Through NumPy, large labels that have nulls among them would be rounded.
        labels = labels.to_pylist() if labels.null_count else np.asarray(labels)
    if hasattr(labels, "factorize"):
        codes = labels.factorize()[0]
        return np.where(codes < 0, np.nan, codes)
    if hasattr(labels, "is_null") and labels.dtype.is_integer():  # the same in polars
        return as_numbers(labels.rank("dense"), "cluster")
    if isinstance(labels, list | tuple):
        array = np.fromiter(labels, dtype=object, count=len(labels))
    else:
        array = np.asarray(labels)
    if array.dtype.kind in "OT":
        each = array.ravel().tolist()
        known = {v: np.nan if is_missing(v) else i for i, v in enumerate(dict.fromkeys(each))}
        codes = np.fromiter(map(known.__getitem__, each), np.float64, len(each))
    elif array.dtype.kind == "f" or (array.dtype.kind in "iub" and fits_a_double(array)):
        codes = array.astype(np.float64, copy=False)
    else:
        inverse = np.unique(array, return_inverse=True)[1]
        codes = np.where(array != array, np.nan, inverse.reshape(array.shape))
    codes = codes.reshape(array.shape)
    return np.where(labels.mask, np.nan, codes) if np.ma.is_masked(labels) else codes


def with_dummies(names: list[str], columns: list[Any]) -> tuple[list[str], list[Any]]:
    """Each column of categories becomes a column of 0 and 1 for every level but its first."""
    pairs = []
    for name, column in zip(names or [""], columns, strict=False):
        pairs += _dummies(name, column) if _holds_categories(column) else [(name, column)]
    return [name for name, _ in pairs if name], [column for _, column in pairs]


def _dummies(name: str, column: Any) -> list[tuple[str, Any]]:
    labels = _as_list(column)
    present = {label for label in set(labels) if not is_missing(label)}
    declared: Any = getattr(getattr(column, "dtype", None), "categories", None)
    order = declared.to_list() if hasattr(declared, "to_list") else sorted(present)
    levels = [level for level in order if level in present] or [""]
    places = {level: place for place, level in enumerate(levels)}
    codes = np.array([places.get(label, np.nan) for label in labels], np.float64)
    # A lone level stays, so that its missing values still drop their rows.
    return [
        (f"{name}[{level}]", np.where(np.isnan(codes), np.nan, codes == places[level]))
        for level in levels[1:] or levels
    ]


def _holds_categories(column: Any) -> bool:
    """Declared ones, or text. Text with a number in it is more likely a column of numbers."""
    kind = str(column.type if is_arrow(column) else getattr(column, "dtype", "object")).lower()
    if kind.startswith(("categor", "enum", "dictionary")):
        return True
    if not kind.startswith(("object", "str", "large_str", "<u")) or np.ndim(column) != 1:
        return False
    present = {label for label in _as_list(column) if not is_missing(label)}
    return bool(present) and all(isinstance(v, str) and not _reads_as_number(v) for v in present)


def _as_list(column: Any) -> list[Any]:
    return list(column.to_pylist() if is_arrow(column := decoded(column)) else column)


def _reads_as_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
