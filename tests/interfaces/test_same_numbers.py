"""R, Python and the command give the same numbers for the same options."""

import datetime
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nearfit
from nearfit import _core

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("NEARFIT", ROOT / "build/release/nearfit")).resolve()

COLUMNS = set(_core.columns)
DAY = datetime.timedelta(days=1)
SLOPES = {"deriv": 1, "at": "data", "intervals": "none"}

# The options of a case, where x and y are the columns of those names unless it says otherwise.
FITS = {
    "defaults": {},
    "loess": {"span": 0.3, "degree": 2, "at": "data", "intervals": "none"},
    "slope": {"bandwidth": 0.2, "kernel": "gaussian", "deriv": 1, "at": [0.9, 0.0, 0.5]},
    "intervals": {"intervals": ["prediction", "band"], "level": 0.9, "extras": "corrected"},
    "selected": {"bandwidth": "cv", "weights": "w", "variance": "hc1", "grid": 31},
    "period": {"period": 1.25, "grid": 31},
    "robust": {"neighbors": 60, "robust": 2},
    "clusters": {"cluster": "label"},
    "corrected": {"bandwidth": 0.2, "bias": "corrected", "grid": 31},
    "ignored": {"span": 0.4, "bias": "ignored", "variance": "model", "grid": 31},
    "serial": {"time": "z", "variance": "hac"},
    "missing": {"y": "gappy", "span": 0.4, "at": "data"},
    "responses": {"y": ["y", "z"], "span": 0.4},
    "surface": {"x": ["x", "z"], "span": 0.5, "grid": 6},
    "binomial": {"y": "k", "family": "binomial", "trials": "n"},
    "poisson": {"y": "k", "family": "poisson", "exposure": "w"},
    "quantiles": {"quantile": [0.1, 0.5], "grid": 20},
    "groups": {"by": "part", "grid": 11},
    "grouped_rows": {"by": "part", "y": "gappy", "span": 0.6, "at": "data"},
    "controls": {"covariates": ["z", "part"], "absorb": "label", "weights": "w", "grid": 11},
    "two_way": {"covariates": ["z"], "cluster": ["label", "batch"], "grid": 11},
    "dates": {"x": "date", "bandwidth": 200 * DAY, "at": "data"},
    # Between two days: in weeks, rounding decides whether `count` has a row on the very edge.
    "weekly": {"x": "date", "bandwidth": 200.5 * DAY, "per": 7 * DAY, **SLOPES},
    "times": {"x": "moment", "bandwidth": 2 * DAY, **SLOPES},
}
CASES = {
    **{name: ("fit", options) for name, options in FITS.items()},
    "bandwidth": ("bandwidth", {"method": "gcv", "kernel": "biweight"}),
    "seasons": ("decompose", {"period": 0.1, "y": "gappy", "weights": "w", "robust": 1}),
    "contrast": ("contrast", {"by": "part", "covariates": ["z", "w"], "grid": 11}),
    "ratio": ("contrast", {"y": "k", "family": "poisson", "reference": 0.5, "measure": "ratio"}),
    "shape": ("shape", {"null": "linear", "absorb": "label"}),
    "shapes": ("shape", {"y": ["y", "z"], "by": "part"}),
    "rd": ("rd", {"cutoff": 0.5}),
    "grouped_rd": ("rd", {"cutoff": 0.5, "by": "part"}),
    "checked": ("rd", {"cutoff": 0.5, "balance": ["z", "w"], "absorb": "label", "donut": 0.01}),
    "fuzzy": ("rd", {"cutoff": 0.5, "treatment": "treated", "covariates": ["z", "w"]}),
}
CASES = {name: (kind, {"x": "x", "y": "y"} | options) for name, (kind, options) in CASES.items()}
CASES |= {
    "density": ("density", {"x": "x", "weights": "w", "by": "part", "intervals": "band"}),
    "bounded_density": ("density", {"x": "x", "bounds": [0, 1], "deriv": 1, "at": "data"}),
    "density_of_times": ("density", {"x": "moment", "period": DAY, "per": DAY / 24, "grid": 9}),
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Numbers are multiples of 2^-20, which every reader takes exactly."""
    random = np.random.default_rng(5)
    x, z, w, noise = random.integers(1, 2**20, (4, 400)) / 2**20
    y = np.round((np.sin(6 * x) + noise) * 2**20) / 2**20
    frame = pd.DataFrame({"x": x, "y": y, "z": z, "w": w, "gappy": np.where(z < 0.1, np.nan, y)})
    frame["label"] = random.choice(list("abcdefghijklmnopqrstuvwxyz"), len(x))
    frame["n"] = random.integers(1, 20, len(x))
    frame["k"] = random.binomial(frame.n, 0.2 + 0.6 * x)
    frame["part"] = np.where(frame.label < "m", "early", "late")
    frame["batch"] = "b" + frame.n.astype(str)
    frame["treated"] = ((x > 0.5) & (noise > 0.2)).astype(int)
    frame["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.round(1000 * x), "D")
    frame["moment"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.round(1e6 * x), "s")
    path = tmp_path_factory.mktemp("interfaces") / "table.csv"
    frame.to_csv(path, index=False, float_format="%.20f")
    return frame, path


def in_r(name, value):
    if name in COLUMNS:
        return f"d[c({json.dumps(value)[1:-1]})]" if isinstance(value, list) else f"d${value}"
    if isinstance(value, datetime.timedelta):
        return f"as.difftime({value / DAY}, units = 'days')"
    return f"c({json.dumps(value).strip('[]')})"


def r_call(kind, options):
    function = {"fit": "xy"}.get(kind, kind)
    return f"nearfit_{function}({', '.join(f'{k} = {in_r(k, v)}' for k, v in options.items())})"


@pytest.fixture(scope="module")
def from_r(table):
    """One session writes each case's main table, a file of doubles for each column."""
    folder = table[1].parent
    script = [
        "library(nearfit)",
        "d <- read.csv('table.csv', colClasses = c(date = 'Date'))",
        "d$moment <- as.POSIXct(d$moment, tz = 'UTC')",
        "keep <- function(result, case) {",
        "  columns <- Filter(is.numeric, as.data.frame(result))",
        "  for (n in names(columns)) writeBin(as.double(columns[[n]]), paste0(case, '-', n))",
        "}",
        *(f"try(keep({r_call(*case)}, '{name}'))" for name, case in CASES.items()),
    ]
    (folder / "cases.R").write_text("\n".join(script))
    environment = os.environ | {"R_LIBS": str(ROOT / "build/r-library")}
    subprocess.run(["Rscript", "cases.R"], cwd=folder, env=environment, check=True)
    return lambda case, column: np.fromfile(folder / f"{case}-{column}")


def from_command(kind, options, path):
    words = []
    for name, value in options.items():
        text = f"{value / DAY}d" if isinstance(value, datetime.timedelta) else value
        text = ",".join(map(str, text)) if isinstance(text, list) else str(text)
        words += [f"-{name}" if len(name) == 1 else f"--{name}", text]
    output = path.with_name("output.csv")
    subprocess.run([COMMAND, kind, path, *words, "--quiet", "-o", output], check=True)
    return pd.read_csv(output, dtype=str)


@pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
@pytest.mark.parametrize("case", CASES)
def test_the_interfaces_agree(case, table, from_r):
    kind, options = CASES[case]
    frame, path = table
    python = next(iter(getattr(nearfit, kind)(data=frame, **options).tables.values()))
    command = from_command(kind, options, path)
    numeric = [name for name in python if python[name].dtype.kind in "fi" and name != "status"]
    assert len(numeric) >= 2
    # Each interface has its own origin and unit of time, and so its own rounding.
    tolerance = 1e-9 if case in ("dates", "weekly", "times", "density_of_times") else 0
    for name in numeric:
        expected = python[name].ravel(order="F")
        np.testing.assert_allclose(from_r(case, name), expected, rtol=tolerance, err_msg=name)
        first = command.columns.str.startswith(name).argmax()
        width = len(expected) // len(command)
        written = command.iloc[:, first : first + width].to_numpy(float).ravel(order="F")
        np.testing.assert_allclose(written, expected, rtol=tolerance, err_msg=name)
