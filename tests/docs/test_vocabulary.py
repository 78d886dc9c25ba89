"""The manual's and Python's lists of options are the library's."""

import inspect
import itertools
import typing
from pathlib import Path

import pytest

import nearfit
from nearfit import _core, _types

DOCS = Path(__file__).resolve().parents[2] / "docs"
FUNCTIONS = {
    "fit": nearfit.fit,
    "bandwidth": nearfit.bandwidth,
    "prediction_weights": nearfit.prediction_weights,
    "rd": nearfit.rd,
    "contrast": nearfit.contrast,
    "shape": nearfit.shape,
    "density": nearfit.density,
    "decompose": nearfit.decompose,
    "kernel_constants": nearfit.theory.constants,
    "conditional_error": nearfit.theory.conditional_error,
    "simulate": nearfit.theory.simulate,
}
# Every computation accepts these, whether or not it has a use for them.
OPTIONAL = {"threads", "instructions"}


def options_of(computation):
    return {name for name, uses, _, _ in _core.options if computation in uses}


def words_of(option, computation):
    forms = [
        words for name, uses, words, _ in _core.options if name == option and computation in uses
    ]
    return set(itertools.chain(*forms))


@pytest.mark.parametrize("computation", FUNCTIONS)
def test_a_function_has_the_options_of_its_computation(computation):
    own = {"data", "stream", "per", "mean", *_core.columns}
    arguments = set(inspect.signature(FUNCTIONS[computation]).parameters)
    assert arguments - own <= options_of(computation)
    # These are refused, or have another name there.
    absent = {
        "bandwidth": {"bandwidth"},
        "prediction_weights": {"robust"},
        "conditional_error": {"grid"},
    }
    assert options_of(computation) - arguments - OPTIONAL == absent.get(computation, set())


@pytest.mark.parametrize(
    ("literal", "option", "computation"),
    [
        (_types.Kernel, "kernel", "fit"),
        (_types.Selector, "bandwidth", "fit"),
        (_types.RdSelector, "bandwidth", "rd"),
        (_types.Variance, "variance", "fit"),
        (_types.Bias, "bias", "fit"),
        (_types.Family, "family", "fit"),
        (_types.Measure, "measure", "contrast"),
        (_types.Null, "null", "shape"),
    ],
)
def test_a_type_has_the_words_of_its_option(literal, option, computation):
    assert set(typing.get_args(literal)) == words_of(option, computation)


def test_the_manual_lists_every_column_and_option_of_a_fit():
    page = (DOCS / "options.md").read_text()
    named = [*_core.columns, *options_of("fit")]
    words = [word for option in options_of("fit") - {"scale"} for word in words_of(option, "fit")]
    unlisted = {name for name in named + words if f"`{name}`" not in page}
    assert unlisted <= {"hc1", "hc2", *words_of("kernel", "fit")}  # given as a range and by a link


def table_of_conflicts():
    rows = ["| these | cannot be used | because |", "|---|---|---|"]
    for (where, why), same in itertools.groupby(_core.conflicts, lambda conflict: conflict[1:]):
        rows.append(f"| {', '.join(setting for setting, _, _ in same)} | {where} | {why} |")
    return "\n".join(rows)


def test_the_manual_has_the_librarys_table_of_conflicts():
    """Run this file to print the table."""
    assert f"\n\n{table_of_conflicts()}\n" in (DOCS / "conflicts.md").read_text()


if __name__ == "__main__":
    print(table_of_conflicts())
