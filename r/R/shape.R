# Tests of a curve's shape, its peak and its average slope.

nearfit_shape <- function(x, ...) {
  UseMethod("nearfit_shape")
}

nearfit_shape.default <- function(x, y, null = NULL, ...) {
  test_shape(match.call(), list(x = x, y = y, null = null, ...), c("x", "y"))
}

nearfit_shape.formula <- function(formula, data, null = NULL, weights, subset,
                                  na.action = getOption("na.action"), ...,
                                  by, covariates, absorb, trials, exposure, cluster, time) {
  frame <- model_frame(match.call(), formula, data, FIT_COLUMNS, na.action, parent.frame(),
    list(...)
  )
  arguments <- frame_arguments(frame, FIT_COLUMNS, list(null = null, ...))
  test_shape(match.call(), arguments, axis_names(frame), row.names(frame))
}

nearfit_shape.nearfit <- function(x, null = NULL, ...) {
  refuse_columns(dot_names(...), "nearfit_shape")
  arguments <- model_arguments(x, list(null = null, ...), "nearfit_shape")
  test_shape(match.call(), arguments, axis_names(x$model), row.names(x$model))
}

test_shape <- function(call, arguments, labels, row_names = NULL) {
  answer <- compute("shape", arguments, row_names = row_names)
  if (NCOL(arguments[["y"]]) > 1L) {
    key <- list(response = column_names(arguments[["y"]], "y"))
    answer$shape <- with_key(answer$shape, key, answer)
  }
  result <- new_result(answer, c("nearfit_shape", "nearfit_result"))
  structure(with_call(result, "nearfit_shape", call), labels = labels, level = arguments[["level"]])
}
