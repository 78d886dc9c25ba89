# The fit as a model. It is plain data and options, and a handle that can be made again of those.

MODEL_COLUMNS <- c("weights", "trials", "exposure", "cluster", "time")
FIT_COLUMNS <- c(MODEL_COLUMNS, CONTROL_COLUMNS)

nearfit <- function(formula, data, weights, subset, na.action = getOption("na.action"), ...,
                    by, covariates, absorb, trials, exposure, cluster, time) {
  call <- match.call()
  frame <- model_frame(call, formula, data, FIT_COLUMNS, na.action, parent.frame(), list(...))
  arguments <- frame_arguments(frame, FIT_COLUMNS, list(...))
  handle <- .Call(C_new_handle)
  curve <- fit_curve(arguments, row_names = row.names(frame), handle = handle)
  own <- own_copy(list(arguments, frame), handle)
  model <- list(
    curve = curve, arguments = own[[1L]], call = call, terms = attr(frame, "terms"),
    model = own[[2L]], na.action = attr(frame, "na.action"), handle = handle
  )
  class(model) <- "nearfit"
  model
}

model.frame.nearfit <- function(formula, data = NULL, ...) {
  if (is.null(data)) {
    refuse_others(dot_names(...), "model.frame", "xlev")
    return(own_copy(formula$model))
  }
  refuse_others(dot_names(...), "model.frame", names(formals(stats::model.frame.default)))
  model.frame(formula$terms, data, ...)
}

# The components that other models store are computed on demand.
`$.nearfit` <- function(x, name) {
  switch(name,
    fitted = ,
    fitted.values = row_values(x, "fitted"),
    residuals = row_values(x, "residual"),
    x = ,
    y = ,
    weights = own_copy(x[["arguments"]][[name]]),
    bins = ,
    coefficients = ,
    facts = ,
    groups = ,
    notice_codes = ,
    notices = x[["curve"]][[name]],
    x[[name]]
  )
}

change <- function(arguments, changes) {
  c(arguments[setdiff(names(arguments), names(changes))], Filter(Negate(is.null), changes))
}

# What says only how a model is reported, and the values that ask nothing of it.
REPORTING <- c("at", "grid", "intervals", "extras")
NEUTRAL <- list(deriv = 0, robust = 0, bias = "auto")

# The model's columns and window for the function `use`, with any options changed.
model_arguments <- function(object, changes, use) {
  own <- Filter(Negate(is.null), object$arguments)
  idle <- Filter(function(name) isTRUE(own[[name]] == NEUTRAL[[name]]), names(NEUTRAL))
  own[c(REPORTING, idle)] <- NULL
  taken <- c(field_of(options_of(use), "name"), .Call(C_column_names), "per")
  taken <- setdiff(taken, c(
    "variance"[!identical(own[["variance"]], "hac")], "bandwidth"[has_bandwidth_by_target(own)]
  ))
  for (name in setdiff(names(own), c(taken, names(changes)))) {
    fail(
      "option", use, "() cannot honour the model's ", name, "; give ", name,
      " = NULL to do without it", cause = "conflict"
    )
  }
  with_options(own, changes)
}

interval_words <- function(arguments) {
  unique(unlist(strsplit(as.character(arguments[["intervals"]]), " *, *")))
}

# The errors' structure may steer a selector, and with a given window it needs the intervals.
without_intervals <- function(arguments) {
  steered <- any(lengths(arguments[c("variance", "cluster", "time")]) > 0L)
  alone <- list(intervals = "none", level = NULL, bias = NULL, extras = NULL)
  change(arguments, if (!steered) alone)
}

# The same fit, with the table "rows" and the facts that come of it. For leverages, the library has
# to fit afresh.
with_rows <- function(object, leverages = TRUE) {
  if (!is.null(object$curve[["rows"]])) {
    return(object$curve)
  }
  arguments <- object$arguments
  if (!is.null(arguments[["quantile"]]) || (!leverages && fits_own_rows(object))) {
    return(with_rows_from_estimates(object))
  }
  arguments <- without_intervals(arguments)
  extras <- union(setdiff(arguments[["extras"]], "none"), "residuals")
  fit_curve(change(arguments, list(extras = extras)), warn = FALSE)
}

# Whether the model's estimates at the rows are their fitted values.
fits_own_rows <- function(object) {
  identical(object$facts[c("deriv", "dropped")], list(deriv = 0, dropped = 0)) &&
    !has_bandwidth_by_target(object$arguments) && !has_controls(object$arguments)
}

# A quantile has no leverages, so this is its only way.
with_rows_from_estimates <- function(object) {
  if (object$facts$deriv > 0) {
    fail("option", "the derivative of a quantile has no fitted values")
  }
  curve <- curve_at(object, list(at = "data"), ESTIMATES_ALONE)
  y <- observed(object$arguments)
  y <- y[, rep(seq_len(ncol(y)), each = NCOL(curve$estimate) / ncol(y))]
  curve$rows <- frame_of(list(fitted = curve$estimate, residual = as.vector(y) - curve$estimate))
  curve
}

# The responses as a matrix, on the scale of the estimate.
observed <- function(arguments) {
  y <- as.matrix(as_numbers(as_successes(arguments[["y"]]), "y"))
  for (out_of in Filter(length, arguments[c("trials", "exposure")])) {
    y <- y / as.double(out_of)
  }
  y
}

with_row_names <- function(values, names) {
  if (is.matrix(values)) `rownames<-`(values, names) else `names<-`(values, names)
}

row_values <- function(object, column) {
  values <- with_rows(object, column == "leverage")[["rows"]][[column]]
  if (is.null(values)) {
    fail("option", "this kind of fit has no ", column)
  }
  with_row_names(values, row.names(object$model))
}

fitted.nearfit <- function(object, type = "response", ...) {
  refuse_others(dot_names(...), "fitted")
  one_of(type, "response", "type")
  stats::napredict(object$na.action, row_values(object, "fitted"))
}

residuals.nearfit <- function(object, type = "response", ...) {
  refuse_others(dot_names(...), "residuals")
  one_of(type, "response", "type")
  stats::naresid(object$na.action, row_values(object, "residual"))
}

hatvalues.nearfit <- function(model, ...) {
  refuse_others(dot_names(...), "hatvalues")
  stats::naresid(model$na.action, row_values(model, "leverage"))
}

nobs.nearfit <- function(object, ...) {
  refuse_others(dot_names(...), "nobs", "use.fallback")
  as.integer(object$facts[["rows"]])
}

# NA where the library has no such fact, as with several responses.
residual_facts <- function(facts) {
  known <- function(name) if (is.null(facts[[name]])) NA * facts[["rows"]] else facts[[name]]
  list(sigma = known("residual_sd"), df.residual = facts[["rows"]] - known("effective_df"))
}

has_residual_facts <- function(object) {
  !is.null(facts_of(object$curve)[["effective_df"]])
}

# The model's facts and its residuals' together, with a value for each group. Some kinds of fit have
# no residuals.
all_facts <- function(object, rows = optional_rows(object)) {
  facts <- facts_of(object$curve)
  if (has_residual_facts(object) || is.null(rows)) {
    return(facts)
  }
  more <- facts_of(rows)
  more <- more[setdiff(names(more), names(facts))]
  if (is_grouped(rows)) {
    more <- lapply(more, `[`, groups_in(object$groups, rows))
  }
  c(facts, more)
}

optional_rows <- function(object, leverages = TRUE) {
  tryCatch(with_rows(object, leverages), nearfit_option_error = function(refusal) NULL)
}

sigma.nearfit <- function(object, ...) {
  refuse_others(dot_names(...), "sigma")
  by_group(residual_facts(all_facts(object))$sigma, object$groups, object$curve)
}

df.residual.nearfit <- function(object, ...) {
  refuse_others(dot_names(...), "df.residual")
  by_group(residual_facts(all_facts(object))$df.residual, object$groups, object$curve)
}

predictor_names <- function(object) {
  x <- object$arguments[["x"]]
  if (is.data.frame(x)) names(x) else names(object$model)[predictor_positions(object$terms)]
}

# The table with the labels and then the predictors first, a column each, under their own names.
name_predictors <- function(table, names, curve) {
  columns <- columns_of(table[["x"]])
  labels <- labels_in(table, curve)
  others <- unclass(table)[names(table) != "x" & seq_along(table) > length(labels)]
  frame_of(c(named_apart(c(labels, stats::setNames(columns, names)), names(others)), others))
}

as.data.frame.nearfit <- function(x, row.names = NULL, optional = FALSE, ...) {
  refuse_others(dot_names(...), "as.data.frame", "stringsAsFactors")
  table <- name_predictors(main_table(x$curve), predictor_names(x), x$curve)
  exported_table(table, row.names, list(...)[["stringsAsFactors"]])
}
