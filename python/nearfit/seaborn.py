"""A stat for `seaborn.objects`."""

from typing import Any

import pandas
from seaborn.objects import Stat

from nearfit._layer import curve_of_layer

__all__ = ["Smooth"]


class Smooth(Stat):  # type: ignore[misc]
    """The fit of each group for `so.Line`, and its confidence interval for `so.Band`.

    The options are those of `nearfit.fit`. A `weight` variable gives prior weights, and
    `orient="y"` fits x on y.
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def __repr__(self) -> str:
        return f"Smooth({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"

    def __call__(self, data: Any, groupby: Any, orient: str, scales: Any) -> Any:
        """As seaborn calls a stat."""
        return groupby.apply(data, self._curve, orient)

    def _curve(self, data: Any, along: str) -> Any:
        across = "y" if along == "x" else "x"
        names = {"x": along, "estimate": across, "lower": f"{across}min", "upper": f"{across}max"}
        rows = data.dropna(subset=["x", "y"])
        if rows[along].nunique() < 2:  # as seaborn's own fits, it draws nothing
            return pandas.DataFrame(columns=list(names.values()), dtype=float)
        curve = curve_of_layer(rows[along], rows[across], rows.get("weight"), self.options)
        return curve.filter(names).rename(columns=names)
