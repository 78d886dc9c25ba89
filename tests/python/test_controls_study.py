"""A small seeded run of bench/study/controls.py bounds coverage, width, size and power."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

PATH = Path(__file__).resolve().parents[2] / "bench/study/controls.py"
specification = importlib.util.spec_from_file_location("controls_study", PATH)
study = importlib.util.module_from_spec(specification)
specification.loader.exec_module(study)

SAMPLES = 100


@pytest.mark.parametrize(
    ("design", "widest"),
    [
        ("120 rows, unequal noise", {"curve": 0.9, "coefficients": 0.85, "contrast": 1.8}),
        ("40 by 25 clusters", {"curve": 0.41, "coefficients": 0.21, "contrast": 0.47}),
        ("300 units, 2 periods", {"curve": 0.49, "coefficients": 0.35, "contrast": 0.81}),
        ("AR(0.6) errors", {"curve": 0.5, "coefficients": 0.2, "contrast": 0.56}),
        ("Poisson, 100 units", {"curve": 0.68, "coefficients": 0.29, "contrast": 1.25}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_intervals_cover_and_are_no_wider_than_they_need_be(design, widest):
    found = study.intervals(design, SAMPLES)
    # One interval a sample has a Monte Carlo error of 2.2, and ten along a curve of about 1.
    least = {"curve": 92.5, "contrast": 92.5, "reference": 91}
    assert {kind for kind in found if found[kind][0] < least.get(kind, 88)} == set()
    assert {kind for kind in widest if found[kind][1] > widest[kind]} == set()


@pytest.mark.parametrize(
    ("design", "power"),
    [("120 rows, unequal noise", 28), ("30 clusters of 20", 52), ("AR(0.6) errors", 15)],
)
def test_the_tests_hold_their_size_and_have_power(design, power):
    sizes = list(study.rejections(design, 2 * SAMPLES, 0).values())
    assert np.mean(sizes) <= 7
    assert max(sizes) <= 10
    assert (
        np.mean(list(study.rejections(design, SAMPLES, study.departure(design)).values())) >= power
    )
