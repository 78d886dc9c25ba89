"""Covariates that hold categories, as indicators."""

from typing import Any

import numpy as np

from nearfit._core import DataError
from nearfit._frames import is_arrow
from nearfit._groups import find_groups

MOST_LEVELS = 1000


def with_dummies(names: list[str], columns: list[Any]) -> tuple[list[str], list[Any]]:
    """Each column of categories becomes a column of 0 and 1 for every level but its first."""
    pairs = []
    for name, column in zip(names or [""], columns, strict=False):
        pairs += _dummies(name, column) if _holds_categories(column) else [(name, column)]
    return [name for name, _ in pairs if name], [column for _, column in pairs]


def _dummies(name: str, column: Any) -> list[tuple[str, Any]]:
    groups, codes = find_groups([column], ordered=True)
    levels = list(enumerate(groups.labels[0] if groups.labels else ())) or [(0, "")]
    if len(levels) > MOST_LEVELS:
        raise DataError(
            f"the covariate {name} has {len(levels):,} categories, and may have {MOST_LEVELS:,}; "
            "a fit takes any number in absorb"
        )
    # A lone level stays, so that its missing values still drop their rows.
    return [
        (f"{name}[{level}]", (codes == code) + 0 * codes) for code, level in levels[1:] or levels
    ]


def _holds_categories(column: Any) -> bool:
    """Declared ones, or text. Text with a number in it is more likely a column of numbers."""
    kind = str(column.type if is_arrow(column) else getattr(column, "dtype", "object")).lower()
    if kind.startswith(("categor", "enum", "dictionary")):
        return True
    if not kind.startswith(("object", "str", "large_str", "<u")) or np.ndim(column) != 1:
        return False
    (labels,) = find_groups([column])[0].labels or [np.empty(0)]
    return len(labels) > 0 and all(isinstance(v, str) and not _reads_as_number(v) for v in labels)


def _reads_as_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
