"""nearfit inside seaborn, plotly, plotnine and scanpy."""

import subprocess
import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.express as px
import plotnine as p9
import pytest
import seaborn as sns
import seaborn.objects as so
import skmisc.loess
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal

import nearfit
from nearfit import _core, compat

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

RANDOM = np.random.default_rng(6)
D = pd.DataFrame({"x": RANDOM.uniform(1, 2, 300), "g": np.resize(["a", "b"], 300)})
D = D.assign(y=np.sin(6 * D.x) + RANDOM.normal(0, 0.3, 300), w=RANDOM.uniform(0.2, 5, 300))
GAPPY = D.assign(y=D.y.where(D.index != 5))


@pytest.fixture(autouse=True)
def clean_up():
    yield
    compat.uninstall()
    plt.close("all")


@pytest.fixture
def calls(monkeypatch):
    """The computations that reach the core."""
    names, call = [], _core.call
    monkeypatch.setattr(_core, "call", lambda name, *rest: names.append(name) or call(name, *rest))
    return names


def layer(data=D, **options):
    plot = p9.ggplot(data, p9.aes("x", "y")) + p9.geom_smooth(**options)
    plot.draw()
    return plot.layers[0].data


def variable_genes():
    import scanpy

    random = np.random.default_rng(0)
    rates = random.lognormal(0, 1, 400) * random.gamma(2, 0.5, (150, 400))
    cells = scanpy.AnnData(random.poisson(rates).astype(np.float32))
    scanpy.pp.highly_variable_genes(cells, flavor="seurat_v3", n_top_genes=50)
    return cells.var.variances_norm.to_numpy()


# The originals of loess interpolate, unless they are told not to.
USES = {
    "regplot": (lambda: sns.regplot(GAPPY, x="x", y="y", lowess=True).lines[-1].get_ydata(), 1e-7),
    "residplot": (lambda: sns.residplot(D, x="x", y="y", lowess=True).lines[-1].get_ydata(), 1e-7),
    "plotly": (lambda: px.scatter(GAPPY, "x", "y", trendline="lowess").data[1].y, 1e-7),
    "plotnine lowess": (lambda: layer(method="lowess", se=False).y, 1e-7),
    "plotnine loess": (lambda: layer(method_args={"surface": "direct"}).y, 1e-7),
    "plotnine interval": (lambda: layer().ymax, 0.05),
    "scanpy": (variable_genes, 0.05),
}


@pytest.mark.parametrize("use", USES)
def test_install_changes_who_computes_and_not_the_curve(use, calls):
    draw, tolerance = USES[use]
    original = draw()
    assert not calls
    with compat.install():
        assert_allclose(draw(), original, rtol=0, atol=tolerance)
    assert calls
    calls.clear()
    assert_array_equal(draw(), original)
    assert not calls


def test_installing_twice_is_undone_once():
    lowess = sm.nonparametric.lowess
    compat.install()
    with compat.install():
        pass
    assert sm.nonparametric.lowess is compat.lowess
    compat.uninstall()
    assert sm.nonparametric.lowess is lowess
    assert sys.modules["skmisc.loess"] is skmisc.loess


FRESH = {
    "later imports": """
import nearfit.compat as compat
compat.install()
import statsmodels.nonparametric.api as api
assert api.lowess is compat.lowess
compat.uninstall()
from skmisc.loess import loess
assert api.lowess is not compat.lowess and loess is not compat.loess
""",
    "absent originals": """
import sys
sys.modules.update(skmisc=None, statsmodels=None)
import nearfit.compat as compat
compat.install()
from skmisc.loess import loess
assert loess is compat.loess
""",
}


@pytest.mark.parametrize("case", FRESH)
def test_install_in_a_fresh_interpreter(case):
    home = Path(nearfit.__file__).parents[1]
    subprocess.run([sys.executable, "-c", FRESH[case]], cwd=home, check=True)


def drawn(plot):
    figure = plt.figure()
    plot.on(figure).plot()
    return figure.axes[0]


def test_the_seaborn_stat_draws_each_groups_fit_and_interval():
    stat = nearfit.seaborn.Smooth(level=0.8)
    lone = pd.DataFrame({"x": [1.5], "y": [0.0], "g": ["c"], "w": [1.0]})
    plot = so.Plot(pd.concat([GAPPY, lone], ignore_index=True), x="x", y="y", color="g")
    ax = drawn(plot.add(so.Line(), stat, weight="w").add(so.Band(), stat, weight="w"))
    for line, band, group in zip(ax.lines, ax.patches, "ab", strict=True):
        fit = nearfit.fit("x", "y", data=GAPPY[D.g == group], weights="w", level=0.8)
        assert_allclose(line.get_xydata(), np.c_[fit.x, fit.estimate])
        assert_allclose(band.get_xy()[:400, 1], np.r_[fit.lower, fit.upper[::-1]])


def test_the_seaborn_stat_follows_the_orientation_and_the_scale():
    plot = so.Plot(D, x="y", y="x").scale(y="log")
    ax = drawn(plot.add(so.Line(), nearfit.seaborn.Smooth(span=0.4), orient="y"))
    fit = nearfit.fit(np.log10(D.x), D.y, span=0.4)
    assert_allclose(ax.lines[0].get_xydata(), np.c_[fit.estimate, 10**fit.x])


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ({"level": 0.8}, {"level": 0.8}),
        ({"span": 0.3, "mapping": p9.aes(weight="w")}, {"span": 0.3, "weights": "w"}),
        ({"method_args": {"bandwidth": 0.2, "robust": 2}}, {"bandwidth": 0.2, "robust": 2}),
    ],
)
def test_the_plotnine_method_draws_the_fit_and_interval(given, options):
    layer(method="loess")  # whose span must not carry over
    found = layer(GAPPY, method=nearfit.plotnine.smooth, **given)
    fit = nearfit.fit("x", "y", data=GAPPY, grid=80, **options)
    assert_allclose(found[["y", "ymin", "ymax"]], np.c_[fit.estimate, fit.lower, fit.upper])


def test_the_plotnine_method_without_an_interval_and_with_two_curves():
    assert "ymin" not in layer(method=nearfit.plotnine.smooth, se=False)
    with pytest.raises(nearfit.OptionError, match="a layer for each quantile"):
        layer(method=nearfit.plotnine.smooth, method_args={"quantile": [0.1, 0.9]})
