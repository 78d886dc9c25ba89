"""Chooses at most four predictors from many features, for `LocalRegression`.

The candidates are a linear index of all the features, and those that a forest ranks highest.
Each small set of candidates is judged by the leave-one-out error of the core's fit.
"""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import HuberRegressor, Ridge
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler, robust_scale

from nearfit import _core
from nearfit._types import Floats

SHORTLIST = 6
MOST_ROWS = 1000  # that judge the candidates
FOLDS = 5
NEIGHBORS_PER_TERM = 10
# A hundred sets compete, so one has to beat the index alone by this many standard errors.
CLEAR_LEAD = 2


class Rows(NamedTuple):
    """The weights are positive."""

    features: Floats
    y: Floats
    weights: Floats

    def take(self, rows: Any) -> "Rows":
        """These rows alone."""
        return Rows(self.features[rows], self.y[rows], self.weights[rows])


@dataclass
class Projection:
    """`components_` has a row for each predictor: its coefficients on the features."""

    components_: Floats

    def transform(self, features: Floats) -> Floats:
        """The predictors of these rows."""
        return np.asarray(features) @ self.components_.T


def choose_projection(rows: Rows, most: int, robust: int, threads: int | None) -> Projection:
    """Onto at most `most` predictors."""
    judges = rows.take(np.random.default_rng(0).permutation(len(rows.y))[:MOST_ROWS])
    shortlist = _shortlist(judges, robust)
    candidates = np.c_[_held_out_index(judges, robust), judges.features[:, shortlist]]
    options = {"robust": robust, "threads": threads}
    places = range(candidates.shape[1])
    sets = [list(each) for size in range(most) for each in itertools.combinations(places, size + 1)]
    losses = np.array([_losses(candidates[:, each], judges, options) for each in sets])
    best = losses.sum(axis=1).argmin()
    chosen = sets[best if _clearly_positive(losses[0] - losses[best]) else 0]

    axes = np.zeros((candidates.shape[1], rows.features.shape[1]))
    slopes = _line(rows, robust)
    axes[0] = slopes / (np.linalg.norm(slopes) or 1)  # in the features' units, for a bandwidth
    axes[1 + np.arange(len(shortlist)), shortlist] = 1
    return Projection(axes[chosen])


def _shortlist(rows: Rows, robust: int) -> Any:
    """Trees see curves and interactions that no correlation does."""
    forest = ExtraTreesRegressor(50, min_samples_leaf=3, random_state=0)
    y = rankdata(rows.y) if robust else robust_scale(rows.y)
    forest.fit(StandardScaler().fit_transform(rows.features), y, rows.weights)
    return np.sort(np.argsort(-forest.feature_importances_, kind="stable")[:SHORTLIST])


def _line(rows: Rows, robust: int) -> Floats:
    """The slopes of a linear model of y."""
    weights = rows.weights / rows.weights.mean()
    scaler = StandardScaler().fit(rows.features, sample_weight=weights)
    model = HuberRegressor(max_iter=1000) if robust else Ridge()
    model.fit(scaler.transform(rows.features), robust_scale(rows.y), weights)
    return np.asarray(model.coef_ / scaler.scale_)


def _held_out_index(rows: Rows, robust: int) -> Floats:
    """Each row's index from a line that has not seen it, or many features would flatter it."""
    index, centred = np.empty(len(rows.y)), rows.features - rows.features.mean(axis=0)
    for seen, unseen in KFold(FOLDS).split(index):
        slopes = _line(rows.take(seen), robust)
        index[unseen] = centred[unseen] @ slopes / ((centred @ slopes).std() or 1)
    return index


def _losses(x: Floats, rows: Rows, options: dict[str, Any]) -> Floats:
    """Of each row when it is left out."""
    columns = {"x": x, "y": rows.y, "weights": rows.weights}
    neighbors = min(len(x), NEIGHBORS_PER_TERM * (1 + x.shape[1]))
    asked = {"neighbors": neighbors, "grid": 1, "intervals": "none", "extras": "residuals"}
    fitted = _core.call("fit", columns, options | asked)[0]["rows"]
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.abs(fitted["residual"] / (1 - fitted["leverage"]))
    # A row that its window fits exactly cannot be left out, and counts as the worst miss.
    errors = np.fmin(errors, np.ptp(rows.y)) * np.sqrt(rows.weights)
    return np.asarray(errors if options["robust"] else errors**2)


def _clearly_positive(differences: Floats) -> bool:
    return bool(differences.mean() > CLEAR_LEAD * differences.std() / np.sqrt(len(differences)))
