"""scikit-misc's `loess`."""

from dataclasses import fields
from typing import Any

from nearfit.compat._results import loess_outputs, loess_prediction
from nearfit.compat._settings import core_options, loess_control, loess_inputs, loess_model

CONTROLS = frozenset(field.name for field in fields(loess_control))


class loess:
    """Local regression of y on one to four predictors, with loess's own standard errors.

    The options are those of `loess_model` and `loess_control`. Changes to `model` and `control`
    take effect at the next `fit()`.
    """

    def __init__(self, x: Any, y: Any, weights: Any = None, **options: Any) -> None:
        self.inputs = loess_inputs(x, y, weights)
        self.control = loess_control(**{k: options.pop(k) for k in CONTROLS & options.keys()})
        self.model = loess_model(self.inputs.p, **options)
        self.outputs = self._new_outputs()

    def _new_outputs(self) -> loess_outputs:
        options = core_options(self.model, self.control)
        return loess_outputs(self.inputs, self.model.family.lower(), options)

    def fit(self) -> None:
        """Raises now whatever is wrong with the data or the options."""
        self.outputs = self._new_outputs()
        if self.inputs.p == 1:
            _ = self.outputs.fitted_values
        else:  # every row of a surface can take long, and predict() has no need of them
            self.outputs._call(grid=1, robust=0)

    def predict(self, newdata: Any, stderror: bool = False) -> loess_prediction:
        """The fit at new points, a row for each, inside the data or not."""
        return loess_prediction(newdata, self, stderror)

    def input_summary(self) -> str:
        """The settings, as text."""
        return f"{self.model}\n{self.control}"

    def output_summary(self) -> str:
        """The size of the fit and of the noise, as text."""
        return (
            f"rows: {self.outputs.n}\n"
            f"equivalent number of parameters: {self.outputs.enp:.1f}\n"
            f"residual scale: {self.outputs.residual_scale:.4g}"
        )
