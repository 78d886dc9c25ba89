# The fit, from vectors.

nearfit_xy <- function(x, y, ...) {
  arguments <- list(x = x, y = y, ...)
  with_call(as_curve(compute("fit", arguments), arguments), "nearfit_xy", match.call())
}

fit_curve <- function(arguments, ...) {
  as_curve(compute("fit", arguments, ...), arguments)
}

as_curve <- function(answer, arguments) {
  curve <- new_result(answer, c("nearfit_curve", "nearfit_result"))
  wide <- is.matrix(.subset2(curve, "estimate")) || is.matrix(.subset2(curve, "x"))
  if (wide) name_columns(curve, arguments) else curve
}

column_names <- function(value, prefix) {
  names <- colnames(value)
  numbered <- paste0(prefix, seq_len(NCOL(value)))
  if (is.null(names)) numbered else ifelse(nzchar(names), names, numbered)
}

# What tells the columns of the estimate apart: a data frame with a row for each.
curve_keys <- function(arguments) {
  keys <- list(
    quantile = arguments[["quantile"]],
    response = column_names(arguments[["y"]], "y"),
    along = if (isTRUE(arguments[["deriv"]] > 0)) column_names(arguments[["x"]], "x")
  )
  expand.grid(keys[lengths(keys) > 1L], KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE)
}

# Whether these columns have a value for each predictor, and not for each curve.
is_by_axis <- function(names, predictors) {
  units_of(names) %in% c("x", if (predictors > 1L) "x_distance")
}

name_columns <- function(curve, arguments) {
  keys <- curve_keys(arguments)
  labels <- do.call(paste, keys)
  predictors <- column_names(arguments[["x"]], "x")
  label <- function(table) {
    for (name in names(table)[vapply(table, is.matrix, NA) & !vapply(table, is.list, NA)]) {
      colnames(table[[name]]) <- if (is_by_axis(name, length(predictors))) predictors else labels
    }
    table
  }
  curve <- label(curve)
  for (name in intersect(c("rows", "coefficients"), names(curve))) {
    curve[[name]] <- label(curve[[name]])
  }
  if (!is.null(curve[["responses"]])) {
    key <- list(response = column_names(arguments[["y"]], "y"))
    curve$responses <- with_key(curve$responses, key, curve)
  }
  structure(curve, keys = if (length(keys)) keys)
}
