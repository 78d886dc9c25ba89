# Predictions, shaped as lm's are.

LIMITS <- list(
  confidence = c("lower", "upper"),
  prediction = c("pred_lower", "pred_upper"),
  band = c("band_lower", "band_upper")
)
INTERVALS <- c("none", names(LIMITS))

# What a model's options may say, but a prediction says by its own arguments.
PREDICTION_ADVICE <- c(
  at = "give newdata", grid = "give newdata", intervals = "give interval",
  extras = "give it to nearfit()"
)

predict.nearfit <- function(object, newdata = NULL, se.fit = FALSE,
                            interval = c("none", "confidence", "prediction", "band"),
                            level = NULL, type = NULL, ..., na.action = stats::na.pass) {
  check_changes(dot_names(...), "predict")
  # Plotting packages give a level along with interval = "none".
  if (!is.null(level) && missing(interval)) {
    fail("option", "level needs an interval, as in interval = \"confidence\"")
  }
  se.fit <- check_flag(se.fit, "se.fit")
  interval <- one_of(interval, INTERVALS, "interval")
  type <- if (!is.null(type)) one_of(type, SCALES, "type")
  targets <- new_targets(object, newdata, as_na_action(na.action))
  curve <- fit_at(object, targets$at, interval, se.fit, level, type, list(...))
  shape <- function(values) {
    values <- utils::head(values, length(targets$names))
    stats::napredict(targets$omitted, with_row_names(values, targets$names))
  }
  fit <- shape(curve$estimate)
  if (interval != "none") {
    fit <- bind_limits(fit, lapply(unclass(curve)[LIMITS[[interval]]], shape))
  }
  if (!se.fit) {
    return(fit)
  }
  # A surface's intervals do not go through its residuals.
  facts <- if (is.matrix(curve$x)) all_facts(revised(object, list(...), curve)) else curve$facts
  facts <- residual_facts(facts)
  list(fit = fit, se.fit = shape(curve$se), df = facts$df.residual, residual.scale = facts$sigma)
}

# A prediction may change the model's options, but not its data.
check_changes <- function(given, method) {
  refuse_with_advice(given, PREDICTION_ADVICE)
  refuse_columns(given, method)
}

# Several curves make an array, with a layer for each.
bind_limits <- function(fit, limits) {
  if (!is.matrix(fit)) {
    return(cbind(fit = fit, lwr = limits[[1L]], upr = limits[[2L]]))
  }
  names <- c(dimnames(fit), list(c("fit", "lwr", "upr")))
  aperm(array(c(fit, limits[[1L]], limits[[2L]]), c(dim(fit), 3L), names), c(1L, 3L, 2L))
}

WINDOWS <- c("bandwidth", "span", "neighbors")

# A new window takes the place of the old one, of whatever kind.
with_options <- function(arguments, changes) {
  if (!all(nzchar(names_or_blanks(changes)))) {
    fail("option", "every option must have a name, as in span = 0.3")
  }
  if (any(names(changes) %in% WINDOWS)) {
    arguments[WINDOWS] <- NULL
  }
  change(arguments, changes)
}

# The model's arguments for other targets, with any options changed.
arguments_at <- function(arguments, at, changes) {
  by_target <- NCOL(arguments[["x"]]) == 1L && length(arguments[["bandwidth"]]) > 1L
  if (by_target && !any(names(changes) %in% WINDOWS) && !identical(at, arguments[["at"]])) {
    fail("option", "each target had its own bandwidth, so other targets need a new bandwidth")
  }
  with_options(change(arguments, list(at = at, grid = NULL)), changes)
}

# The model whose residuals go with a `curve` that was fitted with changed options.
revised <- function(object, changes, curve) {
  if (length(changes)) {
    object[c("arguments", "curve")] <- list(with_options(object$arguments, changes), curve)
  }
  object
}

fit_at <- function(object, at, interval, se, level, type, changes) {
  uncertain <- interval != "none" || se
  if (uncertain) {
    intervals <- if (interval == "none") "confidence" else interval
    level <- if (is.null(level)) object$arguments[["level"]] else level
    arguments <- change(object$arguments, list(intervals = intervals, level = level, extras = NULL))
  } else {
    arguments <- without_intervals(object$arguments)
  }
  arguments <- arguments_at(arguments, at, changes)
  curve <- on_scale(fit_curve(arguments, warn = FALSE), type, arguments, uncertain)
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
