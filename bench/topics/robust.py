"""Drop-in lowess and many responses.

nearfit gives estimates alone. scikit-misc interpolates between a few exact fits; statsmodels fits
every row.
"""

import numpy as np
from skmisc.loess import loess
from statsmodels.nonparametric.smoothers_lowess import lowess

import nearfit
from bench.harness import Case, Data, Python, count, local_fit, sample
from bench.topics.estimates import PASSES, SPAN, last_pass, with_outliers


def beside_statsmodels(rows: int) -> Case:
    settings = {"frac": SPAN, "it": PASSES, "return_sorted": False}
    return Case(
        f"statsmodels-{rows}",
        f"{count(rows)} rows, span {SPAN}, {PASSES} robust passes, compat.lowess",
        lambda: with_outliers(rows),
        Python("nearfit", lambda d: nearfit.compat.lowess(d.y, d.x, **settings), np.asarray),
        [Python("statsmodels", lambda d: lowess(d.y, d.x, **settings), np.asarray)],
        exact=last_pass(rows, SPAN, PASSES),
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


CASES = [beside_statsmodels(10**4), responses(22_000, 57)]
