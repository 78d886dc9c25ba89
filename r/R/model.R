# The fit as a model. It keeps its data, since a prediction is a new exact fit.

MODEL_COLUMNS <- c("weights", "trials", "exposure", "cluster", "time")

nearfit <- function(formula, data, weights, subset, na.action = getOption("na.action"), ...,
                    trials, exposure, cluster, time) {
  call <- match.call()
  frame <- model_frame(call, formula, data, MODEL_COLUMNS, na.action, parent.frame(), list(...))
  frame <- own_copy(frame)
  arguments <- frame_arguments(frame, MODEL_COLUMNS, own_copy(list(...)))
  curve <- fit_curve(arguments, row_names = row.names(frame))
  model <- list(
    curve = curve, arguments = arguments, call = call, terms = attr(frame, "terms"),
    model = frame, na.action = attr(frame, "na.action")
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
    weights = x[["arguments"]][[name]],
    facts = ,
    notices = x[["curve"]][[name]],
    x[[name]]
  )
}

change <- function(arguments, changes) {
  c(arguments[setdiff(names(arguments), names(changes))], Filter(Negate(is.null), changes))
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

# The same fit, with the table "rows" and the facts that come of it.
with_rows <- function(object) {
  if (!is.null(object$curve[["rows"]])) {
    return(object$curve)
  }
  arguments <- without_intervals(object$arguments)
  if (!is.null(arguments[["quantile"]])) {
    return(with_quantile_rows(arguments))
  }
  extras <- union(setdiff(arguments[["extras"]], "none"), "residuals")
  fit_curve(change(arguments, list(extras = extras)), warn = FALSE)
}

# A quantile has no leverages, so the library has no such table for it.
with_quantile_rows <- function(arguments) {
  if (isTRUE(arguments[["deriv"]] > 0)) {
    fail("option", "the derivative of a quantile has no fitted values")
  }
  curve <- fit_curve(arguments_at(arguments, "data", list()), warn = FALSE)
  y <- as.matrix(as_numbers(arguments[["y"]], "y"))
  y <- y[, rep(seq_len(ncol(y)), each = length(arguments[["quantile"]]))]
  curve$rows <- frame_of(list(fitted = curve$estimate, residual = c(y) - curve$estimate))
  curve
}

with_row_names <- function(values, names) {
  if (is.matrix(values)) `rownames<-`(values, names) else `names<-`(values, names)
}

row_values <- function(object, column) {
  values <- with_rows(object)[["rows"]][[column]]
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
  known <- function(name) c(facts[[name]], NA_real_)[1L]
  list(sigma = known("residual_sd"), df.residual = facts[["rows"]] - known("effective_df"))
}

# The model's facts and its residuals' together. Some kinds of fit have no residuals.
all_facts <- function(object, rows = optional_rows(object)) {
  facts <- object$facts
  if (is.null(facts[["effective_df"]])) {
    facts <- c(facts, rows$facts[setdiff(names(rows$facts), names(facts))])
  }
  facts
}

optional_rows <- function(object) {
  tryCatch(with_rows(object), nearfit_option_error = function(refusal) NULL)
}

sigma.nearfit <- function(object, ...) {
  refuse_others(dot_names(...), "sigma")
  residual_facts(all_facts(object))$sigma
}

df.residual.nearfit <- function(object, ...) {
  refuse_others(dot_names(...), "df.residual")
  residual_facts(all_facts(object))$df.residual
}

predictor_names <- function(object) {
  x <- object$x
  if (is.data.frame(x)) names(x) else names(object$model)[predictor_positions(object$terms)]
}

# The table with a column for each predictor, under its own name.
name_predictors <- function(table, names) {
  x <- table[["x"]]
  columns <- if (is.matrix(x)) lapply(seq_len(ncol(x)), function(j) x[, j]) else list(x)
  others <- unclass(table)[names(table) != "x"]
  names(columns) <- make.unique(c(names(others), names))[-seq_along(others)]
  frame_of(c(columns, others))
}

as.data.frame.nearfit <- function(x, row.names = NULL, optional = FALSE, ...) {
  refuse_others(dot_names(...), "as.data.frame", "stringsAsFactors")
  table <- name_predictors(main_table(x$curve), predictor_names(x))
  exported_table(table, row.names, list(...)[["stringsAsFactors"]])
}
