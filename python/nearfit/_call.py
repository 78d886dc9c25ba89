"""Sorts a public function's arguments into columns and options, and calls the core."""

import warnings
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from nearfit import _core
from nearfit._axis import Axis, IntegerAxis, axis_for
from nearfit._columns import FLOAT64, as_array, as_numbers, side_by_side, unrounded
from nearfit._core import DataError, OptionError
from nearfit._factors import with_dummies
from nearfit._frames import (
    COLUMNS,
    LABELS,
    are_words,
    column_names,
    columns_of,
    is_frame,
    labels_of,
    look_up,
    names_in,
    refuse_lazy,
    time_zone,
)
from nearfit._groups import Groups, find_groups
from nearfit._index import RowIndex, index_of
from nearfit._labels import as_codes
from nearfit._sources import in_memory

Table = dict[str, NDArray[Any]]
# The notices' codes; the tables that have a row for each input row; and for each column or fact
# in the units of x, whether it is a place and not a distance.
Traits = tuple[list[str], list[str], dict[str, bool]]
Answer = tuple[dict[str, Table], dict[str, Any], list[str], Traits]

POSITIONS = frozenset(name for name, _, _, unit in _core.options if unit == "x")
LENGTHS = frozenset(name for name, _, _, unit in _core.options if unit == "x_distance")
MATRICES = frozenset({"x", "y", "covariates"})
PLAIN_TYPES = frozenset({str, float, int, bool})
# What `at` and `bandwidth` take as text, besides dates and durations.
KEYWORDS = frozenset(word for _, _, words, unit in _core.options if unit for word in words)


class NearfitWarning(UserWarning):
    """The notices of one call, such as the counts of flagged targets."""


class Request:
    """Columns and options as the core takes them, and what it needs to restore the user's units.

    `arguments` are a public function's own, None meaning not given. Those named in `COLUMNS`
    are columns, `data` and `per` say how to read them, and the rest are options of the core.
    `x` must come before the options, which are read in its units.
    """

    axis: Axis | None = None
    groups: Groups | None = None
    original_x: NDArray[Any] | None = None
    original_at: NDArray[Any] | None = None
    row_index: RowIndex | None = None
    at_index: RowIndex | None = None

    def __init__(self, arguments: dict[str, Any], ordered_groups: bool = False) -> None:
        self.columns: Table = {}
        self.options: dict[str, Any] = {}
        self.names: dict[str, list[str]] = {}
        data = arguments.get("data")
        per = arguments.get("per")
        if data is not None:
            data = in_memory(data, arguments)
        for name, value in arguments.items():
            if value is None:
                continue
            if name == "by":
                parts = self.parts_of(name, value, data)
                self.groups, self.columns[name] = find_groups(parts, ordered_groups)
            elif name in LABELS:
                codes = [as_codes(part) for part in self.parts_of(name, value, data)]
                self.columns[name] = codes[0] if len(codes) == 1 else side_by_side(codes, name)
            elif name in COLUMNS:
                doubles = type(value) is ndarray and value.dtype is FLOAT64
                if doubles and per is None and (value.ndim == 1 or name in MATRICES):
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
        parts = self.parts_of(name, value, data)
        value = parts[0] if len(parts) == 1 else side_by_side(parts, name)
        axis = None
        array = as_array(value, name)
        if name not in MATRICES and array.shape[1:] == (1,):
            array = array[:, 0]
        if name == "x":
            array = unrounded(value, array)
            zone = time_zone(value) if array.dtype.kind == "M" else None
            self.axis = axis = axis_for(array, per, zone)
            self.original_x = array.copy() if axis else None
        elif name == "time":
            array = unrounded(value, array)
            axis = axis_for(array)
        self.columns[name] = axis.positions(array, name) if axis else as_numbers(array, name)

    def parts_of(self, name: str, value: Any, data: Any) -> list[Any]:
        """The columns that an argument holds or names. Notes their names and their index."""
        if data is None and isinstance(value, str):
            raise DataError(f"{name} is the name {value!r}, so data= must hold that column")
        if data is not None and (labels := names_in(value, name, data)):
            names, parts = list(map(str, labels)), [look_up(data, label) for label in labels]
        else:
            refuse_lazy(value, name)
            names = column_names(value)
            parts = list(columns_of(value).values()) if is_frame(value) else [value]
        if len(parts) != 1 and name not in MATRICES | LABELS:
            raise DataError(f"{name} must be one column, not {names}")
        for part in parts:
            refuse_lazy(part, name)
            self.row_index = self.row_index or index_of(part)
        if name == "covariates":
            names, parts = with_dummies(names, parts)
        if names:
            self.names[name] = names
        return parts

    def set_option(self, name: str, value: Any) -> None:
        """From the user's units and containers."""
        if name == "at":
            self.at_index = index_of(value)
            value = self._predictors_of(value)
        if name == "bounds":
            value = self._bounds_of(value)
        elif self.axis and name in POSITIONS and not self._is_keyword(value):
            value = self.axis.targets(value, name)
            if name == "at":
                self.original_at = value.flatten()
            value = self.axis.positions(value, name)
        elif self.axis and name in LENGTHS and not self._is_keyword(value):
            value = self.axis.lengths(value, name).copy()
        elif isinstance(value, str | bool | np.bool_):
            value = value.item() if isinstance(value, np.generic) else value
        elif isinstance(value, list | tuple | set | frozenset) and are_words(value):
            value = ",".join(value)
        else:
            value = _option_numbers(value, name)
            if name != "at":  # the only one that is not used again
                value = value.copy()
        self.options[name] = value

    def _bounds_of(self, pair: Any) -> NDArray[np.float64]:
        """Each may be None or infinite, whatever x holds."""
        if isinstance(pair, str) or not np.iterable(pair):
            raise OptionError("bounds must be a pair, such as (0, None)")
        places: list[Any] = []
        for bound in pair:
            if bound is None or (isinstance(bound, float) and not np.isfinite(bound)):
                places.append(np.nan if bound is None else bound)
            elif self.axis:
                places.append(self.axis.positions(self.axis.targets(bound, "bounds"), "bounds"))
            else:
                places.append(_option_numbers(bound, "bounds"))
        return np.hstack([np.empty(0), *places])

    def set_targets(self, at: Any, by: Any) -> None:
        """`by`, or else a data frame `at`, may give each target its group."""
        self.set_option("at", at)
        self.check_targets()
        names, named = self.names.get("by", []), is_frame(at) or isinstance(at, dict)
        labels = {str(label): label for label in labels_of(at)} if named else {}
        if by is not None:
            columns = list(columns_of(by).values()) if is_frame(by) else [by]
        elif names and labels.keys() >= set(names):
            columns = [look_up(at, labels[name]) for name in names]
        else:
            return
        if not self.groups:
            raise OptionError("by cannot be used in a prediction, since the fit has no groups")
        codes = self.groups.codes_of([[by]] if np.isscalar(by) else columns)
        targets = np.size(self.options["at"]) // np.size(self.columns["x"][0])
        self.options["at_by"] = np.resize(codes, targets) if np.isscalar(by) else codes

    def _is_keyword(self, value: Any) -> bool:
        return isinstance(value, str) and (value in KEYWORDS or isinstance(self.axis, IntegerAxis))

    def _predictors_of(self, at: Any) -> Any:
        """Named targets are matched to named predictors, whatever their order."""
        if "x" not in self.names or not (is_frame(at) or isinstance(at, dict)):
            return at
        refuse_lazy(at, "at")
        labels = {str(label): label for label in labels_of(at)}
        columns = [look_up(at, look_up(labels, name)) for name in self.names["x"]]
        return columns[0] if len(columns) == 1 else side_by_side(columns, "at")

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
        answer = _core.call(computation, self.columns, self.with_names(self.options))
        self.present(answer, warn_from and warn_from + 1)
        return answer

    def with_names(self, options: dict[str, Any]) -> dict[str, Any]:
        """These options, and what lets the core name the groups and the covariates."""
        if self.groups:
            options = options | {"name_group": self.groups.name}
        if "covariates" in self.names:
            options = options | {"covariate_names": tuple(self.names["covariates"])}
        return options

    def present(self, answer: Answer, warn_from: int | None) -> None:
        """Restores the user's units and labels in place, and raises the notices as one warning."""
        tables, facts, notices, (_, _, units) = answer
        if self.axis:
            for items in (*tables.values(), facts):
                self._restore(self.axis, items, units)
            self._echo_targets(next(iter(tables.values()), {}))
        if self.groups:
            for table in tables.values():
                if "group" in table:
                    table["group"] = self.groups.restore(table["group"])
            if "baseline" in facts:
                facts["baseline"] = self.groups.restore(np.array([facts["baseline"]]))[0]
        if notices and warn_from:
            warnings.warn("; ".join(notices), NearfitWarning, stacklevel=warn_from + 1)

    @staticmethod
    def _restore(axis: Axis, items: dict[str, Any], units: dict[str, bool]) -> None:
        for name in units.keys() & items.keys():
            restore = axis.restore_positions if units[name] else axis.restore_lengths
            items[name] = restore(np.asarray(items[name]))[()]

    def _echo_targets(self, table: Table) -> None:
        """Targets that the user gave come back as they were, not rounded twice."""
        at = self.options.get("at")
        given = self.original_x if isinstance(at, str) else self.original_at
        if at is not None and given is not None and "x" in table:
            table["x"] = np.resize(given, len(table["x"]))  # for each group in turn


def _option_numbers(value: Any, name: str) -> NDArray[np.float64]:
    try:
        return as_numbers(value, name)
    except DataError as error:
        raise OptionError(str(error)) from None
