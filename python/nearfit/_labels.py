"""Columns of labels as numbers."""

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
