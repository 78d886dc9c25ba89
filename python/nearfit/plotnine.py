"""A method for plotnine's `geom_smooth` and `stat_smooth`."""

from typing import Any

from plotnine import stat_smooth

from nearfit._fit import TARGETS, WINDOWS
from nearfit._layer import curve_of_layer

__all__ = ["smooth"]

NAMES = {"x": "x", "estimate": "y", "se": "se", "lower": "ymin", "upper": "ymax"}


def smooth(data: Any, xseq: Any, params: dict[str, Any]) -> Any:
    """Draws nearfit's curve and interval, as `geom_smooth(method=nearfit.plotnine.smooth)`.

    `method_args` holds options of `nearfit.fit`. The layer's `se`, `level`, `n`, `fullrange` and
    `weight` count, and so does a `span` other than plotnine's default.
    """
    defaults = stat_smooth.DEFAULT_PARAMS
    # plotnine's own methods leave their settings in this default, which all layers share.
    given = {} if params["method_args"] is defaults["method_args"] else params["method_args"]
    options = {"level": params["level"]} if params["se"] else {"intervals": "none"}
    if not TARGETS & given.keys():
        options["at"] = xseq
    if params["span"] != defaults["span"] and not WINDOWS & given.keys():
        options["span"] = params["span"]
    curve = curve_of_layer(data["x"], data["y"], data.get("weight"), options | given)
    return curve.filter(NAMES).rename(columns=NAMES)
