"""Bounds coverage, width and error, so that no part of the method can go missing.

The bounds lie just beyond what these seeded samples give. A change that improves the method should
tighten them. `python tools/ablate.py` checks that they fail without each part.
"""

import pytest
from study import SETTINGS, measure

# The least coverage on average and at the worst target, and the greatest width and error.
BOUNDS = {
    "line": (97.5, 91, 0.136, 0.0275),
    "sine": (97, 88, 0.195, 0.0469),
    "twelve rows": (94, 89, 0.702, 0.15),
    "faint sine": (90, 68, 0.122, 0.0357),
    "peak": (97.5, 88, 0.243, 0.0554),
    "narrow bump": (97, 90, 0.121, 0.0405),
    "spike": (96.5, 90, 0.0286, 0.0252),
    "burst": (91.5, 54, 0.128, 0.104),
    "blocks": (94.5, 24, 0.0736, 0.0757),
    "growing noise": (96.5, 88, 0.149, 0.0422),
    "skewed x": (96.5, 89, 0.319, 0.0658),
    "gap": (96.5, 86, 0.231, 0.0652),
    "beyond the data": (98, 88, 2.07, 0.694),
    "slope": (97.5, 82, 1.82, 0.711),
    "third derivative": (99, 95, 1.26e3, 122),
    "band": (99.5, 96, 0.477, 0.0554),
    "band and a faint bump": (91.5, 89, 0.457, 0.0661),
    "wide span": (96.5, 87, 0.613, 0.411),
    "corrected": (93.5, 85, 0.161, 0.071),
    "smoothed trend": (93.5, 86, 0.202, 0.06),
    "AR(0.6)": (97, 91, 0.344, 0.0781),
    "AR(0.6) and a peak": (95.5, 89, 0.445, 0.107),
    "AR(0.95)": (97.5, 91, 1.24, 0.16),
    "AR(0.98)": (97.5, 92, 1.09, 0.191),
    "ARMA": (95, 85, 0.443, 0.106),
    "drift": (95, 87, 0.344, 0.0788),
    "AR(2)": (99, 93, 0.508, 0.0848),
    "cycle": (97, 90, 0.546, 0.127),
    "steps": (98, 90, 0.04, 0.00959),
    "subjects": (98, 92, 0.385, 0.0848),
    "subjects as clusters": (98.5, 93, 0.415, 0.0848),
    "clusters": (97, 91, 0.559, 0.111),
    "rare events": (92.5, 85, 0.00315, 0.000767),
    "mostly zero": (94.5, 88, 0.345, 0.0734),
    "2% ones": (94, 89, 0.043, 0.0103),
    "binomial": (97, 89, 0.195, 0.052),
    "binomial, rare": (90.5, 76, 0.0729, 0.0206),
    "binomial steps": (95, 62, 0.377, 0.136),
    "calibration": (93, 74, 0.0725, 0.0341),
    "peaks of counts": (96, 56, 0.283, 0.533),
    "arches of counts": (95.5, 13, 0.624, 0.374),
    "regions": (96.5, 91, 0.343, 0.0866),
    "quantile": (98, 92, 0.363, 0.0862),
    "median of a crash": (98, 89, 0.29, 0.0758),
    "far quantile": (99.5, 96, 0.434, 0.0538),
    "quantile on a floor": (96.5, 88, 13.1, 3.26),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_intervals_cover_and_are_narrow(name):
    coverage, worst, width, error = BOUNDS[name]
    found = measure(name)
    assert found.coverage >= coverage
    assert found.worst >= worst
    assert found.width <= width
    assert found.error <= error
