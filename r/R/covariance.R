# vcov(). The library gives correlations on request, which the standard errors then scale.

# Groups are fitted apart, so nothing shows how errors that they share would move them together.
LINKING_COLUMNS <- c("cluster", "time")

vcov.nearfit <- function(object, ..., parametric = NULL) {
  refuse_others(dot_names(...), "vcov", "complete")
  parametric <- is_parametric(object$curve, parametric)
  curve <- correlated_curve(object, if (parametric) list(at = NULL, grid = 1L))
  covariance_of(curve, parametric, predictor_names(object))
}

vcov.nearfit_result <- function(object, ..., parametric = NULL) {
  refuse_others(dot_names(...), "vcov", "complete")
  parametric <- is_parametric(object, parametric)
  if (is.null(estimates_of(object, parametric)[["se"]])) {
    fail("option", "vcov() needs standard errors, and this result has none")
  }
  if (inherits(object, c("nearfit_curve", "nearfit_contrast", "nearfit_density"))) {
    object <- with_correlations(object, parent.frame())
  }
  covariance_of(object, parametric)
}

has_linked_groups <- function(arguments) {
  !is.null(arguments[["by"]]) && any(lengths(arguments[LINKING_COLUMNS]) > 0L)
}

# The model's fit with its correlations, at its own targets or with these changed.
correlated_curve <- function(object, targets = NULL) {
  asked <- stats::setNames(list("confidence", TRUE), c("intervals", CORRELATIONS))
  fit_curve(change(object$arguments, c(targets, asked)), warn = FALSE)
}

# A result holds no data, so its call is made again.
with_correlations <- function(result, env) {
  call <- getCall(result)
  call[[CORRELATIONS]] <- TRUE
  again <- tryCatch(suppressWarnings(eval(call, env), classes = "nearfit_warning"),
    error = function(failure) {
      if (inherits(failure, "nearfit_option_error")) stop(failure)
      fail("data", "vcov() has to repeat the result's call, but: ", conditionMessage(failure))
    }
  )
  if (!identical(again[c("estimate", "se")], result[c("estimate", "se")])) {
    fail("data", "vcov() has to repeat the result's call, but its data have changed")
  }
  again
}

# The part of a table of correlations that each group has, with a column for each curve.
correlations_by_group <- function(result, name) {
  table <- result[[name]]
  values <- as.matrix(table$correlation)
  lapply(group_members(table, result), function(rows) values[rows, , drop = FALSE])
}

# NA between different curves of the same rows, and between groups that are linked.
covariance_of <- function(result, parametric, names = NULL) {
  estimates <- estimates_of(result, parametric, names)
  table <- if (parametric) result$coefficients else main_table(result)
  name <- if (parametric) "coefficient_correlation" else "correlation"
  members <- group_members(table, result)
  blocks <- if (!is.null(result[[name]])) correlations_by_group(result, name)
  between <- if (isTRUE(attr(result, "linked"))) NA_real_ else 0
  correlation <- matrix(between, nrow(estimates), nrow(estimates))
  starts <- seq(0L, nrow(estimates) - 1L, by = nrow(table))
  for (i in seq_along(members)) {
    own <- c(outer(members[[i]], starts, "+"))
    correlation[own, own] <- NA
    for (j in seq_len(if (is.null(blocks)) 0L else length(starts))) {
      correlation[starts[j] + members[[i]], starts[j] + members[[i]]] <- blocks[[i]][, j]
    }
  }
  `dimnames<-`(scaled_by(correlation, estimates$se), rep(list(estimates$term), 2L))
}

# An estimate without error, such as a contrast at its reference, has no correlations.
scaled_by <- function(correlation, se) {
  diag(correlation) <- 1
  exact <- which(se == 0)
  correlation[exact, ] <- correlation[, exact] <- 0
  correlation * outer(se, se)
}
