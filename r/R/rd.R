# Regression discontinuity and kink designs.

RD_COLUMNS <- c("weights", "treatment", "cluster", "time", "absorb", "balance")

nearfit_rd <- function(x, ...) {
  UseMethod("nearfit_rd")
}

nearfit_rd.default <- function(x, y, ...) {
  estimate_jump(match.call(), list(x = x, y = y, ...), c("x", "y"))
}

nearfit_rd.formula <- function(formula, data, weights, subset, na.action = getOption("na.action"),
                               ..., by, treatment, cluster, time, absorb, balance) {
  call <- match.call()
  # The manipulation test counts rows that lack an outcome; the library drops them from the rest.
  tested <- match("density", dot_names(...), 0L)
  if (missing(na.action) && tested && isTRUE(...elt(tested))) na.action <- stats::na.pass
  data <- if (!missing(data)) as_data(data)
  balance <- balance_in(call, as_formula(formula, parent.frame()), data, parent.frame())
  # The frame holds only their row numbers, so that a missing value there drops no row.
  call$balance <- if (!is.null(balance)) seq_len(nrow(balance))
  frame <- model_frame(call, formula, data, RD_COLUMNS, na.action, parent.frame(), list(...),
    covariates = TRUE
  )
  terms <- attr(frame, "terms")
  running <- unname(which(attr(terms, "factors")[, 1L] > 0L))
  arguments <- c(
    list(x = as_predictors(unclass(frame)[running]), y = frame[[1L]]),
    list(covariates = covariates_of(frame)), extra_columns(frame, RD_COLUMNS), list(...)
  )
  arguments$balance <- balance[arguments[["balance"]], , drop = FALSE]
  estimate_jump(match.call(), arguments, names(frame)[c(running, 1L)], row_names = row.names(frame))
}

# As a matrix, with every row of the data.
balance_in <- function(call, formula, data, env) {
  if (is.null(call[["balance"]])) {
    return(NULL)
  }
  taken <- all.vars(call[!names(call) %in% c("data", "balance")])
  variables <- look_up_covariates(
    from_wrapper(call[["balance"]], env), data, environment(formula), c(taken, all.vars(formula))
  )
  if (!is.null(variables)) design_matrix(attr(variables, "terms"), lapply(variables, decoded))
}

# The terms after the first, with factors as contrasts.
covariates_of <- function(frame) {
  terms <- attr(frame, "terms")
  if (length(attr(terms, "term.labels")) == 1L) {
    return(NULL)
  }
  design_matrix(terms, frame, skipped = 1L)
}

estimate_jump <- function(call, arguments, labels, ...) {
  if (is_time(only_column(arguments[["x"]])) && is.null(arguments[["cutoff"]])) {
    fail("option", "x holds dates or times, so it needs a cutoff")
  }
  named <- Filter(function(name) !is.null(arguments[[name]]), c("covariates", "balance"))
  arguments[named] <- lapply(arguments[named], as_covariates)
  for (name in c("placebo", "donut")) {
    if (is.logical(arguments[[name]])) {
      arguments[[name]] <- if (check_flag(arguments[[name]], name)) "auto"
    }
  }
  answer <- compute("rd", arguments, ...)
  for (name in named) {
    key <- list(covariate = colnames(arguments[[name]]))
    answer[[name]] <- with_key(answer[[name]], key, answer)
  }
  for (name in names(Filter(is.matrix, answer$effect))) {
    colnames(answer$effect[[name]]) <- unique(answer$sides$side)
  }
  result <- new_result(answer, c("nearfit_rd", "nearfit_result"))
  structure(with_call(result, "nearfit_rd", call), labels = labels)
}

RD_CHECKS <- c(
  density = "the density of x on each side", balance = "the jump in each covariate",
  placebo = "the jump at false cutoffs", donut = "the effect without the nearest rows",
  sensitivity = "the effect at other bandwidths", difference = "whether the groups' effects differ"
)
RD_DETAILS <- c(
  "corrected", "robust_se", "z", "conventional_lower", "conventional_upper", "bias_bandwidth"
)

# Each check has a title, and the columns that a reader needs.
titled_checks <- function(result) {
  lapply(stats::setNames(nm = intersect(names(RD_CHECKS), names(result))), function(name) {
    p_value <- if (name != "difference") result$facts[[paste0(name, "_p_value")]]
    title <- c(", ", RD_CHECKS[[name]], sprintf(" (p = %.3g for no jump)", as.double(p_value)))
    structure(result[[name]][!names(result[[name]]) %in% RD_DETAILS], title = title)
  })
}

print.nearfit_rd <- function(x, digits = NULL, rows = 10L, ...) {
  checks <- titled_checks(x)
  print.nearfit_result(replace(x, names(checks), checks), digits = digits, rows = rows, ...)
  invisible(x)
}
