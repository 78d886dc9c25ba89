# Predictions, shaped as lm's are.

LIMITS <- list(
  confidence = c("lower", "upper"),
  prediction = c("pred_lower", "pred_upper"),
  band = c("band_lower", "band_upper")
)
INTERVALS <- c("none", names(LIMITS))

# What a model's options may say, but a prediction says by its own arguments.
PREDICTION_ADVICE <- c(
  at = "give newdata", grid = "give newdata", at_by = "give newdata",
  intervals = "give interval", extras = "give it to nearfit()"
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
  curve <- fit_at(object, targets$request, interval, se.fit, level, type, list(...))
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
  spread <- residual_facts(spread_facts(object, list(...), curve))
  spread <- if (is_grouped(curve)) lapply(spread, shape) else spread
  list(fit = fit, se.fit = shape(curve$se), df = spread$df.residual, residual.scale = spread$sigma)
}

# With groups, each target has those of its own.
spread_facts <- function(object, changes, curve) {
  # A surface's intervals do not go through its residuals.
  source <- if (is.matrix(curve$x)) revised(object, changes, curve) else list(curve = curve)
  facts <- if (is.matrix(curve$x)) remembered_facts(source) else facts_of(curve)
  if (is_grouped(curve)) lapply(facts, `[`, groups_in(curve, source$curve)) else facts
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

fit_at <- function(object, targets, interval, se, level, type, changes) {
  uncertain <- interval != "none" || se
  request <- ESTIMATES_ALONE
  if (uncertain) {
    request$intervals <- if (interval == "none") "confidence" else interval
    request$level <- level
  }
  curve <- on_scale(curve_at(object, targets, request, changes), type, uncertain, function() {
    undo <- list(deriv = NULL, per = NULL)
    curve_at(object, targets, request, c(changes[setdiff(names(changes), names(undo))], undo))
  })
  if (length(curve$notices)) {
    notify(curve, is_news(curve, object$curve, interval != "none", length(changes) > 0L))
  }
  curve
}

# A missing target is no news, nor is widening or anything else that the model has reported.
is_news <- function(curve, reported, bounded, changed) {
  known <- c("ok", intersect("widened", levels(reported$status)))
  placed <- stats::complete.cases(unclass(curve$x))
  placed <- placed & (if (is_grouped(curve)) !is.na(groups_in(curve)) else TRUE)
  codes <- curve$notice_codes
  repeated <- curve$notices %in% reported$notices |
    (!changed & codes != "no_interval" & codes %in% reported[["notice_codes"]])
  flagged <- any(!curve$status %in% known & placed)
  ifelse(codes == "flagged", flagged, (bounded | changed) & !repeated)
}
