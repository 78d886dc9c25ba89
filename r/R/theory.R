# What theory says of a fit.

nearfit_kernel <- function(kernel = NULL, ...) {
  refuse_columns(dot_names(...), "nearfit_kernel")
  result <- structure(compute("kernel", list(kernel = kernel, ...)), class = "nearfit_result")
  with_call(result, "nearfit_kernel", match.call())
}

nearfit_simulate <- function(...) {
  refuse_columns(dot_names(...), "nearfit_simulate")
  result <- structure(compute("simulate", list(...)), class = "nearfit_result")
  with_call(result, "nearfit_simulate", match.call())
}

nearfit_population_target <- function(mean, density, ...) {
  refuse_columns(dot_names(...), "nearfit_population_target")
  functions <- list(match.fun(mean), match.fun(density))
  compute("population_target", list(...), functions = functions)$target$target
}

nearfit_conditional_error <- function(x, mean, at, ..., truth = NULL, sigma = NULL) {
  if (is.null(truth) && is.function(mean) && !isTRUE(list(...)[["deriv"]] > 0)) {
    truth <- mean
  }
  arguments <- list(
    x = x, y = values_at(mean, x), at = at, sigma = values_at(sigma, x),
    truth = values_at(truth, if (is.character(at)) x else at), ...
  )
  result <- new_result(compute("conditional_error", arguments), "nearfit_result")
  with_call(result, "nearfit_conditional_error", match.call())
}

values_at <- function(given, x) {
  if (!is.function(given)) {
    return(given)
  }
  vapply(decoded(only_column(x)), function(one) if (is.na(one)) NA else given(one), 0)
}
