"""The curve that a layer of another library's plot draws for one group."""

from typing import Any

from nearfit._core import OptionError
from nearfit._fit import fit


def curve_of_layer(x: Any, y: Any, weights: Any, options: dict[str, Any]) -> Any:
    """As a pandas frame."""
    curve = fit(x, y, **{"weights": weights, **options})
    if curve.estimate.ndim > 1:
        raise OptionError("a layer draws one curve for each group: add a layer for each quantile")
    return curve._resolved().to_pandas().reset_index(drop=True)
