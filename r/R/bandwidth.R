# Selecting a bandwidth, and the weights that a fit gives to the rows.

nearfit_bandwidth <- function(x, ...) {
  UseMethod("nearfit_bandwidth")
}

nearfit_bandwidth.default <- function(x, y, ...) {
  select_bandwidth(list(x = x, y = y, ...))
}

nearfit_bandwidth.formula <- function(formula, data, weights, subset,
                                      na.action = getOption("na.action"), ...,
                                      trials, exposure, cluster, time) {
  call <- match.call()
  frame <- model_frame(call, formula, data, MODEL_COLUMNS, na.action, parent.frame(), list(...))
  select_bandwidth(frame_arguments(frame, MODEL_COLUMNS, list(...)), row_names = row.names(frame))
}

select_bandwidth <- function(arguments, ...) {
  answer <- compute("bandwidth", arguments, ...)
  result <- c(answer, answer$facts[c("value", "method")])
  class(result) <- c("nearfit_bandwidth", "nearfit_result")
  result
}

nearfit_weights <- function(x, ...) {
  UseMethod("nearfit_weights")
}

nearfit_weights.default <- function(x, y = NULL, ...) {
  weigh(list(x = x, y = y, ...))
}

nearfit_weights.nearfit <- function(x, newdata = NULL, ...) {
  given <- dot_names(...)
  refuse_columns(setdiff(given, "weights"), "nearfit_weights")
  placed <- any(lengths(list(...)[given %in% c("at", "grid")]) > 0L)
  if (placed && !is.null(newdata)) {
    fail("option", "give only one of newdata, at and grid")
  }
  targets <- if (!placed) new_targets(x, newdata)
  arguments <- change(x$arguments, list(intervals = NULL, level = NULL, bias = NULL, extras = NULL))
  if (is.numeric(unlist(lapply(arguments[WINDOWS], as.vector)))) {
    arguments[["variance"]] <- NULL
  }
  weights <- weigh(arguments_at(arguments, targets$at, list(...)))
  dimnames(weights) <- list(targets$names, row.names(x$model))
  weights
}

weigh <- function(arguments) {
  answer <- compute("weights", arguments)
  structure(t(answer$weights$weight), targets = answer$targets)
}
