"""No kind of fit depends on the order of the rows, on units, or on the other targets."""

import functools

import numpy as np
import pytest
from promises import outcome

from nearfit._call import COLUMNS

ROWS = 400
random = np.random.default_rng(5)
X, SECOND = random.uniform(-1, 1, (2, ROWS))
TIED = np.round(X, 1) + 0.01
SIGNAL = np.sin(4 * X) + 0.3 * SECOND + 0.5 * (X > 0)
Y = SIGNAL + 0.3 * random.standard_t(4, ROWS)
YES = (random.random(ROWS) < 1 / (1 + np.exp(-2 * SIGNAL))).astype(float)
COUNTS = random.poisson(np.exp(1 + SIGNAL)).astype(float)
CLUSTER = random.integers(0, 40, ROWS).astype(float)
TREATED = (random.random(ROWS) < 0.15 + 0.7 * (X > 0)).astype(float)
AT = np.array([0.31, -0.95, 0.02, 0.9, -0.47])

ALL = {"intervals": "confidence,prediction,band", "extras": "corrected"}
DATA = {"x": X, "y": Y, "weights": random.uniform(0.2, 2, ROWS)}
CURVE = {**DATA, "at": AT}
SURFACE = {**DATA, "x": np.column_stack([X, SECOND]), "at": np.column_stack([AT, AT[::-1] / 2])}
JOBS = {
    "default": ("fit", {**CURVE, **ALL}),
    "ties": ("fit", {**CURVE, **ALL, "x": TIED}),
    "bandwidth": ("fit", {**CURVE, **ALL, "bandwidth": 0.3, "kernel": "gaussian"}),
    "estimates": ("fit", {**CURVE, "bandwidth": 0.3, "intervals": "none"}),
    "span": ("fit", {**CURVE, **ALL, "span": 0.3, "degree": 2}),
    "third derivative": ("fit", {**CURVE, "deriv": 3}),
    "derivative": ("fit", {**CURVE, "deriv": 1}),
    "degree": ("fit", {**CURVE, "degree": "auto"}),
    **{name: ("fit", {**CURVE, "bandwidth": name}) for name in ("rot", "plugin", "cv", "aicc")},
    "span by gcv": ("fit", {**CURVE, "span": "gcv"}),
    "tied span by gcv": ("fit", {**CURVE, "x": TIED, "span": "gcv"}),
    **{name: ("fit", {**CURVE, "variance": name}) for name in ("hc1", "nn", "constant", "hac")},
    **{f"tied {name}": ("fit", {**CURVE, "x": TIED, "variance": name}) for name in ("nn", "hac")},
    "cluster": ("fit", {**CURVE, "cluster": CLUSTER}),
    "time": ("fit", {**CURVE, "time": CLUSTER}),
    "robust": ("fit", {**CURVE, **ALL, "robust": 2}),
    "tied robust": ("fit", {**CURVE, "x": TIED, "robust": 2}),
    "responses": ("fit", {**CURVE, "y": np.column_stack([Y, np.where(YES, COUNTS, np.nan)])}),
    "binomial": ("fit", {**CURVE, "y": YES, "family": "binomial"}),
    "poisson": ("fit", {**CURVE, "y": COUNTS, "family": "poisson"}),
    "tied poisson": ("fit", {**CURVE, "x": TIED, "y": COUNTS, "family": "poisson"}),
    "quantile": ("fit", {**CURVE, "quantile": 0.3}),
    "tied quantile": ("fit", {**CURVE, "x": TIED, "quantile": 0.3}),
    "surface": ("fit", {**SURFACE, "intervals": "prediction"}),
    "robust surface": ("fit", {**SURFACE, "span": 0.3, "robust": 1}),
    "gradient": ("fit", {**SURFACE, "deriv": 1}),
    "loess": ("loess", CURVE),
    "loess surface": ("loess", SURFACE),
    "rd": ("rd", {**DATA, "cutoff": 0.0}),
    "tied rd": ("rd", {**DATA, "x": TIED, "cutoff": 0.0}),
    "fuzzy rd": ("rd", {**DATA, "cutoff": 0.0, "treatment": TREATED, "covariates": SECOND}),
    "kink": ("rd", {**DATA, "cutoff": 0.0, "deriv": 1, "cluster": CLUSTER}),
}

LEVELS = ["estimate", "corrected", "lower", "upper", "conventional_lower", "conventional_upper"]
LEVELS += ["pred_lower", "pred_upper", "band_lower", "band_upper"]
SPREADS = ["se", "robust_se"]

# Searches and iterations stop short of the last digit.
CLOSE = {"rtol": 1e-5, "atol": 1e-6}


def compute(computation, arguments):
    answer = outcome(computation, arguments)
    assert not isinstance(answer, str), answer
    return next(iter(answer[0].values()))


@functools.cache
def expected(job):
    return compute(*JOBS[job])


def assert_same(job, table, targets=slice(None)):
    for name in table.keys() - {"x"}:
        np.testing.assert_allclose(table[name], expected(job)[name][targets], err_msg=name, **CLOSE)


def converted(items, names, convert):
    return {
        name: convert(value) if name in names and not isinstance(value, str) else value
        for name, value in items.items()
    }


@pytest.mark.parametrize("job", JOBS)
def test_order_of_rows(job):
    computation, arguments = JOBS[job]
    order = np.random.default_rng(1).permutation(ROWS)
    assert_same(job, compute(computation, converted(arguments, COLUMNS, lambda v: v[order])))


@pytest.mark.parametrize("job", [job for job in JOBS if "at" in JOBS[job][1]])
def test_other_targets(job):
    computation, arguments = JOBS[job]
    table = compute(computation, {**arguments, "at": arguments["at"][2:3]})
    assert_same(job, table, slice(2, 3))


@pytest.mark.parametrize("factor", [1e-150, 1e-12, 1e12, 1e150])
@pytest.mark.parametrize("job", JOBS)
def test_scale_of_weights(job, factor):
    computation, arguments = JOBS[job]
    assert_same(job, compute(computation, {**arguments, "weights": factor * arguments["weights"]}))


@pytest.mark.parametrize(
    ("unit", "origin"), [(1e-150, 0), (1e-12, 0), (1e12, 0), (1e150, 0), (1, 1e6)]
)
@pytest.mark.parametrize("job", JOBS)
def test_units_of_x(job, unit, origin):
    computation, arguments = JOBS[job]
    deriv = arguments.get("deriv", 0)
    unit **= 1 / max(1, deriv)
    arguments = converted(arguments, ["x", "at", "cutoff"], lambda x: origin + unit * x)
    table = compute(computation, converted(arguments, ["bandwidth"], lambda h: unit * h))
    table.pop("count", None)  # rounding decides for rows on the edge, which have no weight
    table = converted(table, ["bandwidth", "bias_bandwidth"], lambda h: h / unit)
    assert_same(job, converted(table, LEVELS + SPREADS, lambda y: y * unit**deriv))


@pytest.mark.parametrize(
    ("unit", "origin"), [(1e-150, 0), (1e-12, 0), (1e12, 0), (1e150, 0), (1, 1e6)]
)
@pytest.mark.parametrize("job", [job for job in JOBS if "family" not in JOBS[job][1]])
def test_units_of_y(job, unit, origin):
    computation, arguments = JOBS[job]
    if "treatment" in arguments:
        origin = 0  # the published selector of a fuzzy design takes a ratio of levels
    table = compute(computation, {**arguments, "y": origin + unit * arguments["y"]})
    shift = 0 if computation == "rd" or "deriv" in arguments else origin
    table = converted(table, LEVELS, lambda y: (y - shift) / unit)
    assert_same(job, converted(table, SPREADS, lambda y: y / unit))


def test_order_of_rows_that_a_surface_pools():
    random = np.random.default_rng(2)
    x = random.random((3000, 2))
    y = np.sin(5 * x[:, 0]) + x[:, 1] + random.standard_normal(len(x))
    given, by_y = (
        compute("fit", {"x": x[order], "y": y[order], "grid": 3})
        for order in (slice(None), np.argsort(y))
    )
    np.testing.assert_equal(given, by_y)


@pytest.mark.parametrize(("method", "score"), [("cv", 1e200), ("aicc", 1)])
def test_criterion_is_in_the_units_of_y(method, score):
    plain, scaled = (
        compute("bandwidth", {"x": X, "y": unit * Y, "method": method}) for unit in (1, 1e100)
    )
    shift = np.log(1e200) if method == "aicc" else 0
    np.testing.assert_allclose(scaled["score"], score * plain["score"] + shift, **CLOSE)


@pytest.mark.parametrize(("family", "y"), [("binomial", YES), ("poisson", COUNTS)])
def test_units_of_evenly_tied_x_with_counts(family, y):
    plain, moved = (
        compute("fit", {"x": x[:60], "y": y[:60], "family": family, "grid": 12})
        for x in (TIED, 3.7 * TIED + 100)
    )
    np.testing.assert_allclose(moved["upper"], plain["upper"], **CLOSE)
