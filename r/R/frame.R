# From a formula and data to the library's columns.

# `call` is the user's own, and `columns` names its arguments that are looked up in the data.
model_frame <- function(call, columns, na.action, env) {
  call <- call[c(1L, match(c("formula", "data", "subset", columns), names(call), 0L))]
  call[[1L]] <- quote(stats::model.frame)
  # na.omit() copies the data even if nothing is missing.
  call$na.action <- function(frame) {
    if (is.null(na.action) || !anyNA(frame)) frame else match.fun(na.action)(frame)
  }
  frame <- eval(call, env)
  terms <- attr(frame, "terms")
  if (!attr(terms, "response") || !length(attr(terms, "term.labels"))) {
    fail("option", "the formula needs a response and a predictor, as in y ~ x")
  }
  # glm() would give counts, and the library gives rates.
  if (!is.null(attr(terms, "offset"))) {
    fail("option", "offset() cannot be used; for rates, give family = poisson and exposure")
  }
  frame
}

# Their positions among the variables of the terms, and so in the frame.
predictor_positions <- function(terms) {
  unname(which(rowSums(attr(terms, "factors")) > 0L))
}

# One predictor keeps its class. Several make a data frame, with a column for each.
as_predictors <- function(variables) {
  columns <- list()
  for (name in names(variables)) {
    value <- variables[[name]]
    if (!is.numeric(value) && !is.logical(value) && !is_time(value)) {
      fail("data", "the predictor ", name, " must hold numbers or dates, not ", class(value)[1L])
    }
    if (is.matrix(value)) {
      parts <- lapply(seq_len(ncol(value)), function(j) value[, j])
      columns[if (ncol(value) == 1L) name else paste0(name, seq_len(ncol(value)))] <- parts
    } else {
      columns[[name]] <- value
    }
  }
  if (length(columns) == 1L) columns[[1L]] else frame_of(columns)
}

# The columns that were looked up beside the formula, which model.frame() puts in brackets.
extra_columns <- function(frame, columns) {
  extras <- stats::setNames(unclass(frame)[sprintf("(%s)", columns)], columns)
  extras[!vapply(extras, is.null, NA)]
}

frame_arguments <- function(frame, columns, options) {
  variables <- unclass(frame)
  x <- as_predictors(variables[predictor_positions(attr(frame, "terms"))])
  with_trials(c(list(x = x, y = variables[[1L]]), extra_columns(frame, columns), options))
}

# glm()'s two ways to give trials: cbind(successes, failures), and proportions with weights.
with_trials <- function(arguments) {
  y <- arguments[["y"]]
  weights <- arguments[["weights"]]
  if (!is_binomial(arguments) || !is.null(arguments[["trials"]]) || !is.numeric(y)) {
    return(arguments)
  }
  if (NCOL(y) == 2L) {
    arguments[c("y", "trials")] <- list(y[, 1L], y[, 1L] + y[, 2L])
  } else if (is.numeric(weights) && any(y > 0 & y < 1, na.rm = TRUE)) {
    arguments[c("y", "trials")] <- list(signif(y * weights, 14L), weights)
    arguments[["weights"]] <- NULL
  }
  arguments
}
