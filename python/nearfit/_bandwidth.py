"""Bandwidth selection on its own."""

from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from nearfit._call import Request, Table
from nearfit._result import Result
from nearfit._types import Column, Family, Kernel, Selector

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Bandwidth(Result):
    """A selected `value`, and the table "criterion" if the method has one."""

    value: Any
    method: str
    at_bound: bool

    def __getattr__(self, name: str) -> Any:
        groups = self.tables.get("groups", {}) if name in ("value", "group") else {}
        return groups[name] if name in groups else super().__getattr__(name)

    def _main(self) -> Table:
        return self.tables.get("groups") or super()._main()

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws the criterion with the choice marked, or how "auto" varies along x."""
        from nearfit._plot import plot_criterion

        return plot_criterion(self, ax, style)


def bandwidth(
    x: Column,
    y: Column,
    *,
    data: Any = None,
    by: Column | None = None,
    method: Selector | None = None,
    span: bool = False,
    degree: int | Literal["auto"] | None = None,
    deriv: int | None = None,
    kernel: Kernel | None = None,
    weights: Column | None = None,
    robust: int | None = None,
    family: Family | None = None,
    trials: Column | None = None,
    exposure: Column | None = None,
    quantile: ArrayLike | None = None,
    cluster: Column | None = None,
    threads: int | None = None,
    instructions: str | None = None,
) -> Bandwidth:
    """Select a bandwidth or a span without fitting.

    Parameters
    ----------
    method : str
        "auto" (the default), "rot", "plugin", "cv", "gcv" or "aicc".
    span : bool
        Select a span in place of a bandwidth.

    The other arguments describe the fit that it is for, as in `nearfit.fit`.

    Returns
    -------
    Bandwidth
        Its `value` is in the units of x: a timedelta if x holds dates. With `by`, the table
        "groups" has a value for each.
    """
    arguments = dict(locals(), method=None, span=None)
    arguments["span" if span else "bandwidth"] = method or ("auto" if span else None)
    request = Request(arguments)
    return Bandwidth(request.run("bandwidth"), request)
