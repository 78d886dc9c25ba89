"""Groups, predictions, controls and fixed effects.

The peers of the adjusted fits estimate other things, so no error is shown. nearfit gives its
automatic window and its intervals. fixest fits a straight line in x and no curve; Debian does not
have it, so its rows need it installed from CRAN.
"""

import binsreg
import fastlowess
import numpy as np

import nearfit
from bench.harness import Case, Data, Python, R, count, curve

SIZE = 100  # of a group


def groups(number: int) -> Case:
    def data() -> Data:
        rows = curve(number * SIZE)
        return Data(x=rows.x, y=rows.y, g=np.repeat(np.arange(number), SIZE))

    model = fastlowess.Lowess(0.3, iterations=0, boundary_policy="noboundary", parallel=False)

    def loop(d: Data) -> object:
        return [model.fit(d.x[i : i + SIZE], d.y[i : i + SIZE]) for i in range(0, len(d.x), SIZE)]

    return Case(
        f"groups-{number}",
        f"{number:,} groups of {SIZE} rows, span 0.3, every row",
        data,
        Python(
            "nearfit",
            lambda d: nearfit.fit(d.x, d.y, by=d.g, span=0.3, at="data", intervals="none"),
        ),
        [
            Python("fastlowess, in a loop", loop),
            R(
                "data.table with lowess",
                "d[, lowess(x, y, 0.3, 0), g]",
                setup="d <- data.table::data.table(x, y, g)",
            ),
        ],
    )


def predictions(rows: int) -> Case:
    models: list[nearfit.Fit] = []

    def predict(d: Data) -> object:
        if not models:
            models.append(nearfit.fit(d.x, d.y))
        return models[0].predict(d.x[:5])

    return Case(
        f"predict-{rows}",
        f"{count(rows)} rows, the default model at 5 new targets",
        lambda: curve(rows),
        Python("nearfit", predict),
        [Python("a new fit", lambda d: nearfit.fit(d.x, d.y, at=d.x[:5]))],
    )


def with_controls(rows: int) -> Data:
    data = curve(rows)
    z = np.asfortranarray(data.x[:, None] + np.random.default_rng(3).standard_normal((rows, 3)))
    return Data(x=data.x, y=data.y + z @ [1, 2, 3], z=z)


def beside_bam(rows: int) -> Case:
    # bam takes seven times as long over the same controls as one matrix term.
    call = "bam(y ~ s(x) + X1 + X2 + X3, data = d, discrete = TRUE)"
    setup = "library(mgcv); d <- data.frame(x, y, unname(z))"
    return Case(
        f"bam-{rows}",
        f"{count(rows)} rows, three controls",
        lambda: with_controls(rows),
        Python("nearfit", lambda d: nearfit.fit(d.x, d.y, covariates=d.z)),
        [R("mgcv's bam, discrete", call, setup=setup)],
    )


def beside_binsreg(rows: int) -> Case:
    def rival(d: Data) -> object:
        return binsreg.binsreg(d.y, d.x, w=d.z, nbins=20, cb=(1, 1), noplot=True)

    return Case(
        f"binsreg-{rows}",
        f"{count(rows)} rows, three controls and a band",
        lambda: with_controls(rows),
        Python("nearfit", lambda d: nearfit.fit(d.x, d.y, covariates=d.z, intervals="band")),
        [Python("binsreg", rival)],
    )


def beside_fixest(rows: int, first: int, second: int) -> Case:
    def data() -> Data:
        drawn, random = curve(rows), np.random.default_rng(4)
        labels = np.asfortranarray(random.integers([first, second], size=(rows, 2)))
        return Data(x=drawn.x, y=drawn.y + np.sin(labels).sum(axis=1), labels=labels)

    setup = "d <- data.frame(x, y, a = as.integer(labels[, 1]), b = as.integer(labels[, 2]))"
    return Case(
        f"effects-{first}-{second}",
        f"{count(rows)} rows, effects of {first:,} and {second:,} levels",
        data,
        Python("nearfit", lambda d: nearfit.fit(d.x, d.y, absorb=d.labels)),
        [R("fixest", "fixest::feols(y ~ x | a + b, d, nthreads = 0, notes = FALSE)", setup=setup)],
    )


CASES = [
    groups(5000),
    predictions(10**6),
    beside_bam(200_000),
    beside_binsreg(10**5),
    beside_fixest(10**6, 10_000, 1000),
    beside_fixest(10**6, 200_000, 20_000),
]
