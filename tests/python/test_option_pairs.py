"""Each pair of options and columns works or is refused by name, and neither is ignored."""

import functools
import itertools
import re

import numpy as np
import pytest
from promises import broken_promises, outcome, same_results

from nearfit._call import COLUMNS

ROWS = 240
random = np.random.default_rng(11)
X = random.uniform(-1, 1, ROWS)
SECOND = random.uniform(-1, 1, ROWS)
TIME = random.permutation(ROWS).astype(float)
CLUSTER = np.floor(15 * (X + 1) + 2 * random.random(ROWS))
SIGNAL = np.sin(4 * X) + 0.5 * np.cos(3 * SECOND) + 0.5 * (X > 0)
Y = SIGNAL + 0.3 * random.standard_t(4, ROWS) + 0.4 * np.sin(TIME / 4) + 0.3 * np.sin(7 * CLUSTER)
YES = (random.random(ROWS) < 1 / (1 + np.exp(-2 * SIGNAL))).astype(float)
COUNTS = random.poisson(np.exp(1 + SIGNAL)).astype(float)

# No value is a default, so each has to make a difference.
SETTINGS = [
    ("weights", random.uniform(0.2, 2, ROWS)),
    ("trials", random.integers(1, 4, ROWS).astype(float)),
    ("exposure", random.uniform(0.5, 2, ROWS)),
    ("cluster", CLUSTER),
    ("time", TIME),
    ("treatment", (random.random(ROWS) < 0.15 + 0.7 * (X > 0)).astype(float)),
    ("covariates", np.cos(3 * SECOND)),
    ("balance", np.sin(5 * SECOND)),
    ("absorb", np.floor(4 * (SECOND + 1))),
    ("by", 1.0 * (SECOND > 0)),
    ("reference", 0.2),
    ("measure", "ratio"),
    ("null", "linear"),
    ("at", np.array([0.1, 0.4, 0.2, 0.9])),
    ("at", "data"),
    ("grid", 7),
    *(("degree", degree) for degree in (0, 3, "auto")),
    ("deriv", 1),
    *(("kernel", kernel) for kernel in ("gaussian", "uniform")),
    *(("bandwidth", h) for h in (0.45, "rot", "plugin", "cv", "gcv", "aicc", "msetwo", "cerrd")),
    ("bandwidth", np.array([0.4, 0.5])),
    ("bandwidth", np.array([0.4, 0.5, 0.6, 0.7])),
    *(("span", span) for span in (0.4, "cv", "auto")),
    ("neighbors", 70),
    ("period", 2.05),
    ("bounds", np.array([-1.0, 1.0])),
    ("robust", 1),
    *(("family", family) for family in ("binomial", "poisson")),
    ("quantile", 0.3),
    ("quantile", np.array([0.3, 0.6])),
    *(("intervals", kind) for kind in ("none", "prediction", "band")),
    ("level", 0.8),
    *(("variance", kind) for kind in ("hc0", "hc2", "constant", "hac")),
    ("bias", "ignored"),
    ("bias", "bounded"),
    ("curvature", 3.0),
    *(("extras", extra) for extra in ("corrected", "residuals")),
    ("tolerance", 0.1),
    ("scale", False),
    ("wide_span", 2),
    ("parametric", np.array([0.0, 1.0])),
    ("drop_square", np.array([1.0, 0.0])),
    ("cutoff", 0.1),
    ("bias_bandwidth", 0.8),
    ("bias_degree", 5),
    ("sensitivity", True),
    ("density", True),
    ("placebo", "auto"),
    ("placebo", np.array([-0.5, 0.5])),
    ("donut", "auto"),
    ("donut", np.array([0.02, 0.05])),
    ("bins", 3),
    ("boundary", 0.3),
    ("support", np.array([-0.2, 0.7])),
    ("order", 11),
    ("truth", np.array([1.0, 2.0, 3.0, 4.0])),
    ("sigma", 0.3),
    ("rows", 90),
    ("mean", "sine"),
    ("design", "skewed"),
    ("noise", "heavy"),
    ("replications", 40),
    ("seed", 2),
]

XY = {"x": X, "y": Y}
SURFACE = {"x": np.column_stack([X, 3 * SECOND]), "y": Y}
JOBS = {
    "curve": ("fit", XY),
    "given window": ("fit", {**XY, "bandwidth": 0.3}),
    "responses": ("fit", {"x": X, "y": np.column_stack([Y, np.where(TIME < 9, np.nan, COUNTS)])}),
    "binomial": ("fit", {"x": X, "y": YES, "family": "binomial", "grid": 12}),
    "poisson": ("fit", {"x": X, "y": COUNTS, "family": "poisson", "grid": 12}),
    "quantile": ("fit", {**XY, "quantile": 0.7, "grid": 12}),
    "surface": ("fit", {**SURFACE, "grid": 4}),
    "contrast": ("contrast", {"x": X, "y": Y + 5, "by": 1.0 * (TIME > 99), "grid": 6}),
    "shape": ("shape", {"x": X, "y": Y - 0.7 * SIGNAL}),
    "density": ("density", {"x": X}),
    "bandwidth": ("bandwidth", XY),
    "weights": ("prediction_weights", XY),
    "loess": ("loess", SURFACE),
    "rd": ("rd", XY),
    "error": ("conditional_error", {**XY, "bandwidth": 0.3}),
    "kernel": ("kernel_constants", {}),
    "simulate": (
        "simulate",
        {"rows": 60, "at": np.linspace(0, 1, 9), "replications": 30, "bandwidth": 0.3},
    ),
    "accumulator": ("accumulator", XY),
}


def label(setting):
    name, value = setting
    return f"{name}[{len(value)}]" if isinstance(value, np.ndarray) else f"{name}={value}"


def rightly_idle(job, setting, others):
    """Whether there is a reason for `setting` to change nothing beside `others`."""
    if job == "surface" and setting in ("bandwidth=cv", "bandwidth=gcv", "bandwidth=aicc"):
        return True  # the default is aicc, and a search in steps may lead the others to agree
    if job == "simulate" and setting.startswith("variance="):
        return True  # they move only the coverage, a count of few samples
    reasons = {
        "degree=0": job == "bandwidth",  # a formula gives it the bandwidth of degree 1
        "degree=auto": True,  # it may choose the usual degree
        "tolerance=0.1": True,  # it allows an error, but so few targets are quickest done exactly
        # The default with time. It and cluster steer a selector only if the errors bear them out.
        "variance=hac": "time[240]" in others or "intervals=none" in others,
        "cluster[240]": job == "weights" or "intervals=none" in others or "quantile=0.3" in others,
        "bandwidth=cerrd": "degree=0" in others,  # its rate is then that of mserd
        "drop_square[2]": "degree=0" in others,  # as in R, where there is no square to drop
        "scale=False": "parametric[2]" in others,  # one predictor is left to measure distance in
    }
    return reasons.get(setting, False)


def faults(job):
    computation, base = JOBS[job]
    settings = {
        label(setting): setting
        for setting in SETTINGS
        if ("x" in base or setting[0] not in COLUMNS) and base.get(setting[0]) is not setting[1]
    }

    @functools.cache
    def run(*labels):
        given = dict(settings[one] for one in labels)
        usual = {name: value for name, value in base.items() if name != "grid" or "at" not in given}
        return outcome(computation, usual | given)

    for labels in [*zip(settings), *itertools.combinations(settings, 2)]:
        if len({settings[one][0] for one in labels}) < len(labels):
            continue
        answer = run(*labels)
        if isinstance(answer, str):
            words = [word for one in labels for word in re.split(r"[=\[]", one)]
            if not any(word in answer for word in words if word[0].isalpha()) and not any(
                run(one) == answer for one in labels if len(labels) > 1
            ):
                yield f"{labels}: refused without a name: {answer}"
            continue
        yield from (f"{labels}: {promise}" for promise in broken_promises(answer))
        for one in labels:
            others = [other for other in labels if other != one]
            if same_results(answer, run(*others)) and not rightly_idle(job, one, others):
                yield f"{labels}: {one} is ignored"


@pytest.mark.parametrize("job", JOBS)
def test_each_pair_works_or_is_refused_by_name(job):
    assert list(faults(job)) == []
