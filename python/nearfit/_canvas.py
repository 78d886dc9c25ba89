"""Axes that may be the user's, drawn on by matplotlib's own conventions."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import is_color_like
from matplotlib.dates import ConciseDateFormatter
from matplotlib.lines import Line2D
from numpy.typing import NDArray

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
GREY = "#707070"
MOST_IN_LEGEND = 8


class Look(NamedTuple):
    """Of one curve. `line` holds the user's keywords for it, with the colour."""

    label: str | None
    colour: Any
    line: dict[str, Any]

    def draw(self, ax: Axes, x: Any, y: Any, **usual: Any) -> list[Line2D]:
        """The user's keywords overrule the usual ones."""
        return ax.plot(x, y, **{"label": self.label, **usual, **self.line})

    def faded(self, opacity: float) -> dict[str, Any]:
        """The keywords of a ribbon around it."""
        alpha = self.line.get("alpha")
        opacity *= 1 if alpha is None else alpha
        return {"color": self.colour, "alpha": opacity, "linewidth": 0}


def subplots(*rows: int, **options: Any) -> Any:
    """A new figure, in our colours unless the user has chosen a cycle."""
    name = "axes.prop_cycle"
    own = plt.rcParams[name] == plt.rcParamsDefault[name]
    with plt.rc_context({name: plt.cycler(color=COLOURS)} if own else {}):
        return plt.subplots(*rows, layout="constrained", **options)[1]


class Canvas:
    """What is on the axes already stays: its labels, its scales and its place in the view.

    Nothing here sets a limit, since that would end autoscaling and crop whatever comes next.
    """

    def __init__(self, ax: Axes | None, style: Mapping[str, Any]) -> None:
        self._line = normalize_kwargs(dict(style), Line2D)
        self.keyed = self._line.pop("legend", True)
        self._colours, self._labels = self._line.pop("color", None), self._line.pop("label", None)
        self.ax: Axes = subplots() if ax is None else ax
        self.was_empty = not self.ax.has_data()
        self._earlier_bottom = self.ax.dataLim.y0
        # Grey marks would not show which curve they belong to.
        self.alone = self.was_empty and self._colours is None and self._labels is None

    def looks(self, names: Sequence[str | None], unnamed: str | None = None) -> list[Look]:
        """For curves of these names. Each takes the next of the axes' cycle, as a line does."""
        colours, labels = self._colours, self._labels
        if colours is None or isinstance(colours, str) or is_color_like(colours):
            colours = [colours] * len(names)
        if labels is None:
            labels = [unnamed if name is None else name for name in names]
        elif isinstance(labels, str) or not isinstance(labels, Sized):
            labels = [str(labels) if name is None else f"{labels}: {name}" for name in names]
        for keyword, values in ("color", colours), ("label", labels):
            if isinstance(values, Mapping) or len(values) != len(names):
                raise ValueError(
                    f"{keyword} must be one value, or a list of {len(names)}: one for each curve"
                )
        return [self._look(label, colour) for label, colour in zip(labels, colours, strict=True)]

    def _look(self, label: str | None, colour: Any) -> Look:
        (probe,) = self.ax.plot([], [], **self._line, color=colour)
        probe.remove()
        line = self._line | {"color": probe.get_color()}
        if probe.get_linestyle() != "-":  # a cycle may have dashes
            line.setdefault("linestyle", probe.get_linestyle())
        return Look(label, line["color"], line)

    def once(self, label: str) -> str | None:
        """A label for the legend, unless that has it already."""
        return None if label in self.ax.get_legend_handles_labels()[1] else label

    def legend(self, curves: int, **placing: Any) -> bool:
        """Whether there is one: not if it would be empty or too long."""
        wanted = self.keyed and curves <= MOST_IN_LEGEND and self.ax.get_legend_handles_labels()[1]
        if wanted:
            self.ax.legend(frameon=False, **placing)
        return bool(wanted)

    def name_axes(self, x: str = "", y: str = "") -> None:
        """Those that have no name yet."""
        self.ax.set(xlabel=self.ax.get_xlabel() or x, ylabel=self.ax.get_ylabel() or y)

    def note(self, text: str) -> None:
        """Above the right corner, under the notes of earlier curves."""
        text = f"{self._labels}, {text}" if isinstance(self._labels, str) else text
        lines = filter(None, [self.ax.get_title("right"), text])
        self.ax.set_title("\n".join(lines), loc="right", fontsize="small")

    def stand_on_zero(self) -> None:
        """The view ends at 0 with no margin, unless something was below that before."""
        self.ax.dataLim.intervaly = min(0, self._earlier_bottom), self.ax.dataLim.y1
        self.ax.lines[-1].sticky_edges.y.append(0)
        self.ax.autoscale_view()

    def shorten_dates(self, x: NDArray[Any]) -> None:
        """Unless the user has chosen their format."""
        axis = self.ax.xaxis
        if x.dtype.kind == "M" and axis.isDefault_majfmt:
            axis.set_major_formatter(ConciseDateFormatter(axis.get_major_locator()))
