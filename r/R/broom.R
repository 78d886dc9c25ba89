# Methods for broom's generics, registered when they are loaded.

TIDY_NAMES <- c(
  se = "std.error", lower = "conf.low", upper = "conf.high", z = "statistic", p_value = "p.value"
)
GLANCE_NAMES <- c(rows = "nobs", residual_sd = "sigma")

# A variable that is computed again may differ by rounding, but not by a second in a date.
SAME_VALUE <- 1e-12

as_broom <- function(table, renamed = NULL) {
  known <- names(table) %in% names(renamed)
  names(table)[known] <- as.character(renamed[names(table)[known]])
  if (requireNamespace("tibble", quietly = TRUE)) tibble::as_tibble(table) else table
}

# Several curves go one under another, told apart by the result's keys, which follow its labels.
stack_curves <- function(table, result) {
  keys <- attr(result, "keys")
  if (is.null(keys)) {
    return(table)
  }
  targets <- rep(seq_len(nrow(table)), nrow(keys))
  by_curve <- vapply(table, function(column) identical(NCOL(column), nrow(keys)), NA)
  by_curve[is_by_axis(names(table), NCOL(table[["x"]]))] <- FALSE
  columns <- unclass(table[targets, !by_curve, drop = FALSE])
  columns[names(table)[by_curve]] <- lapply(table[by_curve], `dim<-`, NULL)
  with_key(frame_of(columns[names(table)]), lapply(keys, rep, each = nrow(table)), result)
}

INTERVAL_COLUMNS <- c("lower", "upper", "peak_lower", "peak_upper")

tidy.nearfit_result <- function(x, conf.level = NULL, ..., conf.int = NULL, exponentiate = FALSE,
                                parametric = FALSE, component = NULL) {
  refuse_others(dot_names(...), "tidy")
  if (check_flag(parametric, "parametric")) {
    if (!is.null(component)) fail("option", "give only one of parametric and component")
    if (!is.null(conf.level)) check_level(conf.level, x, "conf.level")
    return(tidy_coefficients(x, conf.int, exponentiate))
  }
  tables <- Filter(is.data.frame, unclass(x))
  component <- if (!is.null(component)) one_of(component, names(tables), "component")
  # A selector that scores no candidates has only its choice to give.
  if (is.null(component) && inherits(x, "nearfit_bandwidth") && !nrow(x$criterion)) {
    return(tidy_table(own_estimates(x), NULL))
  }
  table <- if (is.null(component)) as.data.frame(x) else own_copy(tables[[component]])
  if (wants_limits(conf.int, conf.level, exponentiate)) {
    if (!any(INTERVAL_COLUMNS %in% names(table))) {
      fail("option", "conf.int and conf.level need a result that was fitted with intervals")
    }
    if (!is.null(conf.level)) check_level(conf.level, x, "conf.level")
  }
  table <- stack_curves(table, x)
  tidy_table(with_tidy_terms(table, x, component), conf.int)
}

with_tidy_terms <- function(table, result, component) {
  terms <- if (identical(component, "coefficients")) {
    return(table)
  } else if (identical(component, "difference")) {
    component
  } else if (!is.null(component)) {
    row_terms(table, `attr<-`(result, "compared", NULL))
  } else {
    switch(class(result)[1L],
      nearfit_rd = own_estimates(result)$term,
      nearfit_shape = prefixed(result$facts$null, table, result),
      row_terms(table, result)
    )
  }
  with_terms(table, terms)
}

tidy.nearfit <- function(x, conf.level = NULL, ..., conf.int = NULL, exponentiate = FALSE,
                         parametric = FALSE) {
  refuse_others(dot_names(...), "tidy")
  if (check_flag(parametric, "parametric")) {
    return(tidy_coefficients(curve_at_level(x, conf.level), conf.int, exponentiate))
  }
  wanted <- wants_limits(conf.int, conf.level, exponentiate)
  curve <- if (wanted) curve_with_limits(x, conf.level) else x$curve
  table <- stack_curves(own_copy(main_table(curve)), curve)
  names <- predictor_names(x)
  terms <- row_terms(table, curve, names)
  tidy_table(with_terms(name_predictors(table, names, curve), terms), conf.int)
}

tidy.nearfit_stl <- function(x, ...) {
  refuse_others(dot_names(...), "tidy")
  table <- stl_table(x)
  as_broom(with_terms(table, row_terms(table, NULL, "time")))
}

glance.nearfit_stl <- function(x, ...) {
  refuse_others(dot_names(...), "glance")
  windows <- stats::setNames(as.list(x$win), paste0(names(x$win), ".window"))
  series <- x$time.series
  facts <- c(list(nobs = nrow(series), period = stats::frequency(series)), windows)
  as_broom(frame_of(c(facts, x[c("inner", "outer")])))
}

# Table makers give tidy() a conf.level even with conf.int = FALSE.
wants_limits <- function(conf.int, conf.level, exponentiate) {
  refuse_exponentiate(exponentiate)
  if (is.null(conf.int)) !is.null(conf.level) else check_flag(conf.int, "conf.int")
}

refuse_exponentiate <- function(exponentiate) {
  if (check_flag(exponentiate, "exponentiate")) {
    fail(
      "option", "exponentiate cannot be used: probabilities and rates are not on a log scale. ",
      "For an estimate that is, apply exp() to it and its limits"
    )
  }
}

tidy_table <- function(table, conf.int) {
  if (!is.null(conf.int) && !conf.int) {
    table[INTERVAL_COLUMNS] <- NULL
  }
  as_broom(table, TIDY_NAMES)
}

glance.nearfit_result <- function(x, ...) {
  refuse_others(dot_names(...), "glance")
  glance_table(facts_of(x), x)
}

glance.nearfit <- function(x, ...) {
  refuse_others(dot_names(...), "glance")
  facts <- all_facts(x)
  glance_table(c(facts, residual_facts(facts)["df.residual"]), x$curve)
}

glance_table <- function(facts, result) {
  labels <- named_apart(labels_in(result[["groups"]], result), names(facts))
  as_broom(own_copy(frame_of(c(labels, facts))), GLANCE_NAMES)
}

augment.nearfit <- function(x, data = NULL, newdata = NULL, se_fit = FALSE,
                            interval = c("none", "confidence", "prediction", "band"),
                            conf.level = NULL, ...,
                            type.predict = NULL, type.residuals = "response") {
  check_changes(dot_names(...), "augment")
  refuse_with_advice(dot_names(...), c(level = "give conf.level"))
  if (!is.null(conf.level) && missing(interval)) {
    fail("option", "conf.level needs an interval, as in interval = \"confidence\"")
  }
  if (!is.null(data) && !is.null(newdata)) {
    fail("option", "give only one of data and newdata")
  }
  se_fit <- check_flag(se_fit, "se_fit")
  interval <- one_of(interval, INTERVALS, "interval")
  type <- if (!is.null(type.predict)) one_of(type.predict, SCALES, "type.predict")
  one_of(type.residuals, "response", "type.residuals")
  targets <- new_targets(x, newdata)
  curve <- fit_at(x, targets$request, interval, se_fit, conf.level, type, list(...))
  limits <- LIMITS[[interval]]
  wanted <- c(.fitted = "estimate", .lower = limits[1], .upper = limits[2], .se.fit = "se"[se_fit])
  added <- lapply(wanted, function(name) utils::head(curve[[name]], length(targets$names)))
  if (is.null(newdata)) {
    rows <- optional_rows(revised(x, list(...), curve))[["rows"]]
    added <- c(added, .offset = list(if (has_controls(x$arguments)) rows[["offset"]]))
    added <- c(added, .resid = list(rows[["residual"]]), .hat = list(rows[["leverage"]]))
    added <- frame_of(Filter(Negate(is.null), added))
    places <- if (is.null(data)) seq_len(nrow(added)) else places_in_model(data, x)
    added <- added[places, , drop = FALSE]
    data <- if (is.null(data)) own_copy(x$model) else data
  } else {
    data <- as.data.frame(as_new_data(newdata, all.vars(x$terms[[3L]])))
  }
  attr(data, "terms") <- NULL
  data[names(added)] <- added
  as_broom(data)
}

# The model's row for each row of the data, or NA if it was left out. Sorting a tibble or a
# data.table renumbers its rows, so the values must bear a pairing out.
places_in_model <- function(data, object) {
  if (!is.data.frame(data)) {
    fail("data", "data must be a data frame")
  }
  expressions <- as.list(attr(object$terms, "predvars"))[-1L]
  names(expressions) <- names(object$model)[seq_along(expressions)]
  expressions <- expressions[c(1L, predictor_positions(object$terms))]
  expressions <- as_held(c(expressions, attr(object$terms, "by")$expressions), data)
  variables <- evaluated(expressions[draw_on(expressions, data)], data, environment(object$terms))
  used <- row.names(object$model)
  by_position <- if (nrow(data) == length(used)) seq_along(used)
  for (rows in list(match(used, row.names(data)), by_position)) {
    if (length(rows) && !anyNA(rows) && holds_at(rows, variables, object$model)) {
      return(match(seq_len(nrow(data)), rows))
    }
  }
  fail("data", "data must hold the model's rows, in their order; for other rows, give newdata")
}

holds_at <- function(rows, variables, frame) {
  plain <- function(value) as.matrix(if (is.factor(value)) value else unclass(decoded(value)))
  agrees <- function(value, kept) {
    NROW(value) >= max(rows) &&
      isTRUE(all.equal(c(plain(value)[rows, ]), c(plain(kept)), tolerance = SAME_VALUE))
  }
  all(unlist(Map(agrees, variables, frame[names(variables)])))
}
