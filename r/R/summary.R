# Printing a model, and the summaries of models and results.

GROUPS_TO_PRINT <- 10L

print_heading <- function(call, facts, groups, na.action, digits) {
  if (!is.null(call)) cat("Call:", deparse(call, nlines = 5L), "", sep = "\n")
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

# Of a long table, so many rows are shown, from all along it.
ROWS_IN_SUMMARY <- 12L

summary.nearfit_result <- function(object, ...) {
  refuse_others(dot_names(...), "summary")
  estimated <- length(class(object)) > 1L
  table <- if (estimated) estimates_of(object, FALSE) else as.data.frame(object)
  shown <- thinned(nrow(table), ROWS_IN_SUMMARY)
  summary <- list(
    call = attr(object, "call"), facts = object$facts, estimates = table[shown, , drop = FALSE],
    rows = nrow(table), coefficients = if (!is.null(object[["coefficients"]])) estimates_of(object),
    groups = if (is_grouped(object)) group_differences(object), tables = further_tables(object),
    notices = object$notices
  )
  structure(summary, class = "summary.nearfit_result")
}

# What else a reader needs of this kind of result.
further_tables <- function(result) {
  table <- main_table(result)
  switch(class(result)[1L],
    nearfit_rd = c(Filter(length, result[c("sides", "stages")]), titled_checks(result)),
    nearfit_shape = list(tests = table[!grepl("^(peak|average_slope)", names(table))]),
    nearfit_decomposition = result["seasons"]
  )
}

print.summary.nearfit_result <- function(x, digits = NULL, ...) {
  refuse_others(dot_names(...), "print", PRINT_ARGUMENTS)
  digits <- digits_to_print(digits)
  print_heading(x$call, x$facts, x$groups, NULL, digits)
  cat("\n", if (x$rows > nrow(x$estimates)) c("Some of the ", x$rows, " rows:\n"), sep = "")
  print_table(x$estimates, digits, Inf)
  print_coefficients(x$coefficients, digits, Inf)
  for (name in names(x$tables)) {
    cat("\n$", name, attr(x$tables[[name]], "title"), "\n", sep = "")
    print_table(x$tables[[name]], digits, Inf)
  }
  print_notices(x$notices)
  invisible(x)
}
