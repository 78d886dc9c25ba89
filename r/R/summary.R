# Printing a model.

GROUPS_TO_PRINT <- 10L

print_heading <- function(call, facts, groups, na.action, digits) {
  cat("Call:", deparse(call, nlines = 5L), "", sep = "\n")
  print_facts(facts, digits)
  if (!is.null(na.action)) {
    cat("(", stats::naprint(na.action), ")\n", sep = "")
  }
  if (!is.null(groups)) {
    cat("\n")
    print_table(groups, digits, GROUPS_TO_PRINT)
  }
}

print.nearfit <- function(x, digits = NULL, ...) {
  refuse_others(dot_names(...), "print", PRINT_ARGUMENTS)
  digits <- digits_to_print(digits)
  groups <- if (is_grouped(x$curve)) group_differences(x$curve)
  print_heading(x$call, x$facts, groups, x$na.action, digits)
  print_coefficients(shown_coefficients(x), digits, COEFFICIENTS_TO_PRINT)
  print_notices(x$notices)
  invisible(x)
}

summary.nearfit <- function(object, ...) {
  refuse_others(dot_names(...), "summary")
  rows <- optional_rows(object, leverages = !has_residual_facts(object))
  table <- as.data.frame(object)
  shown <- unique(round(seq(1L, nrow(table), length.out = 5L)))
  summary <- list(
    call = object$call, facts = all_facts(object, rows), na.action = object$na.action,
    residuals = rows[["rows"]][["residual"]], targets = table[shown, , drop = FALSE],
    status = table(object$curve$status, dnn = NULL), notices = object$notices
  )
  summary$coefficients <- shown_coefficients(object)
  if (is_grouped(object$curve)) {
    summary$groups <- group_differences(object$curve, summary$facts)
    summary$facts <- object$facts
  }
  structure(summary, class = "summary.nearfit")
}

print.summary.nearfit <- function(x, digits = NULL, ...) {
  refuse_others(dot_names(...), "print", PRINT_ARGUMENTS)
  digits <- digits_to_print(digits)
  print_heading(x$call, x$facts, x[["groups"]], x$na.action, digits)
  if (!is.null(x$residuals)) {
    cat("\nResiduals:\n")
    quartiles <- t(apply(as.matrix(x$residuals), 2L, stats::quantile, na.rm = TRUE))
    colnames(quartiles) <- c("Min", "1Q", "Median", "3Q", "Max")
    print(drop(quartiles), digits = digits)
  }
  print_coefficients(x[["coefficients"]], digits, Inf)
  cat("\nSome of the targets:\n")
  print(x$targets, digits = digits, row.names = FALSE)
  cat("\nStatus of all the targets:\n")
  print(c(x$status))
  print_notices(x$notices)
  invisible(x)
}
