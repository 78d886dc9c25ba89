"""What fit, bandwidth and prediction_weights return."""

import gc
import inspect
import pickle
import pickletools
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nearfit
from bench.harness.exact import KERNELS, local_fit
from nearfit import Status

HEADER = (Path(__file__).parents[2] / "include/nearfit.h").read_text()


@pytest.mark.parametrize("kernel", KERNELS)
def test_estimates_follow_the_definition(wave, kernel):
    x, y = wave
    options = {"kernel": kernel, "degree": 2, "deriv": 1, "bandwidth": 0.2, "weights": 1 + x}
    fit = nearfit.fit(x, y, at=x[:9], intervals="none", **options)
    assert_allclose(fit.estimate, local_fit(x, y, x[:9], **options), atol=1e-8)


def test_status_has_the_bits_of_the_header():
    flags = re.findall(r"NF_(\w+) = (\d+)", re.findall(r"enum nf_flag \{(.*?)\}", HEADER, re.S)[0])
    assert [(flag.name, str(flag.value)) for flag in Status] == flags


def test_flags_raise_one_warning_with_counts_at_the_call(wave):
    with pytest.warns(nearfit.NearfitWarning) as caught:
        fit = nearfit.fit(*wave, bandwidth=0.1, at=[0.5, 5, 6])
    (warning,) = caught
    assert "2 of 3 targets are flagged: 2 empty" in str(warning.message)
    assert warning.filename == __file__
    assert (fit.status & Status.EMPTY).astype(bool).tolist() == [False, True, True]
    assert fit.to_pandas()["status"].tolist() == ["ok", *["empty+extrapolated"] * 2]
    for again in [fit, fit.predict]:
        with pytest.warns(nearfit.NearfitWarning) as caught:
            again([7.0])
        assert [warning.filename for warning in caught] == [__file__]


def test_a_clean_fit_is_quiet(wave):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert not nearfit.fit(*wave, span=0.3).status.any()


def test_only_what_was_asked_for_is_there(wave):
    with pytest.raises(AttributeError, match=r"'se' is not among .*estimate"):
        nearfit.fit(*wave, intervals="none").se  # noqa: B018
    fit = nearfit.fit(*wave, intervals=["confidence", "prediction"], extras="residuals", at="data")
    assert np.all((fit.pred_lower <= fit.lower) & (fit.lower <= fit.estimate))
    assert_allclose(fit.residual, wave[1] - fit.estimate, atol=1e-9)
    assert list(fit.to_pandas("rows")) == ["fitted", "residual", "leverage"]


def test_arrays_outlive_their_result(wave):
    estimate = nearfit.fit(*wave, span=0.3).estimate
    gc.collect()
    nearfit.fit(*wave, span=0.9)
    assert_array_equal(estimate, nearfit.fit(*wave, span=0.3).estimate)


@pytest.mark.parametrize("options", [{}, {"span": 0.3, "level": 0.9}, {"bandwidth": "cv"}])
def test_evaluation_at_new_targets(wave, options):
    fit = nearfit.fit(*wave, grid=5, **options)
    direct = nearfit.fit(*wave, at=[0.7, 0.2], **options)
    assert_allclose(fit([0.7, 0.2]), direct.estimate, rtol=1e-9)
    assert_array_equal(fit.predict([0.7, 0.2]).lower, direct.lower)
    changed = fit.predict(0.7, neighbors=50)
    assert_array_equal(changed.estimate, nearfit.fit(*wave, at=0.7, neighbors=50).estimate)


def test_bandwidths_of_old_targets_are_not_reused(wave):
    fit = nearfit.fit(*wave, at=[0.2, 0.8], bandwidth=[0.1, 0.3])
    with pytest.raises(nearfit.OptionError, match="its own bandwidth"):
        fit([0.4, 0.5])
    assert fit.predict([0.4, 0.5], bandwidth=0.2).bandwidth.tolist() == [0.2, 0.2]


def test_a_pickle_is_plain_data_and_options(wave):
    fit = nearfit.fit(*wave, span=0.3)
    saved = pickle.dumps(fit)
    assert "nearfit._core" not in [argument for _, argument, _ in pickletools.genops(saved)]
    loaded = pickle.loads(saved)
    assert repr(loaded) == repr(fit)
    assert_array_equal(loaded([0.25]), fit([0.25]))


def test_errors_pickle():
    assert type(pickle.loads(pickle.dumps(nearfit.DataError("bad")))) is nearfit.DataError


def test_repr_is_a_short_table():
    fit = nearfit.fit(range(21), range(0, 42, 2), bandwidth=2.5, grid=21, intervals="none")
    lines = [line.split() for line in repr(fit).replace(",\n", ",").splitlines()]
    assert lines[0][0] == "Fit(rows=21,"
    assert lines[1] == ["x", "estimate", "bandwidth", "count", "status"]
    assert lines[5] == ["3", "6", "2.5", "5", "ok"]
    assert lines[7] == ["...", "11", "more", "rows"]


def test_the_selected_bandwidth_is_the_one_that_fit_uses(wave):
    choice = nearfit.bandwidth(*wave, method="cv", kernel="gaussian")
    assert choice.value == nearfit.fit(*wave, bandwidth="cv", kernel="gaussian").bandwidth[100]
    span = nearfit.bandwidth(*wave, method="gcv", span=True).value
    assert span == nearfit.fit(*wave, span="gcv").span


def test_prediction_weights_give_the_estimates(wave):
    x, y = wave
    for at in [[0.01], [0.01, 0.5, 0.9]]:
        weights = nearfit.prediction_weights(x, at=at, bandwidth=0.2)
        assert weights.shape == (len(at), len(x))
        assert type(weights @ y) is type(weights[0]) is type(2 * weights) is np.ndarray
        assert_allclose(weights @ y, nearfit.fit(x, y, at=at, bandwidth=0.2).estimate)
        loaded = pickle.loads(pickle.dumps(weights))
        assert_allclose(loaded.targets.sum_of_squares, (weights**2).sum(axis=1))


def test_every_argument_of_fit_is_documented():
    described = re.findall(r"^([\w, ]+) : ", inspect.getdoc(nearfit.fit), re.M)
    assert set(", ".join(described).split(", ")) == set(inspect.signature(nearfit.fit).parameters)


def test_several_predictors_in_any_layout():
    random = np.random.default_rng(10)
    x = random.random((300, 2))
    y = 1 + 2 * x[:, 0] - 3 * x[:, 1]
    at = np.array([[0.2, 0.7], [0.5, 0.4], [0.6, 0.3]])
    for layout in [np.ascontiguousarray, np.asfortranarray, np.ndarray.tolist]:
        fit = nearfit.fit(layout(x), y, span=0.5, at=layout(at))
        assert_array_equal(fit.x, at)
        assert_allclose(fit.estimate, 1 + at @ [2, -3])
    named = nearfit.fit(pd.DataFrame(x, columns=["u", "v"]), y, span=0.5, at=at)
    swapped = {"v": at[:, 1], "u": at[:, 0]}
    for targets in [swapped, pd.DataFrame(swapped).assign(other="text")]:
        assert_allclose(named(targets), fit.estimate)
    with pytest.raises(nearfit.OptionError, match="at has the shape"):
        named(at.T)


def test_a_frame_of_targets_gives_the_column_that_x_was(wave):
    fit = nearfit.fit("u", "v", data=dict(zip("uv", wave, strict=True)), span=0.3)
    assert_array_equal(fit(pd.DataFrame({"v": [9, 9], "u": [0.3, 0.4]})), fit([0.3, 0.4]))
    with pytest.raises(nearfit.DataError, match="no column 'u'"):
        fit(pd.DataFrame({"v": [0.3]}))


@pytest.mark.filterwarnings("ignore::nearfit.NearfitWarning")
@pytest.mark.parametrize("window", [{}, {"span": 0.4}])
@pytest.mark.parametrize(
    "options",
    [
        {"cluster": "group"},
        {"time": "order"},
        {"variance": "hac"},
        {"variance": "nn", "level": 0.8, "extras": "corrected"},
        {"robust": 2},
        {"quantile": [0.25, 0.75]},
        {"family": "binomial", "trials": "trials"},
        {"family": "poisson", "exposure": "trials"},
    ],
    ids=str,
)
def test_calling_any_kind_of_fit_gives_its_own_estimates(wave, window, options):
    random = np.random.default_rng(13)
    x = wave[0]
    data = {"x": x, "y": random.binomial(5, x), "trials": random.integers(5, 9, len(x))}
    data["order"] = np.where(x < 0.98, random.permutation(len(x)), np.nan)
    data["group"] = data["order"] % 40
    fit = nearfit.fit("x", "y", data=data, grid=7, **window, **options)
    assert_allclose(fit(fit.x), fit.estimate, rtol=0, atol=1e-7)
