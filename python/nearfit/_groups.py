"""The labels of `by`, as the numbers that the core takes and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearfit._core import DataError
from nearfit._frames import decoded, is_arrow
from nearfit._labels import as_codes
from nearfit._types import Floats


@dataclass(frozen=True)
class Groups:
    """`labels` has an array for each column of labels, with the label of group i at i.

    It is None for one column of plain numbers, which are their own codes and have this `dtype`.
    """

    labels: list[NDArray[Any]] | None
    dtype: Any = None

    def restore(self, codes: Floats) -> NDArray[Any]:
        """With several columns of labels, a matrix. A row with no label gets None."""
        missing = np.isnan(codes)
        if self.labels is None:
            return codes if missing.any() else codes.astype(self.dtype, copy=False)
        places = np.where(missing, 0, codes).astype(np.intp)
        if len(self.labels) == 1 and not missing.any():
            return self.labels[0][places]
        labels = np.column_stack([_as_objects(column)[places] for column in self.labels])
        labels[missing] = None
        return labels if len(self.labels) > 1 else labels[:, 0]

    def name(self, code: float) -> str:
        """For a notice."""
        return ", ".join(map(str, self.restore(np.array([code])).ravel()))

    def codes_of(self, columns: Sequence[Any]) -> Floats:
        """Of other rows. A label that is not among these is NaN."""
        others, codes = find_groups(columns)
        if len(columns) != (width := len(self.labels) if self.labels else 1):
            raise DataError(f"by needs {width} columns, as the fit had")
        if self.labels is None:
            return np.asarray(others.restore(codes), np.float64)
        known = {key: code for code, key in enumerate(zip(*self.labels, strict=True))}
        found, places = np.unique(codes, return_inverse=True)
        keys = others.restore(found).reshape(len(found), -1)
        return np.array([known.get(tuple(key), np.nan) for key in keys], np.float64)[places]


def find_groups(columns: Sequence[Any], ordered: bool = False) -> tuple[Groups, Floats]:
    """And the code of each row. If `ordered`, codes rise with the labels or their categories."""
    dtype: Any = getattr(columns[0], "dtype", None)
    plain = isinstance(dtype, np.dtype) and dtype.kind in "iuf"
    if len(columns) == 1 and plain and not np.ma.isMaskedArray(columns[0]):
        codes = _flat(np.asarray(columns[0], np.float64))
        if dtype.kind == "f" or not codes.size or _are_exact(codes):
            return Groups(None, dtype), codes
    each = [_flat(as_codes(column)) for column in columns]
    if len({len(codes) for codes in each}) > 1:
        raise DataError("the columns of by differ in length")
    codes, rows = numbered(each[0])
    for more in each[1:]:
        codes, rows = numbered(codes * len(more) + numbered(more)[0])
    if ordered and len(rows):
        ranks = np.lexsort([_ranks(column, rows) for column in reversed(columns)])
        codes = Groups([np.argsort(ranks)]).restore(codes).astype(np.float64)
        rows = rows[ranks]
    return Groups([_taken(column, rows) for column in columns]), codes


def _are_exact(codes: Floats) -> bool:
    return bool(codes.min() > -(2.0**53) and codes.max() < 2.0**53)


def _flat(codes: Floats) -> Floats:
    if codes.ndim == 1 or codes.shape[1:] == (1,):
        return codes.ravel()
    raise DataError("by must be one column of labels, or a list of names with data=")


def numbered(codes: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The codes from 0 with none left out, and a row of each."""
    rows = np.flatnonzero(codes == codes)
    present = codes[rows]
    small = present.size and present.min() >= 0 and present.max() < len(codes)
    if small and np.array_equal(places := present.astype(np.intp), present):
        places = (np.cumsum(np.bincount(places) > 0) - 1)[places]  # no need to sort
    else:
        places = np.unique(present, return_inverse=True)[1]
    first = np.empty(places.max(initial=-1) + 1, np.intp)
    first[places] = rows
    numbers = np.full(len(codes), np.nan)
    numbers[rows] = places
    return numbers, first


def _taken(column: Any, rows: NDArray[np.intp]) -> NDArray[Any]:
    if isinstance(column, list | tuple):
        labels = np.fromiter((column[row] for row in rows), object, len(rows))
        return (
            np.array(labels.tolist()) if {type(v) for v in labels} in ({int}, {float}) else labels
        )
    if is_arrow(column := decoded(column)) or hasattr(column, "iloc"):
        return np.asarray(column.take(rows)).ravel()
    return np.asarray(column[rows] if hasattr(column, "gather") else np.ravel(column)[rows])


def _ranks(column: Any, rows: NDArray[np.intp]) -> list[int]:
    labels = list(_taken(column, rows))
    declared: Any = getattr(getattr(column, "dtype", None), "categories", None)
    if hasattr(declared, "to_list"):
        declared = declared.to_list()
    elif is_arrow(column) and getattr(column.type, "ordered", False):
        declared = column.unique().dictionary.to_pylist()
    try:
        order = declared if isinstance(declared, list) else sorted(set(labels))
    except TypeError:
        raise DataError("the labels of by have no order, so none is the baseline") from None
    places = {label: place for place, label in enumerate(order)}
    return [places[label] for label in labels]


def _as_objects(labels: NDArray[Any]) -> NDArray[np.object_]:
    """Unlike astype, this keeps dates as dates."""
    return np.fromiter(labels, object, len(labels))
