# Methods for broom's generics, registered when they are loaded.

TIDY_NAMES <- c(
  se = "std.error", lower = "conf.low", upper = "conf.high", z = "statistic", p_value = "p.value"
)
GLANCE_NAMES <- c(rows = "nobs", residual_sd = "sigma")

as_broom <- function(table, renamed = NULL) {
  known <- names(table) %in% names(renamed)
  names(table)[known] <- as.character(renamed[names(table)[known]])
  if (requireNamespace("tibble", quietly = TRUE)) tibble::as_tibble(table) else table
}

# Several curves go one under another, told apart by `keys`.
stack_curves <- function(table, keys) {
  if (is.null(keys)) {
    return(table)
  }
  targets <- rep(seq_len(nrow(table)), nrow(keys))
  by_curve <- vapply(table, function(column) identical(NCOL(column), nrow(keys)), NA)
  by_curve[c("x", if (is.matrix(table[["x"]])) "bandwidth")] <- FALSE
  columns <- unclass(table[targets, !by_curve, drop = FALSE])
  columns[names(table)[by_curve]] <- lapply(table[by_curve], `dim<-`, NULL)
  frame_of(c(lapply(keys, rep, each = nrow(table)), columns[names(table)]))
}

tidy.nearfit_result <- function(x, ...) {
  as_broom(stack_curves(as.data.frame(x), attr(x, "keys")), TIDY_NAMES)
}

glance.nearfit_result <- function(x, ...) {
  as_broom(frame_of(x$facts), GLANCE_NAMES)
}

tidy.nearfit <- function(x, conf.level = NULL, ...) {
  curve <- x$curve
  if (!is.null(conf.level)) {
    intervals <- union(setdiff(x$arguments[["intervals"]], "none"), "confidence")
    curve <- fit_curve(change(x$arguments, list(intervals = intervals, level = conf.level)), FALSE)
  }
  table <- stack_curves(main_table(curve), attr(curve, "keys"))
  as_broom(name_predictors(table, predictor_names(x)), TIDY_NAMES)
}

glance.nearfit <- function(x, ...) {
  facts <- all_facts(x)
  as_broom(frame_of(c(facts, residual_facts(facts)["df.residual"])), GLANCE_NAMES)
}

augment.nearfit <- function(x, data = NULL, newdata = NULL, se_fit = FALSE,
                            interval = c("none", "confidence", "prediction", "band"),
                            conf.level = NULL, ...) {
  interval <- match.arg(interval)
  targets <- new_targets(x, newdata)
  curve <- fit_at(x, targets$at, interval, se_fit, conf.level, list(...))
  limits <- LIMITS[[interval]]
  wanted <- c(.fitted = "estimate", .lower = limits[1], .upper = limits[2], .se.fit = "se"[se_fit])
  added <- lapply(wanted, function(name) utils::head(curve[[name]], length(targets$names)))
  if (is.null(newdata)) {
    rows <- optional_rows(x)[["rows"]]
    added <- c(added, .resid = list(rows[["residual"]]), .hat = list(rows[["leverage"]]))
    data <- if (is.null(data)) x$model else data
    added <- at_rows_of(data, x, Filter(Negate(is.null), added))
  } else {
    data <- as.data.frame(as_new_data(newdata, all.vars(x$terms[[3L]])))
  }
  attr(data, "terms") <- NULL
  data[names(added)] <- added
  as_broom(data)
}

# Rows of the data that the model left out get NA.
at_rows_of <- function(data, object, columns) {
  used <- row.names(object$model)
  if (nrow(data) == length(used)) {
    return(columns)
  }
  if (!all(used %in% row.names(data))) {
    fail("data", "data must be what the model was fitted to; for other rows, give newdata")
  }
  unclass(frame_of(columns)[match(row.names(data), used), , drop = FALSE])
}
