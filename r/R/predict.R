# Predictions, shaped as lm's are.

LIMITS <- list(
  confidence = c("lower", "upper"),
  prediction = c("pred_lower", "pred_upper"),
  band = c("band_lower", "band_upper")
)

predict.nearfit <- function(object, newdata = NULL, se.fit = FALSE,
                            interval = c("none", "confidence", "prediction", "band"),
                            level = NULL, type = "response", ...) {
  check_type(type)
  interval <- match.arg(interval)
  targets <- new_targets(object, newdata)
  curve <- fit_at(object, targets$at, interval, se.fit, level, list(...))
  shape <- function(values) {
    values <- utils::head(values, length(targets$names))
    values <- with_row_names(values, targets$names)
    if (is.null(newdata)) stats::napredict(object$na.action, values) else values
  }
  fit <- shape(curve$estimate)
  if (interval != "none") {
    fit <- bind_limits(fit, lapply(unclass(curve)[LIMITS[[interval]]], shape))
  }
  if (!se.fit) {
    return(fit)
  }
  # A surface's intervals do not go through its residuals.
  facts <- residual_facts(if (is.matrix(curve$x)) all_facts(object) else curve$facts)
  list(fit = fit, se.fit = shape(curve$se), df = facts$df.residual, residual.scale = facts$sigma)
}

# Several curves make an array, with a layer for each.
bind_limits <- function(fit, limits) {
  if (!is.matrix(fit)) {
    return(cbind(fit = fit, lwr = limits[[1L]], upr = limits[[2L]]))
  }
  names <- c(dimnames(fit), list(c("fit", "lwr", "upr")))
  aperm(array(c(fit, limits[[1L]], limits[[2L]]), c(dim(fit), 3L), names), c(1L, 3L, 2L))
}

# `at` for the library, and the names of its rows.
new_targets <- function(object, newdata) {
  if (is.null(newdata)) {
    return(list(at = "data", names = row.names(object$model)))
  }
  positions <- predictor_positions(object$terms)
  expressions <- attr(object$terms, "predvars")[c(1L, 1L + positions)]
  newdata <- as_new_data(newdata, all.vars(expressions))
  variables <- eval(expressions, newdata, environment(object$terms))
  names(variables) <- names(object$model)[positions]
  rows <- vapply(variables, NROW, 0L)
  if (is.data.frame(newdata) && any(rows != nrow(newdata))) {
    fail("data", "newdata does not hold the predictor ", names(rows)[rows != nrow(newdata)][1L])
  }
  if (any(rows != rows[1L])) {
    fail("data", "the predictors in newdata differ in length")
  }
  at <- as_predictors(variables)
  # The library takes no empty list, so one missing target stands in.
  if (rows[1L] == 0L) {
    at <- if (is.data.frame(at)) at[NA_integer_, ] else NA_real_
  }
  names <- if (is.data.frame(newdata)) row.names(newdata) else as.character(seq_len(rows[1L]))
  list(at = at, names = names)
}

# As with loess, a vector or a matrix may stand for the data frame.
as_new_data <- function(newdata, variables) {
  if (!is.list(newdata) || is_time(newdata)) {
    if (is.null(colnames(newdata)) && NCOL(newdata) != length(variables)) {
      fail("data", "newdata needs the variables ", paste(variables, collapse = ", "))
    }
    names <- if (is.null(colnames(newdata))) variables else colnames(newdata)
    newdata <- stats::setNames(as.data.frame(newdata), names)
  }
  if (!any(variables %in% names(newdata))) {
    fail("data", "newdata does not hold the predictor ", variables[1L])
  }
  newdata
}

WINDOWS <- c("bandwidth", "span", "neighbors")

# The model's arguments for other targets, with any options changed.
arguments_at <- function(arguments, at, changes) {
  if (!all(nzchar(names_or_blanks(changes)))) {
    fail("option", "every option must have a name, as in span = 0.3")
  }
  if (any(names(changes) %in% WINDOWS)) {
    arguments[WINDOWS] <- NULL
  }
  by_target <- NCOL(arguments[["x"]]) == 1L && length(arguments[["bandwidth"]]) > 1L
  if (by_target && !identical(at, arguments[["at"]])) {
    fail("option", "each target had its own bandwidth, so other targets need a new bandwidth")
  }
  change(change(arguments, list(at = at, grid = NULL)), changes)
}

names_or_blanks <- function(list) {
  if (is.null(names(list))) character(length(list)) else names(list)
}

fit_at <- function(object, at, interval, se, level, changes) {
  if (interval == "none" && !se) {
    arguments <- without_intervals(object$arguments)
  } else {
    intervals <- if (interval == "none") "confidence" else interval
    level <- if (is.null(level)) object$arguments[["level"]] else level
    arguments <- change(object$arguments, list(intervals = intervals, level = level, extras = NULL))
  }
  curve <- fit_curve(arguments_at(arguments, at, changes), warn = FALSE)
  notify(news_of(curve, object$curve, recomputed = interval != "none" || length(changes) > 0L))
  curve
}

# A missing target is no news, nor is widening or anything else that the model has reported.
news_of <- function(curve, reported, recomputed) {
  known <- c("ok", intersect("widened", levels(reported$status)))
  flagged <- any(!curve$status %in% known & stats::complete.cases(unclass(curve$x)))
  of_flags <- grepl("are flagged", curve$notices, fixed = TRUE)
  curve$notices[ifelse(of_flags, flagged, recomputed & !curve$notices %in% reported$notices)]
}
