# The covariates' coefficients.

COEFFICIENTS_TO_PRINT <- 12L
USUAL_LEVEL <- 0.95

# With groups, as in "Female: education".
term_names <- function(table, result) {
  labels <- labels_in(table, result)
  if (length(labels)) paste0(group_names(labels), ": ", table$term) else table$term
}

coef.nearfit <- function(object, ...) {
  coef(object$curve, ...)
}

coef.nearfit_result <- function(object, ...) {
  refuse_others(dot_names(...), "coef", "complete")
  table <- object[["coefficients"]]
  if (!is.null(table)) with_row_names(own_copy(table$estimate), term_names(table, object))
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

confint.nearfit <- function(object, parm, level = NULL, ...) {
  refuse_others(dot_names(...), "confint")
  level <- c(level, object$facts[["level"]], USUAL_LEVEL)[1L]
  curve <- curve_at_level(object, level)
  table <- coefficient_table(curve, "confint()")
  names <- term_names(table, curve)
  if (!is.null(attr(curve, "keys"))) {
    names <- paste0(table[["response"]], ": ", names)
  }
  chosen_limits(table, names, if (!missing(parm)) parm, level, "terms of the covariates")
}

# The matrix that confint() gives. `known` says what the `names` are.
chosen_limits <- function(table, names, parm, level, known) {
  chosen <- if (is.null(parm)) seq_along(names) else parm
  chosen <- match(chosen, if (is.numeric(chosen)) seq_along(names) else names)
  if (anyNA(chosen)) {
    fail("option", "parm must be ", known, ", by name or number", cause = "value")
  }
  tails <- paste(format(50 * c(1 - level, 1 + level), trim = TRUE, digits = 3L), "%")
  limits <- matrix(c(table$lower, table$upper), ncol = 2L, dimnames = list(names, tails))
  limits[chosen, , drop = FALSE]
}

tidy_coefficients <- function(result, conf.int, exponentiate) {
  table <- coefficient_table(result, "parametric")
  if (check_flag(exponentiate, "exponentiate")) {
    if (is.null(result$facts[["family"]]) || result$facts$family == "gaussian") {
      fail("option", "exponentiate needs the binomial or Poisson family")
    }
    logs <- c("estimate", LIMITS$confidence)
    table[logs] <- lapply(table[logs], exp)
  }
  tidy_table(table, if (!is.null(conf.int)) check_flag(conf.int, "conf.int"))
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
