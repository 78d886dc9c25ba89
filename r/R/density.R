# The density of one variable.

nearfit_density <- function(x, ...) {
  UseMethod("nearfit_density")
}

nearfit_density.default <- function(x, bounds = NULL, ...) {
  name <- if (is.data.frame(x)) names(x)[1L] else substitute(x)
  label <- if (is.name(name)) deparse1(name) else "x"
  estimate_density(match.call(), list(x = x, bounds = bounds, ...), label)
}

nearfit_density.formula <- function(formula, data, bounds = NULL, weights, subset,
                                    na.action = getOption("na.action"), ..., by) {
  frame <- model_frame(match.call(), formula, data, "weights", na.action, parent.frame(), list(...),
    response = FALSE
  )
  variables <- unclass(frame)[predictor_positions(attr(frame, "terms"))]
  arguments <- c(list(x = as_predictors(variables)), extra_columns(frame, "weights"))
  arguments <- c(arguments, list(bounds = bounds, ...))
  estimate_density(match.call(), arguments, names(variables), row.names(frame))
}

estimate_density <- function(call, arguments, label, row_names = NULL) {
  answer <- compute("density", arguments, row_names = row_names)
  result <- new_result(answer, c("nearfit_density", "nearfit_result"))
  structure(with_call(result, "nearfit_density", call), labels = label)
}

as_density_curve <- function(result) {
  curve <- as_drawable(main_table(result), attr(result, "by"), result[["groups"]])
  curve$facts$deriv <- facts_of(result)$deriv[1L]
  curve
}

plot.nearfit_density <- function(x, ..., intervals = TRUE) {
  style <- plot_style(x, NULL, dot_names(...), list(...))
  curve <- as_density_curve(x)
  limited <- if (check_flag(intervals, "intervals")) curve else curve["estimate"]
  ours <- list(ylim = range(vertical_range(limited, NULL), 0))
  plot_curve(curve, attr(x, "labels"), "density", NULL, intervals, utils::modifyList(ours, style))
  invisible(x)
}

lines.nearfit_density <- function(x, ...) {
  lines(as_density_curve(x), ...)
  invisible(x)
}
