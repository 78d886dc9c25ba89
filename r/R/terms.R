# What each kind of result estimates, as a table with a named term in each row.

TERM_DIGITS <- 4:15

# With the fewest digits that tell the values apart.
value_texts <- function(values) {
  if (!is.double(values) || is.object(values)) {
    return(trimws(format(values)))
  }
  distinct <- unique(values)
  # Many values will need the most digits anyway.
  for (digits in if (length(distinct) > MOST_POINTS) max(TERM_DIGITS) else TERM_DIGITS) {
    texts <- sprintf("%.*g", digits, distinct)
    if (!anyDuplicated(texts)) break
  }
  texts[match(values, distinct)]
}

# As in "sex = Male, age = 40", from a named list of columns.
describe_rows <- function(columns) {
  parts <- Map(function(name, values) sprintf("%s = %s", name, value_texts(values)),
    names(columns), columns
  )
  make.unique(do.call(paste, c(unname(parts), sep = ", ")), sep = " #")
}

# The columns that tell a table's rows apart: its labels, its curves' keys, and the next one. They
# all come first, but a surface has several predictors, and a model gives them their `names`.
row_terms <- function(table, result, names = NULL) {
  lead <- length(c(attr(result, "by"), attr(result, "compared")))
  lead <- lead + sum(names(attr(result, "keys")) %in% names(table))
  place <- table[[lead + 1L]]
  if (identical(names(table)[lead + 1L], "x")) {
    names <- c(names, colnames(place), attr(result, "labels"), "x")[seq_len(NCOL(place))]
  } else {
    names <- names(table)[lead + 1L]
  }
  describe_rows(c(.subset(table, seq_len(lead)), stats::setNames(columns_of(place), names)))
}

columns_of <- function(value) {
  if (is.matrix(value)) lapply(seq_len(ncol(value)), function(j) value[, j]) else list(value)
}

# The column "term" comes last, so that the others keep their places.
with_terms <- function(table, terms) {
  frame_of(c(named_apart(unclass(table), "term"), list(term = rep_len(terms, nrow(table)))))
}

# `what` each row estimates, after any labels and response, as in "Female: peak".
prefixed <- function(what, table, result) {
  labels <- labels_in(table, result)
  names <- if (length(labels)) paste0(group_names(labels), ": ", what) else what
  response <- .subset2(table, "response")
  if (is.null(response) || "response" %in% names(labels)) names else paste0(response, ": ", names)
}

ESTIMATE_COLUMNS <- c("term", "estimate", "se", "lower", "upper", "p_value")

estimates_table <- function(terms, columns) {
  known <- unclass(columns)[intersect(ESTIMATE_COLUMNS[-1L], names(columns))]
  own_copy(frame_of(c(list(term = terms), lapply(known, as.double))))
}

# The coefficients of the covariates, or what the result's main table estimates. By default, the
# first if there are any.
estimates_of <- function(result, parametric = NULL, names = NULL) {
  if (!is_parametric(result, parametric)) {
    return(own_estimates(result, names))
  }
  table <- coefficient_table(result, "parametric")
  estimates_table(prefixed(table$term, table, result), table)
}

is_parametric <- function(result, parametric) {
  if (is.null(parametric)) {
    return(!is.null(result[["coefficients"]]))
  }
  check_flag(parametric, "parametric")
}

own_estimates <- function(result, names = NULL) {
  table <- main_table(result)
  switch(class(result)[1L],
    nearfit_curve = ,
    nearfit_density = ,
    nearfit_contrast = {
      table <- stack_curves(table, result)
      estimates_table(row_terms(table, result, names), table)
    },
    nearfit_rd = estimates_table(names(by_group(c(effect = table$estimate), table, result)), table),
    nearfit_shape = shape_estimates(table, result),
    nearfit_decomposition = estimates_table(row_terms(table, result), Filter(length, list(
      estimate = table$trend, lower = table[["trend_lower"]], upper = table[["trend_upper"]]
    ))),
    nearfit_bandwidth = estimates_table(
      prefixed("window", result[["groups"]], result), list(estimate = result$value)
    ),
    fail("option", "this result comes from theory or simulation, and estimates nothing")
  )
}

# The library gives the slope only a standard error, and the peak only limits.
shape_estimates <- function(table, result) {
  unknown <- rep(NA_real_, nrow(table))
  terms <- c(prefixed("average_slope", table, result), prefixed("peak", table, result))
  estimates_table(terms, list(
    estimate = c(table$average_slope, as.double(table$peak)),
    se = c(table$average_slope_se, unknown),
    lower = c(unknown, as.double(table$peak_lower)), upper = c(unknown, as.double(table$peak_upper))
  ))
}

# A model can be fitted again for its limits, or for those at another level.
model_estimates <- function(object, parametric = NULL, level = NULL) {
  parametric <- is_parametric(object$curve, parametric)
  curve <- if (parametric) curve_at_level(object, level) else curve_with_limits(object, level)
  estimates_of(curve, parametric, predictor_names(object))
}

curve_with_limits <- function(object, level) {
  own <- is.null(level) || identical(level, object$facts[["level"]])
  if (own && !is.null(object$curve[["lower"]])) {
    return(object$curve)
  }
  intervals <- union(setdiff(interval_words(object$arguments), "none"), "confidence")
  targets <- object$arguments[intersect(c("at", "grid"), names(object$arguments))]
  curve_at(object, targets, c(list(intervals = intervals), level = level))
}
