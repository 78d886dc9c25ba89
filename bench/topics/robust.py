"""Robust passes and many responses.

nearfit gives estimates alone. fastlowess and R's lowess interpolate between a few exact fits, and
so does scikit-misc; statsmodels fits every row. A robust fit is held against its last pass, made
from the definition with the residuals of nearfit's pass before.
"""

import fastlowess
import numpy as np
from skmisc.loess import loess
from statsmodels.nonparametric.smoothers_lowess import lowess

import nearfit
from bench.harness import Case, Data, Python, R, count, curve, local_fit, sample

SPAN = 0.3
PASSES = 3


def with_outliers(rows: int) -> Data:
    data = curve(rows)
    data.y[::50] += 5 * np.random.default_rng(2).standard_normal(len(data.y[::50]))
    return data


def robust_fit(d: Data, passes: int = PASSES) -> np.ndarray:
    return nearfit.fit(d.x, d.y, span=SPAN, robust=passes, at="data", intervals="none").estimate


def last_pass(d: Data) -> tuple[object, np.ndarray]:
    misfit = np.abs(d.y - robust_fit(d, PASSES - 1))
    weights = (1 - (misfit / (6 * np.median(misfit))) ** 2).clip(0) ** 2
    rows, neighbors = sample(d.x), int(SPAN * len(d.x) + 1e-9)
    fit = local_fit(d.x, d.y, d.x[rows], kernel="tricube", neighbors=neighbors, weights=weights)
    return rows, fit


def beside_interpolation(rows: int) -> Case:
    def rival(label: str, parallel: bool) -> Python:
        model = fastlowess.Lowess(
            SPAN,
            iterations=PASSES,
            scaling_method="mar",
            boundary_policy="noboundary",
            parallel=parallel,
        )
        return Python(label, lambda d: model.fit(d.x, d.y), lambda fit: fit.y)

    return Case(
        f"passes-{rows}",
        f"{count(rows)} rows, span {SPAN}, {PASSES} robust passes, every row",
        lambda: with_outliers(rows),
        Python("nearfit", robust_fit, np.asarray),
        [
            rival("fastlowess", True),
            rival("fastlowess, one thread", False),
            R("R lowess", f"lowess(x, y, f = {SPAN}, iter = {PASSES})", "result$y[rank(x)]"),
        ],
        exact=last_pass,
    )


def beside_statsmodels(rows: int) -> Case:
    settings = {"frac": SPAN, "it": PASSES, "return_sorted": False}
    return Case(
        f"statsmodels-{rows}",
        f"{count(rows)} rows, the same through compat.lowess",
        lambda: with_outliers(rows),
        Python("nearfit", lambda d: nearfit.compat.lowess(d.y, d.x, **settings), np.asarray),
        [Python("statsmodels", lambda d: lowess(d.y, d.x, **settings), np.asarray)],
        exact=last_pass,
    )


def responses(rows: int, columns: int) -> Case:
    def data() -> Data:
        random = np.random.default_rng(3)
        x = random.random(rows)
        waves = np.sin(np.outer(random.uniform(2, 12, columns), x))
        return Data(x=x, y=(waves + 0.3 * random.standard_normal(waves.shape)).T)

    def loop(d: Data) -> list[np.ndarray]:
        fits = []
        for y in d.y.T:
            model = loess(d.x, y, span=SPAN, degree=2, trace_hat="approximate")
            model.fit()
            fits.append(np.array(model.outputs.fitted_values))
        return fits

    def exact(d: Data) -> tuple[object, np.ndarray]:
        chosen, neighbors = sample(d.x), int(SPAN * rows + 1e-9)
        fit = local_fit(
            d.x, d.y[:, -1], d.x[chosen], kernel="tricube", degree=2, neighbors=neighbors
        )
        return chosen, fit

    return Case(
        f"responses-{rows}",
        f"{count(rows)} rows × {columns} responses, span {SPAN}, degree 2, every row",
        data,
        Python(
            "nearfit",
            lambda d: nearfit.fit(d.x, d.y, span=SPAN, degree=2, at="data", intervals="none"),
            lambda fit: fit.estimate[:, -1],
        ),
        [Python("scikit-misc, in a loop", loop, lambda fits: fits[-1])],
        exact=exact,
    )


CASES = [beside_interpolation(10**6), beside_statsmodels(10**4), responses(22_000, 57)]
