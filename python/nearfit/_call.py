"""Sorts a public function's arguments into columns and options, and calls the core."""

import warnings
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from nearfit import _core
from nearfit._axis import LENGTHS, POSITIONS, Axis, axis_for
from nearfit._columns import (
    FLOAT64,
    as_array,
    as_codes,
    as_numbers,
    column_names,
    is_frame,
    is_name,
    look_up,
    side_by_side,
    time_zone,
    unrounded,
)
from nearfit._core import DataError, OptionError

Table = dict[str, NDArray[Any]]
Answer = tuple[dict[str, Table], dict[str, Any], list[str]]

COLUMNS = frozenset(
    {"x", "y", "weights", "trials", "exposure", "cluster", "time", "treatment", "covariates"}
)
PLAIN_TYPES = frozenset({str, float, int, bool})


class NearfitWarning(UserWarning):
    """The notices of one call, such as the counts of flagged targets."""


class Request:
    """Columns and options as the core takes them, and what it needs to restore the user's units.

    `arguments` are a public function's own, None meaning not given. Those named in `COLUMNS`
    are columns, `data` and `per` say how to read them, and the rest are options of the core.
    `x` must come before the options, which are read in its units.
    """

    axis: Axis | None = None
    original_x: NDArray[Any] | None = None
    original_at: NDArray[Any] | None = None

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.columns: Table = {}
        self.options: dict[str, Any] = {}
        self.names: dict[str, list[str]] = {}
        data = arguments.get("data")
        per = arguments.get("per")
        for name, value in arguments.items():
            if value is None:
                continue
            if name in COLUMNS:
                if type(value) is ndarray and value.dtype is FLOAT64 and per is None:
                    self.columns[name] = value
                else:
                    self._add_column(name, value, data, per)
            elif type(value) in PLAIN_TYPES and self.axis is None and name != "per":
                self.options[name] = value
            elif name != "data" and name != "per":
                self.set_option(name, value)
        if "at" in self.options:
            self.check_targets()

    def _add_column(self, name: str, value: Any, data: Any, per: Any) -> None:
        if data is None and isinstance(value, str):
            raise DataError(f"{name} is the name {value!r}, so data= must hold that column")
        if data is not None and is_name(value):
            self.names[name] = [str(value)]
            value = look_up(data, value)
        elif data is not None and _lists_names(value, name):
            self.names[name] = list(value)
            value = side_by_side([look_up(data, column) for column in value], name)
        elif names := column_names(value):
            self.names[name] = names

        if name == "cluster":
            self.columns[name] = as_codes(value)
            return
        array = as_array(value, name)
        axis = None
        if name == "x":
            array = unrounded(value, array)
            self.axis = axis = axis_for(array, per, time_zone(value))
            self.original_x = array.copy() if axis else None
        elif name == "time":
            array = unrounded(value, array)
            axis = axis_for(array)
        self.columns[name] = axis.positions(array, name) if axis else as_numbers(array, name)

    def set_option(self, name: str, value: Any) -> None:
        """From the user's units and containers."""
        if name == "at":
            value = self._predictors_of(value)
        if isinstance(value, str | bool | np.bool_):
            value = value.item() if isinstance(value, np.generic) else value
        elif isinstance(value, list | tuple | set | frozenset) and _are_words(value):
            value = ",".join(value)
        elif self.axis and name in POSITIONS:
            if name == "at":
                self.original_at = as_array(value, name).flatten()
            value = self.axis.positions(value, name)
        elif self.axis and name in LENGTHS:
            value = self.axis.lengths(value, name).copy()
        else:
            try:
                value = as_numbers(value, name)
            except DataError as error:
                raise OptionError(str(error)) from None
            if name != "at":  # the only one that is not used again
                value = value.copy()
        self.options[name] = value

    def _predictors_of(self, at: Any) -> Any:
        """Named targets are matched to named predictors, whatever their order."""
        if "x" not in self.names or not (is_frame(at) or isinstance(at, dict)):
            return at
        labels = {str(label): label for label in (at.columns if is_frame(at) else at)}
        return side_by_side([at[look_up(labels, name)] for name in self.names["x"]], "at")

    def check_targets(self) -> None:
        """The core sees `at` as a flat list, so it cannot tell that its shape is wrong."""
        at, x = self.options["at"], self.columns.get("x")
        if type(at) is not ndarray or x is None:
            return
        predictors = x.shape[1] if x.ndim == 2 else 1
        if at.ndim > 2 or ((predictors > 1 or at.ndim == 2) and at.shape[-1:] != (predictors,)):
            raise OptionError(
                f"at has the shape {at.shape}, and needs a row for each target and "
                f"a column for each of the {predictors} predictors"
            )

    def run(self, computation: str, *, warn_from: int | None = 2) -> Answer:
        """Calls the core. A warning points `warn_from` frames above the caller's."""
        answer = _core.call(computation, self.columns, self.options)
        if self.axis or answer[2]:
            self.present(answer, warn_from and warn_from + 1)
        return answer

    def present(self, answer: Answer, warn_from: int | None) -> None:
        """Restores the user's units in place, and raises the notices as one warning."""
        tables, facts, notices = answer
        if self.axis:
            for table in tables.values():
                self._restore(self.axis, table)
            self._restore(self.axis, facts)
            self._echo_targets(next(iter(tables.values()), {}))
        if notices and warn_from:
            warnings.warn("; ".join(notices), NearfitWarning, stacklevel=warn_from + 1)

    @staticmethod
    def _restore(axis: Axis, items: dict[str, Any]) -> None:
        for name, value in items.items():
            if isinstance(value, str):
                continue
            if name in POSITIONS:
                items[name] = axis.restore_positions(np.asarray(value))[()]
            elif name in LENGTHS:
                items[name] = axis.restore_lengths(np.asarray(value))[()]

    def _echo_targets(self, table: Table) -> None:
        """Targets that the user gave come back as they were, not rounded twice."""
        at = self.options.get("at")
        given = self.original_x if isinstance(at, str) else self.original_at
        if at is not None and given is not None and "x" in table:
            table["x"] = given.flatten()


def _are_words(values: Any) -> bool:
    return bool(values) and all(isinstance(value, str) for value in values)


def _lists_names(value: Any, column: str) -> bool:
    return column != "cluster" and isinstance(value, list | tuple) and _are_words(value)
