# The fit, from vectors.

nearfit_xy <- function(x, y, ...) {
  fit_curve(list(x = x, y = y, ...))
}

fit_curve <- function(arguments, ...) {
  curve <- new_result(compute("fit", arguments, ...), c("nearfit_curve", "nearfit_result"))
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

name_columns <- function(curve, arguments) {
  keys <- curve_keys(arguments)
  labels <- do.call(paste, keys)
  predictors <- column_names(arguments[["x"]], "x")
  by_axis <- c("x", if (length(predictors) > 1L) "bandwidth")
  label <- function(table) {
    for (name in names(table)[vapply(table, is.matrix, NA) & !vapply(table, is.list, NA)]) {
      colnames(table[[name]]) <- if (name %in% by_axis) predictors else labels
    }
    table
  }
  curve <- label(curve)
  if (!is.null(curve[["rows"]])) {
    curve[["rows"]] <- label(curve[["rows"]])
  }
  if (!is.null(curve[["responses"]])) {
    curve$responses <- cbind(response = column_names(arguments[["y"]], "y"), curve$responses)
  }
  structure(curve, keys = if (length(keys)) keys)
}
