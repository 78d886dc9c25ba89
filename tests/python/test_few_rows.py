"""Every kind of fit keeps its promises on the fewest rows and the most awkward designs."""

import itertools

import numpy as np
import pytest
from promises import broken_promises, outcome

ALL = "confidence,prediction,band"
OPTIONS = {
    "default": {"intervals": ALL},
    "span": {"span": 0.75, "intervals": ALL},
    **{name: {"bandwidth": name} for name in ("rot", "plugin", "cv")},
    "span by aicc": {"span": "aicc"},
    "any degree": {"degree": "auto"},
    "degree 0": {"degree": 0},
    "slope": {"deriv": 1, "intervals": "band"},
    "curvature": {"deriv": 2},
    "robust": {"robust": 2, "intervals": ALL},
    "tail": {"quantile": 0.9},
    "median": {"quantile": 0.5, "intervals": "band"},
    "binomial": {"family": "binomial", "intervals": "band"},
    "poisson": {"family": "poisson"},
    **{name: {"variance": name, "intervals": ALL} for name in ("nn", "constant")},
    "low level": {"level": 1e-20},
    "surface": {"intervals": "prediction"},
}


def samples(rows):
    random = np.random.default_rng(rows)
    u = random.random(rows)
    tied = np.floor(5 * u)
    for x in (u, np.arange(rows) % 2.0, tied, np.exp(9 * u), 0 * u, u + 1000 * (u > 0.5)):
        for y in (random.standard_normal(rows), 0 * u + 2, 2 * x + 1, 5.0 * (u == u[0])):
            yield x, y


@pytest.mark.parametrize("kind", OPTIONS)
def test_thin_data_never_fail_or_leave_gaps(kind):
    for x, y in itertools.chain(*map(samples, [1, 2, 3, 4, 5, 7, 8, 12, 50])):
        if kind == "surface":
            x = np.column_stack([x, np.sin(np.arange(len(x)))])
        y = {"binomial": 1.0 * (y > 0.5), "poisson": np.floor(abs(y))}.get(kind, y)
        answer = outcome("fit", {"x": x, "y": y, "grid": 5, **OPTIONS[kind]})
        assert not isinstance(answer, str), (answer, x, y)
        assert list(broken_promises(answer)) == [], (x, y)


def test_three_rows_say_why_they_have_no_interval():
    _, _, notices, _ = outcome("fit", {"x": np.array([1.0, 2, 4]), "y": np.array([1.0, 5, 2])})
    assert "200 of the 200 estimates have no interval" in notices[-1]


def test_an_estimate_beyond_a_double_is_an_error():
    x = np.arange(9.0)
    steep = {"x": 1e-200 * x, "y": 1e200 * x, "deriv": 1, "span": 1, "intervals": "none"}
    assert "overflows a double" in outcome("fit", steep)
