# coef() and confint(), and the covariates' coefficients.

COEFFICIENTS_TO_PRINT <- 12L
USUAL_LEVEL <- 0.95

# With groups, as in "Female: education".
term_names <- function(table, result) {
  prefixed(table$term, table, result)
}

coef.nearfit <- function(object, ..., parametric = NULL) {
  refuse_others(dot_names(...), "coef", "complete")
  named_estimates(object$curve, parametric, predictor_names(object))
}

coef.nearfit_result <- function(object, ..., parametric = NULL) {
  refuse_others(dot_names(...), "coef", "complete")
  named_estimates(object, parametric)
}

named_estimates <- function(result, parametric, names = NULL) {
  table <- result[["coefficients"]]
  if (is_parametric(result, parametric) && is.matrix(table$estimate)) {
    return(with_row_names(own_copy(table$estimate), term_names(table, result)))
  }
  table <- estimates_of(result, parametric, names)
  stats::setNames(table$estimate, table$term)
}

# A row for each term of each response.
coefficient_table <- function(result, needed_by) {
  if (is.null(result[["coefficients"]])) {
    fail("option", needed_by, " needs coefficients, which only a fit with covariates has")
  }
  stack_curves(own_copy(result[["coefficients"]]), result)
}

# The model's curve, or if the `level` is another a fit that has the coefficients at that one.
curve_at_level <- function(object, level) {
  if (is.null(level) || is.null(object$coefficients) || identical(level, object$facts[["level"]])) {
    return(object$curve)
  }
  curve_at(object, list(grid = 1L), list(intervals = "confidence", level = level))
}

confint.nearfit <- function(object, parm, level = NULL, ..., parametric = NULL) {
  refuse_others(dot_names(...), "confint")
  level <- c(level, object$facts[["level"]], USUAL_LEVEL)[1L]
  chosen_limits(model_estimates(object, parametric, level), if (!missing(parm)) parm, level)
}

confint.nearfit_result <- function(object, parm, level = NULL, ..., parametric = NULL) {
  refuse_others(dot_names(...), "confint")
  table <- estimates_of(object, parametric)
  if (is.null(table[["lower"]])) {
    fail("option", "confint() needs intervals, and this result has none")
  }
  if (!is.null(level)) check_level(level, object, "level")
  chosen_limits(table, if (!missing(parm)) parm, level_of(object))
}

# The matrix that confint() gives.
chosen_limits <- function(table, parm, level) {
  names <- table$term
  chosen <- if (is.null(parm)) seq_along(names) else parm
  chosen <- match(chosen, if (is.numeric(chosen)) seq_along(names) else names)
  if (anyNA(chosen)) {
    fail(
      "option", "parm must be terms such as ", dQuote(names[1L], FALSE), ", or their numbers",
      cause = "value"
    )
  }
  tails <- paste(format(50 * c(1 - level, 1 + level), trim = TRUE, digits = 3L), "%")
  limits <- matrix(c(table$lower, table$upper), ncol = 2L, dimnames = list(names, tails))
  limits[chosen, , drop = FALSE]
}

tidy_coefficients <- function(result, conf.int, exponentiate) {
  table <- coefficient_table(result, "parametric")
  if (check_flag(exponentiate, "exponentiate")) table <- exponentiated(table, result)
  tidy_table(table, if (!is.null(conf.int)) check_flag(conf.int, "conf.int"))
}

exponentiated <- function(table, result) {
  if (is.null(result$facts[["family"]]) || result$facts$family == "gaussian") {
    fail("option", "exponentiate needs the binomial or Poisson family")
  }
  logs <- c("estimate", LIMITS$confidence)
  table[logs] <- lapply(table[logs], exp)
  table
}

print_coefficients <- function(table, digits, rows) {
  if (!is.null(table)) {
    cat("\nCoefficients:\n")
    print_table(table, digits, rows)
  }
}

shown_coefficients <- function(object) {
  if (!is.null(object$coefficients)) coefficient_table(object$curve, "print()")
}
