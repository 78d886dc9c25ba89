"""nearfit.rd, against rdrobust and as users call it."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nearfit

pytestmark = pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")

PEER_NAMES = {
    "cutoff": "c",
    "treatment": "fuzzy",
    "covariates": "covs",
    "degree": "p",
    "bias_degree": "q",
    "bias_bandwidth": "b",
    "variance": "vce",
}


def simulate(n=1500, seed=0):
    rng = np.random.default_rng(seed)
    x = 2 * rng.beta(2, 3, n) - 0.9
    z = rng.normal(size=(n, 3)) + x[:, None]
    cluster = rng.integers(60, size=n)
    treatment = 1.0 * (rng.random(n) < 0.2 + 0.1 * x + 0.55 * (x >= 0))
    noise = rng.normal(size=n) * (0.4 + 0.2 * x) + 0.2 * rng.normal(size=60)[cluster]
    y = np.sin(3 * x) + x * x * (x > 0) + treatment + z @ [0.3, -0.2, 0] + noise
    dose = 2 * np.maximum(x, 0) + 0.1 * rng.normal(size=n)
    cluster += 60 * (x >= 0)  # rdrobust takes the sides as independent
    columns = {"covariates": z, "cluster": cluster, "weights": rng.uniform(0.2, 3, n)}
    return x, y, {**columns, "treatment": treatment, "dose": dose}


def peer(x, y, **options):
    rdrobust = pytest.importorskip("rdrobust")
    options = {PEER_NAMES.get(name, name): value for name, value in options.items()}
    if "bandwidth" in options:
        bandwidth = options.pop("bandwidth")
        options["bwselect" if isinstance(bandwidth, str) else "h"] = bandwidth
    if not options.pop("mass_points", True):
        options["masspoints"] = "off"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return rdrobust.rdrobust(y, x, **options)


def assert_matches_peer(x, y, **options):
    ours, theirs = nearfit.rd(x, y, **options), peer(x, y, **options)
    sides = ours.tables["sides"]
    np.testing.assert_allclose(
        [*sides["bandwidth"], *sides["bias_bandwidth"]], np.ravel(theirs.bws), rtol=1e-8
    )
    np.testing.assert_allclose(
        [ours.estimate, ours.corrected, ours.se, ours.robust_se],
        np.ravel(theirs.Estimate),
        rtol=1e-8,
    )
    np.testing.assert_allclose([ours.lower, ours.upper], theirs.ci.iloc[2], rtol=1e-6)
    assert list(sides["count"]) == list(theirs.N_h)
    return ours, theirs


@pytest.mark.parametrize(("name", "outcome"), [("senate", "vote"), ("lee08", "voteshare")])
@pytest.mark.parametrize(
    "options", [{}, {"deriv": 1}, {"bandwidth": "certwo"}, {"mass_points": False}], ids=str
)
def test_real_data(real_data, name, outcome, options):
    frame = real_data(name)
    assert_matches_peer(frame["margin"], frame[outcome], **options)


@pytest.mark.parametrize("deriv", [0, 1])
@pytest.mark.parametrize(
    "used",
    [
        "",
        "treatment",
        "covariates",
        "cluster",
        "weights",
        "treatment covariates",
        "treatment covariates cluster weights",
    ],
)
def test_designs(used, deriv):
    x, y, columns = simulate()
    if deriv:
        columns["treatment"] = columns["dose"]
    assert_matches_peer(x, y, deriv=deriv, **{name: columns[name] for name in used.split()})


@pytest.mark.parametrize("kind", ["mse", "cer"])
@pytest.mark.parametrize("target", ["rd", "two", "sum", "comb1", "comb2"])
def test_selectors(kind, target):
    x, y, columns = simulate(seed=1)
    assert_matches_peer(x, y, bandwidth=kind + target)
    assert_matches_peer(x, y, bandwidth=kind + target, cluster=columns["cluster"])


def test_covariates_with_a_bandwidth_for_each_side():
    x, y, columns = simulate(seed=1)
    assert_matches_peer(x, y, bandwidth="msetwo", covariates=columns["covariates"])


def test_five_distinct_x_on_a_side_are_enough():
    x, y, _ = simulate()
    result = nearfit.rd(np.clip(np.floor(8 * x), -5, 4), y)
    assert np.isfinite(result.upper)


@pytest.mark.parametrize("variance", ["hc0", "hc1", "hc2", "hc3"])
@pytest.mark.parametrize("window", [{}, {"bandwidth": 0.5, "bias_bandwidth": 0.4}], ids=str)
def test_variances(variance, window):
    x, y, columns = simulate(600, seed=2)
    options = {"variance": variance, "weights": columns["weights"], **window}
    assert_matches_peer(x, y, **options)
    # rdrobust has no clustered hc0, and the next test covers its 5e-6 error in one hc2.
    if variance in ("hc1", "hc3") or (variance == "hc2" and not window):
        assert_matches_peer(x, y, cluster=columns["cluster"], **options)


def test_the_two_definitions_that_differ():
    x, y, columns = simulate()
    given = {"cluster": columns["cluster"], "bandwidth": 0.4}
    hc0, hc1 = (nearfit.rd(x, y, variance=kind, **given).se for kind in ["hc0", "hc1"])
    assert hc0 < hc1 == pytest.approx(np.ravel(peer(x, y, variance="hc0", **given).Estimate)[2])
    weights = columns["weights"] * (np.arange(len(x)) % 5 > 0)
    assert_matches_peer(x, y, weights=weights, bandwidth=0.4)
    kept = weights > 0
    without = peer(x[kept], y[kept], weights=weights[kept])
    assert nearfit.rd(x, y, weights=weights).bandwidth == pytest.approx(np.ravel(without.bws)[0])


def test_clustered_hc2_where_the_bias_fit_gives_rows_no_weight():
    linalg = pytest.importorskip("scipy.linalg")
    x, y, columns = simulate(600, seed=2)
    h, b, cluster = 0.5, 0.4, columns["cluster"]
    ours = nearfit.rd(x, y, bandwidth=h, bias_bandwidth=b, cluster=cluster, variance="hc2")

    def solve(u, terms, bandwidth):
        design = np.vander(u, terms, increasing=True)
        weighted = design.T * np.maximum(0, 1 - abs(u) / bandwidth)
        return design, np.linalg.solve(weighted @ design, weighted)

    variance = 0
    for rows in ((x > -h) & (x < 0), (x >= 0) & (x < h)):
        plain, (design, bias) = solve(x[rows], 2, h)[1][0], solve(x[rows], 3, b)
        weights = plain - (plain @ x[rows] ** 2) * bias[2]
        rest = np.eye(rows.sum()) - design @ bias
        for label in np.unique(cluster[rows]):
            own = cluster[rows] == label
            root = linalg.sqrtm(rest[np.ix_(own, own)])
            variance += (weights[own] @ np.linalg.solve(root, rest[own] @ y[rows])) ** 2
    assert ours.robust_se == pytest.approx(np.sqrt(variance), rel=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "uniform"},
        {"kernel": "epanechnikov"},
        {"degree": 0},
        {"degree": 2},
        {"deriv": 2},
        {"bias_degree": 3, "bandwidth": 0.4},
        {"cutoff": 0.2},
        {"bandwidth": 0.3},
        {"bandwidth": [0.3, 0.4], "bias_bandwidth": [0.5, 0.45]},
    ],
    ids=str,
)
def test_options(options):
    x, y, _ = simulate(seed=3)
    assert_matches_peer(x, y, **options)


@pytest.mark.parametrize("steps", [10, 20, 100])
@pytest.mark.parametrize(
    "options", [{}, {"bandwidth": "msetwo"}, {"kernel": "uniform"}, {"variance": "hc1"}], ids=str
)
def test_mass_points(steps, options):
    x, y, _ = simulate(4000, seed=4)
    ours, _ = assert_matches_peer(np.floor(x * steps), y, **options)
    assert "mass points" in ours.notices[0]


def test_one_sided_compliance_and_the_first_stage():
    x, y, columns = simulate(seed=5)
    ours, theirs = assert_matches_peer(x, y, treatment=columns["treatment"] * (x >= 0))
    stages = ours.to_pandas("stages").set_index("stage")
    assert stages.estimate["treatment"] == pytest.approx(np.ravel(theirs.tau_T)[0])
    assert stages.robust_se["treatment"] == pytest.approx(np.ravel(theirs.se_T)[2])
    assert ours.estimate == pytest.approx(stages.estimate["outcome"] / stages.estimate["treatment"])


def test_a_full_set_of_dummies_loses_one():
    x, y, columns = simulate(seed=6)
    dummies = np.eye(3)[columns["cluster"] % 3]
    fewer, _ = assert_matches_peer(x, y, covariates=dummies[:, :2])
    ours = nearfit.rd(x, y, covariates=dummies)
    assert ours.upper == pytest.approx(fewer.upper, rel=1e-12)
    assert np.isnan(ours.coefficient).tolist() == [False, False, True]


@pytest.mark.parametrize(
    "table",
    [
        lambda z, g: pd.DataFrame({"z": z, "g": pd.Categorical(g, categories=[5, 10, 20, 30, 40])}),
        lambda z, g: pd.DataFrame({"z": z, "g": [each and f"area {each}" for each in g]}),
        lambda z, g: pa.table({"z": z, "g": pa.array(g).dictionary_encode()}),
        lambda z, g: (
            pl.DataFrame({"z": z, "g": g}).cast({"g": pl.String}).cast({"g": pl.Categorical})
        ),
    ],
)
def test_categories_among_the_covariates_become_dummies(table):
    x, y, columns = simulate(seed=6)
    z, codes = columns["covariates"][:, 0], columns["cluster"] % 4
    y = y + np.array([0, 3, -2, 1])[codes]
    data = table(z, [None, *(10 + 10 * codes[1:]).tolist()])
    dummies = np.eye(4)[codes, 1:]
    dummies[0] = np.nan
    expected = nearfit.rd(x, y, covariates=np.c_[z, dummies])
    for ours in [
        nearfit.rd(x, y, covariates=data),
        nearfit.rd(x, y, data=data, covariates=["z", "g"]),
    ]:
        assert (ours.upper, ours.dropped) == (expected.upper, 1)
        assert list(ours.coefficient) == list(expected.coefficient)
        assert [name.replace("area ", "") for name in ours.covariate] == [
            "z",
            "g[20]",
            "g[30]",
            "g[40]",
        ]
    alone = nearfit.rd(x, y, covariates=dummies).upper
    assert nearfit.rd(x, y, covariates=data["g"]).upper == alone
    assert nearfit.rd(x, y, data=data, covariates="g").upper == alone


def test_numbers_that_were_read_as_text_are_no_categories():
    x, y, _ = simulate()
    with pytest.raises(nearfit.DataError, match="covariates must hold real numbers"):
        nearfit.rd(x, y, covariates=pd.Series([".", *x[1:].astype(str)]))


def test_names_dates_and_pickling():
    x, y, columns = simulate()
    start = np.datetime64("2020-01-01", "ms")
    frame = pd.DataFrame({"day": start + (x * 864e7).astype("m8[ms]"), "y": y})
    frame["state"] = [f"s{label}" for label in columns["cluster"]]
    dated = nearfit.rd("day", "y", data=frame, cutoff=start, cluster="state")
    plain = nearfit.rd(x, y, cluster=columns["cluster"])
    assert dated.robust_se == pytest.approx(plain.robust_se)
    assert dated.bandwidth / np.timedelta64(100, "D") == pytest.approx(plain.bandwidth)
    assert type(plain.estimate) is type(plain.bandwidth) is float
    assert pickle.loads(pickle.dumps(plain)).upper == plain.upper


def test_the_summary_shows_every_table_of_numbers():
    x, y, columns = simulate()
    result = nearfit.rd(x, y, treatment=columns["treatment"], bandwidth="msetwo", sensitivity=True)
    assert result.bandwidth.shape == (2,)
    for word in ("robust_se", "bias_bandwidth_right", "bias_count", "treatment", "multiple"):
        assert word in repr(result)


def test_plots():
    pytest.importorskip("matplotlib").use("agg")
    x, y, _ = simulate()
    result = nearfit.rd(x, y, sensitivity=True)
    left, right, _ = result.plot().lines
    assert right.get_ydata()[0] - left.get_ydata()[-1] == pytest.approx(result.estimate)
    assert result.estimate in result.plot_sensitivity().lines[0].get_ydata()
    with pytest.raises(ValueError, match="sensitivity=True"):
        nearfit.rd(x, y).plot_sensitivity()


def test_too_little_data_names_the_side():
    x, y, _ = simulate()
    with pytest.raises(nearfit.DataError, match="too little data to the right"):
        nearfit.rd(x, y, cutoff=np.sort(x)[-3])
