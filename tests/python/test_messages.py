"""A refused option is named with its value, and with choices that the command does take."""

import re

import numpy as np
import pytest

import nearfit
from nearfit import _core

X = np.random.default_rng(1).uniform(-1, 1, 200)
COLUMNS = {"x": X, "y": X + np.random.default_rng(2).normal(size=len(X))}
VALUES = {
    "bandwidth": ["auto", "rot", "cv", "aicc", "mserd", "certwo", 0.5],
    "span": ["auto", "rot", "plugin", "cv", 0.5],
    "variance": ["hc0", "nn", "constant", "hac"],
    "degree": [[1.0, 2.0]],
}


def refusal(command, name, value):
    try:
        _core.call(command, COLUMNS, {name: value})
    except nearfit.OptionError as error:
        return str(error)
    return ""


def words_of(choices):
    return re.sub(r"^.*one of |^(?!.*one of ).*", "", choices).replace(",", " ").split()


@pytest.mark.parametrize("command", ["fit", "rd", "bandwidth", "prediction_weights"])
def test_refusals_are_true(command):
    checked = 0
    for name, values in VALUES.items():
        for value in [*values, "other"]:
            parts = re.fullmatch(
                rf"{name} must be (.*), not (.*?)(?:; in rd, (.*))?", refusal(command, name, value)
            )
            if not parts:
                continue
            choices, given, of_rd = parts.groups()
            assert given.strip('"') == ("a list" if isinstance(value, list) else str(value))
            for word in words_of(of_rd if of_rd and command == "rd" else choices):
                assert not re.search(" must be |not by", refusal(command, name, word))
                checked += 1
    assert checked > 0


def test_rd_lists_its_own_variances():
    with pytest.raises(
        nearfit.OptionError, match=r'one of hc0, hc1, hc2, hc3, nn, hac, not "model"$'
    ):
        nearfit.rd(**COLUMNS, variance="model")


@pytest.mark.parametrize("name", ["kernel", "bias", "intervals", "bandwidth", "variance", "degree"])
def test_no_choice_is_offered_twice(name):
    for choices in refusal("fit", name, "other").split("; in rd"):
        words = words_of(choices.partition(", not")[0])
        assert len(words) == len(set(words))
    assert "other" in refusal("fit", name, "other")
