"""The labels of groups that come in pieces."""

import copy
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nearfit._core import DataError
from nearfit._frames import column_names, columns_of, is_frame, refuse_lazy
from nearfit._groups import Groups, find_groups, numbered
from nearfit._types import Floats

Key = tuple[Any, ...]  # a label from each column


class KnownLabels:
    """Numbers labels from 0 as they come. Equal labels are one group, whatever their types."""

    def __init__(self) -> None:
        self.codes: dict[Key, int] = {}
        self.names: dict[str, list[str]] = {}

    def codes_of(self, by: Any) -> Floats:
        """Of each row; NaN if it has no label."""
        refuse_lazy(by, "by")
        groups, codes = find_groups(list(columns_of(by).values()) if is_frame(by) else [by])
        if (labels := groups.labels) is None:
            values, (codes, rows) = codes, numbered(codes)
            labels = [groups.restore(values[rows])]
        names = column_names(by)
        own = self._number(zip(*labels, strict=True), {"by": names} if names else {})
        return np.array([*own, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]

    def adopt(self, other: "KnownLabels") -> list[int]:
        """The number here of each label there."""
        return self._number(other.codes, other.names)

    def name(self, code: float) -> str:
        """For a notice."""
        return ", ".join(map(str, next(islice(self.codes, int(code), None))))

    def groups(self) -> Groups:
        return Groups([_as_array(column) for column in zip(*self.codes, strict=True)])

    def copy(self) -> Self:
        other = copy.copy(self)
        other.codes = self.codes.copy()
        return other

    def _number(self, keys: Iterable[Key], names: dict[str, list[str]]) -> list[int]:
        keys = list(keys)
        if keys and self.codes and len(keys[0]) != (width := len(next(iter(self.codes)))):
            raise DataError(f"by has {len(keys[0])} columns, but earlier rows had {width}")
        self.names = self.names or names
        return [self.codes.setdefault(key, len(self.codes)) for key in keys]


def _as_array(labels: Key) -> NDArray[Any]:
    """Labels from NumPy get their type back, unless that would change one."""
    if len({type(label) for label in labels}) == 1 and isinstance(labels[0], np.generic):
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))
