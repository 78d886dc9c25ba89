# predict()'s types. The library gives a probability or a rate, but the derivatives of its link.

SCALES <- c("response", "link")

# `mean_slope` is the derivative of the mean with respect to the link, given the mean.
LINKS <- list(
  binomial = list(
    link = function(p) stats::qlogis(p), mean = function(link) stats::plogis(link),
    mean_slope = function(p) p * (1 - p)
  ),
  poisson = list(link = log, mean = exp, mean_slope = identity)
)

# `uncertain` says whether limits or standard errors are wanted too. `means()` gives the curve
# without any derivative.
on_scale <- function(curve, type, uncertain, means) {
  family <- curve$facts[["family"]]
  own <- if (curve$facts$deriv == 0) "response" else "link"
  if (is.null(type) || type == own || !isTRUE(family %in% names(LINKS))) {
    curve
  } else if (type == "link") {
    as_link(curve, LINKS[[family]])
  } else {
    as_response_slope(curve, LINKS[[family]], uncertain, means)
  }
}

# The library found all of these on the link's scale, so this only undoes its last step.
as_link <- function(curve, family) {
  if (!is.null(curve[["se"]])) {
    curve$se <- curve$se / family$mean_slope(curve$estimate)
  }
  for (name in setdiff(names(curve)[units_of(names(curve)) == "estimate"], "se")) {
    curve[[name]] <- family$link(curve[[name]])
  }
  curve
}

# The chain rule. An interval would need the covariance of the curve and its slope.
as_response_slope <- function(curve, family, uncertain, means) {
  if (uncertain || curve$facts$deriv > 1) {
    fail(
      "option", "with deriv, type = \"response\" gives only the first derivative, without an ",
      "interval or a standard error; type = \"link\" gives them for the ", curve$facts$derivative_of
    )
  }
  curve$estimate <- curve$estimate * family$mean_slope(means()$estimate)
  curve
}
