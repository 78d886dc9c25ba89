"""Any call of the core by name, what holds for every result, and how two results compare."""

import itertools

import numpy as np

from nearfit import Status, _core
from nearfit._call import COLUMNS

NESTED = [
    ("lower", "estimate", "upper"),
    ("band_lower", "lower", "upper", "band_upper"),
    ("pred_lower", "lower", "upper", "pred_upper"),
]
NO_ESTIMATE = Status.EMPTY | Status.REDUCED


def accumulate(columns, options):
    handle = _core.accumulator_open(options)
    _core.accumulator_add(handle, columns, {})
    while _core.accumulator_end_pass(handle, {}):
        _core.accumulator_add(handle, columns, {})
    return _core.accumulator_finish(handle, {})


def outcome(computation, arguments):
    """Tables, facts and notices, or the message of a refusal."""
    columns = {name: value for name, value in arguments.items() if name in COLUMNS}
    options = {name: value for name, value in arguments.items() if name not in COLUMNS}
    try:
        if computation == "accumulator":
            return accumulate(columns, options)
        return _core.call(computation, columns, options)
    except ValueError as refusal:
        return str(refusal)


def broken_promises(answer):
    """Of a fit: limits hold what they should, and nothing is missing without a stated reason."""
    tables, _, _, (codes, _, _) = answer
    explained = "no_interval" in codes
    fit = tables.get("fit")
    if not fit:
        return
    for names in NESTED:
        if all(name in fit for name in names):
            for low, high in itertools.pairwise(names):
                if np.any(fit[low] > fit[high]):
                    yield f"{low} exceeds {high}"
    targets = len(fit["estimate"])
    status = fit.get("status", np.zeros(targets, int)).reshape(targets, -1)
    for name, values in fit.items():
        values = values.reshape(len(values), -1)
        if name in ("x", "status", "count", "bandwidth"):
            continue
        flags = np.repeat(status, values.shape[1] // status.shape[1], axis=1)
        unexplained = ~np.isfinite(values) & (flags & NO_ESTIMATE == 0)
        if unexplained.any() and (name == "estimate" or not explained):
            yield f"{name} is not finite, with no flag"
        if name.endswith("se") and np.any(values < 0):
            yield f"{name} is negative"


def same_results(one, other):
    """In their tables and selected values, to rounding. A refusal's message equals nothing."""
    if isinstance(one, str) or isinstance(other, str):
        return False
    first, second = (
        {(table, name): values for table in tables for name, values in tables[table].items()}
        | {"value": np.array(facts.get("value", 0.0))}
        for tables, facts, *_ in (one, other)
    )
    return first.keys() == second.keys() and all(_same(first[key], second[key]) for key in first)


def _same(one, other):
    if one.shape != other.shape:
        return False
    if one.dtype.kind != "f":
        return np.array_equal(one, other)
    return np.allclose(one, other, rtol=1e-9, atol=1e-12, equal_nan=True)
