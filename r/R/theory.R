# What theory says of a fit.

nearfit_kernel <- function(kernel = NULL, ...) {
  refuse_columns(dot_names(...), "nearfit_kernel")
  structure(compute("kernel", list(kernel = kernel, ...)), class = "nearfit_result")
}

nearfit_simulate <- function(...) {
  refuse_columns(dot_names(...), "nearfit_simulate")
  structure(compute("simulate", list(...)), class = "nearfit_result")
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
  new_result(compute("conditional_error", arguments), "nearfit_result")
}

values_at <- function(given, x) {
  if (!is.function(given)) {
    return(given)
  }
  vapply(decoded(only_column(x)), function(one) if (is.na(one)) NA else given(one), 0)
}
