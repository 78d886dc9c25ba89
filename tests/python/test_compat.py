"""nearfit.compat, against the originals and where they fail."""

import pickle
import shutil
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

from nearfit import compat, fit
from nearfit.compat import loess, lowess

REAL = {
    "cars": (["speed"], "dist"),
    "mcycle": (["times"], "accel"),
    "ethanol": (["C", "E"], "NOx"),
    "galaxy": (["east.west", "north.south"], "velocity"),
}
EXACT = {"surface": "direct", "statistics": "exact"}
STATISTICS = ["diagonal", "enp", "one_delta", "two_delta", "trace_hat", "residual_scale"]


def real(read, name):
    frame, (predictors, response) = read(name), REAL[name]
    return frame[predictors].to_numpy(float).squeeze(), frame[response].to_numpy(float)


def made(rows=150, predictors=1, seed=0):
    random = np.random.default_rng(seed)
    x = random.random((rows, predictors)) * 10.0 ** np.arange(predictors)
    y = np.sin(5 * x[:, 0]) + x[:, -1] / x[:, -1].max() + 0.2 * random.standard_t(3, rows)
    return x.squeeze(), y


def between(x):
    return (x[:-1:7] + x[1::7]) / 2


def assert_same(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-7)


@pytest.fixture
def their_lowess():
    return pytest.importorskip("statsmodels.nonparametric.smoothers_lowess").lowess


@pytest.mark.parametrize("name", ["cars", "mcycle"])
@pytest.mark.parametrize("it", [0, 1, 3])
@pytest.mark.parametrize("frac", [0.3, 2 / 3, 1])
def test_lowess_matches_statsmodels(their_lowess, real_data, name, it, frac):
    x, y = real(real_data, name)
    for more in [{}, {"return_sorted": False}, {"xvals": between(x)[::-1]}]:
        assert_same(lowess(y, x, frac, it, **more), their_lowess(y, x, frac, it, **more))


def test_lowess_places_missing_values_as_statsmodels_does(their_lowess):
    x, y = made()
    x[3], y[5], y[9] = np.nan, np.nan, np.inf
    for more in [{}, {"return_sorted": False}, {"xvals": np.array([0.7, np.nan, 0.2])}]:
        assert_same(lowess(y, x, **more), their_lowess(y, x, **more))
    with pytest.raises(ValueError, match="nan or inf found in exog"):
        lowess(y, x, missing="raise")


DAYS = np.datetime64("2020-01-01") + np.random.default_rng(3).permutation(150)


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        DAYS.astype("M8[ns]"),
        DAYS - DAYS[0],
        pd.Series(DAYS),
        pd.DatetimeIndex(DAYS).as_unit("ns"),
    ],
)
def test_lowess_counts_dates_as_statsmodels_does(their_lowess, dates):
    _, y = made()
    for more in [{}, {"return_sorted": False}, {"xvals": dates[:9]}]:
        assert_same(lowess(y, dates, 0.3, **more), their_lowess(y, dates, 0.3, **more))


def test_missing_dates_and_targets_in_other_units():
    _, y = made()
    x = np.append(DAYS[:-1], np.datetime64("NaT"))
    days, noon = DAYS[:-1].astype(float), np.array(["2020-02-01T12", "NaT"], "M8[s]")
    assert_same(lowess(y, x), lowess(y[:-1], days))
    assert_same(lowess(y, x, xvals=noon), lowess(y[:-1], days, xvals=[18293.5, np.nan]))
    assert_same(lowess(y, x.astype("M8[ns]"), xvals=noon), lowess(y, x, xvals=noon))
    assert_same(loess(x, y).predict(noon[:1]).values, loess(days, y[:-1]).predict([18293.5]).values)


@pytest.mark.parametrize(
    ("it", "printed"),
    [
        (0, [13.659, 11.145, 8.701, 9.722, 10, *[11.3] * 10, 13, 6.44, 5.596, 5.456, 18.998]),
        (2, [14.811, 12.115, 8.984, 9.676, 10, *[11.346] * 10, 13, 6.734, 5.744, 5.415, 18.998]),
    ],
)
def test_lowess_gives_the_table_of_netlib(it, printed):
    x = [1, 2, 3, 4, 5, *[6] * 10, 8, 10, 12, 14, 50]
    y = [18, 2, 15, 6, 10, 4, 16, 11, 7, 3, 14, 17, 20, 12, 9, 13, 1, 8, 5, 19]
    assert_allclose(lowess(y, x, frac=0.25, it=it)[:, 1], printed, rtol=0, atol=5e-4)


def test_lowess_is_right_on_ties_tiny_units_and_tiny_samples():
    x, y = made()
    assert_same(lowess(y, x * 1e-12, 0.3)[:, 1], lowess(y, x, 0.3, delta=0.1)[:, 1])
    x[:100] = 0
    assert_allclose(lowess(y, x, 0.3, it=0)[:100, 1], y[:100].mean())
    assert lowess([], []).shape == (0, 2)
    assert lowess([4], [1]).tolist() == [[1, 4]]
    assert lowess([4, 6], [2, 1], return_sorted=False).tolist() == [4, 6]


@pytest.mark.parametrize(
    "bad", [{"frac": 1.5}, {"frac": np.nan}, {"it": -1}, {"missing": "omit"}, {"xvals": [[1.0]]}]
)
def test_lowess_names_a_bad_argument(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        lowess(*made(), **bad)


def test_the_translation_of_savgol_filter():
    x, (_, y) = np.arange(150.0), made()
    options = {"kernel": "uniform", "degree": 2, "intervals": "none"}
    assert_same(fit(x, y, at=x, neighbors=7, **options).estimate, signal.savgol_filter(y, 7, 2))
    even = fit(x, y, at=x[4:-4] + 0.5, neighbors=8, **options)
    assert_same(even.estimate, signal.savgol_filter(y, 8, 2)[4:-4])


def unscrambled(x):
    """scikit-misc reads a matrix by rows and takes it for columns."""
    return x.T.copy().reshape(x.shape)


def assert_matches_scikit_misc(x, y, **options):
    theirs = pytest.importorskip("skmisc.loess").loess(unscrambled(x), y, **EXACT, **options)
    ours = loess(x, y, **EXACT, **options)
    ours.fit(), theirs.fit()
    robust = ["pseudovalues"] * ("family" in options)
    for name in ["fitted_values", "fitted_residuals", "robust", *STATISTICS, *robust]:
        assert_same(getattr(ours.outputs, name), getattr(theirs.outputs, name))
    new, their_new = ours.predict(between(x), True), theirs.predict(unscrambled(between(x)), True)
    for name in ["values", "stderr", "df", "residual_scale", "m"]:
        assert_same(getattr(new, name), getattr(their_new, name))
    for alpha in [0.05, 0.2]:
        bounds = new.confidence(alpha)
        margin = stats.t.isf(alpha / 2, their_new.df) * their_new.stderr
        assert_same([bounds.lower, bounds.upper], [new.values - margin, new.values + margin])
        # scikit-misc's own t quantile has only eight digits.
        assert_allclose(their_new.confidence(alpha).upper - new.values, margin, rtol=1e-7)


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize(
    "options", [{}, {"degree": 1, "span": 0.5}, {"span": 1}, {"family": "symmetric"}], ids=str
)
def test_loess_matches_scikit_misc_on_real_data(real_data, name, options):
    assert_matches_scikit_misc(*real(real_data, name), **options)


@pytest.mark.parametrize(
    ("predictors", "options"),
    [
        (1, {"degree": 0, "span": 0.2}),
        (2, {"normalize": False}),
        (2, {"parametric": [False, True], "drop_square": [False, True]}),
        (3, {"family": "symmetric", "iterations": 2}),
        (4, {}),
    ],
    ids=str,
)
def test_loess_matches_scikit_misc_in_every_option(predictors, options):
    assert_matches_scikit_misc(*made(170, predictors), **options)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")
@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("span", [0.75, 2.5])
def test_loess_matches_r(real_data, name, span, tmp_path):
    x, y = real(real_data, name)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    np.savetxt(tmp_path / "rows", np.column_stack([y, weights, x]))
    np.savetxt(tmp_path / "new", between(x))
    script = f"""
        rows <- as.matrix(read.table("rows")); new <- as.matrix(read.table("new"))
        y <- rows[, 1]; x <- rows[, -(1:2), drop = FALSE]
        control <- loess.control(surface = "direct", statistics = "exact")
        m <- loess(y ~ x, weights = rows[, 2], span = {span}, control = control)
        p <- predict(m, new, se = TRUE)
        r <- loess(y ~ x, family = "symmetric", span = {span}, control = control)
        for (v in list(m$fitted, p$fit, p$se.fit, p$df, m$s, r$fitted, predict(r, new), r$s))
          writeLines(paste(sprintf("%.17g", v), collapse = " "))"""
    lines = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True).splitlines()
    model = loess(x, y, weights, span=span)
    new = model.predict(between(x), stderror=True)
    robust = loess(x, y, family="symmetric", span=span, iterations=3)
    ours = [model.outputs.fitted_values, new.values, new.stderr, new.df, new.residual_scale]
    ours += [robust.outputs.fitted_values, robust.predict(between(x)).values]
    ours += [robust.outputs.residual_scale]
    for values, line in zip(ours, lines, strict=True):
        assert_same(values, np.array(line.split(), float))


@pytest.mark.parametrize("predictors", [1, 2])
@pytest.mark.parametrize("span", [0.05, 0.75])
def test_two_delta_from_thinned_rows_is_close(predictors, span):
    x, y = made(1200, predictors)
    usual, exact = (loess(x, y, span=span, statistics=s).outputs for s in ["approximate", "exact"])
    assert usual.one_delta == exact.one_delta
    assert usual.two_delta == pytest.approx(exact.two_delta, abs=0.03 * exact.enp)


@pytest.mark.parametrize("predictors", [1, 2])
def test_standard_errors_on_many_rows(predictors):
    random = np.random.default_rng(1)
    x = random.random((100_000, predictors))
    model = loess(x, x.sum(axis=1) + random.standard_normal(len(x)))
    model.fit()
    new = model.predict(np.full((1, predictors), 0.5), stderror=True)
    assert new.residual_scale == pytest.approx(1, rel=0.01)
    assert abs(new.values[0] - predictors / 2) < 4 * new.stderr[0] < 0.05


def test_fitted_values_do_not_pay_for_statistics(monkeypatch):
    calls, call = [], compat._results._core.call
    monkeypatch.setattr(compat._results._core, "call", lambda *a: calls.append(a[2]) or call(*a))
    model = loess(*made())
    model.fit()
    assert model.outputs.fitted_residuals.shape == (150,)
    assert [(options["intervals"], "extras" in options) for options in calls] == [("none", False)]


@pytest.mark.parametrize("family", ["gaussian", "symmetric"])
@pytest.mark.parametrize("predictors", [1, 2])
def test_weights_are_relative_and_zero_means_absent(predictors, family):
    x, y = made(predictors=predictors)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    weights[:10], y[:10], y[10] = 0, 999, np.nan
    whole = loess(x, y, 100 * weights, family=family)
    part = loess(x[11:], y[11:], weights[11:], family=family)
    assert_same(whole.outputs.fitted_values, part.predict(x).values)
    assert_same(whole.predict(x, True).stderr, part.predict(x, True).stderr)


def test_a_model_keeps_its_own_data_and_pickles():
    x, y = made(predictors=2)
    expected = loess(x, y, span=0.5).outputs.fitted_values
    model = loess(x, y)
    y[:] = 0
    model.model.span = 0.5
    model.fit()
    assert_same(pickle.loads(pickle.dumps(model)).outputs.fitted_values, expected)


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_tiny_sample_gives_its_own_values(rows):
    x, y = np.arange(rows), np.array([3.0, 1, 4])[:rows]
    new = loess(x, y, span=1).predict(x, stderror=True)
    assert_allclose(new.values, y)
    assert np.isnan(new.confidence().lower).all()


@pytest.mark.parametrize(
    "bad",
    [
        {"span": 0},
        {"degree": 3},
        {"family": "poisson"},
        {"surface": "rough"},
        {"parametric": True},
        {"drop_square": [True, False, True]},
        {"weights": [1, 2]},
    ],
    ids=str,
)
def test_loess_names_a_bad_argument(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        loess(*made(predictors=2), **bad).fit()


def stand_in_for_scikit_misc(monkeypatch):
    monkeypatch.setitem(sys.modules, "skmisc", None)  # as if it were not installed
    monkeypatch.setitem(sys.modules, "skmisc.loess", compat)


def test_plotnine_draws_the_same_band(monkeypatch):
    pytest.importorskip("skmisc")
    smooth = pytest.importorskip("plotnine.stats.smoothers").loess
    data = pd.DataFrame(dict(zip("xy", made(), strict=True)))
    arguments = data, np.linspace(0.1, 0.9, 80), {"span": 0.75, "se": True, "level": 0.9}
    arguments[2]["method_args"] = dict(EXACT)
    theirs = smooth(*arguments)
    stand_in_for_scikit_misc(monkeypatch)
    assert_same(smooth(*arguments), theirs)


def counts(cells, genes=2000):
    """Sparse counts, in which the first twenty genes vary far more than their means explain."""
    random = np.random.default_rng(2)
    rates = np.exp(random.normal(-4, 1.5, genes)) * np.ones((cells, 1))
    rates[:, :20] = 6 * (random.random((cells, 20)) < 0.25)
    return random.poisson(rates).astype(np.float32)


def test_scanpy_selects_genes_even_in_a_small_batch(monkeypatch):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scanpy = pytest.importorskip("scanpy")

    def select(cells):
        data = scanpy.AnnData(counts(cells))
        scanpy.pp.highly_variable_genes(data, flavor="seurat_v3", n_top_genes=100)
        return data.var

    pytest.importorskip("skmisc")
    theirs = select(1000)
    with pytest.raises(ValueError, match=r"singularities|condition number|svddc|zero-width"):
        select(30)
    stand_in_for_scikit_misc(monkeypatch)
    assert (select(1000).highly_variable & theirs.highly_variable).sum() >= 95
    small = select(30)
    assert np.isfinite(small.variances_norm).all()
    assert small.highly_variable.sum() == 100
    assert small.highly_variable[:20].sum() >= 15
