# From a formula and data to the library's columns.

# `call` is the user's own, and `columns` names its arguments that are looked up in the data.
# Rows are selected last, since selecting drops the classes that say what a column holds.
model_frame <- function(call, formula, data, columns, na.action, env, options,
                        covariates = FALSE, response = TRUE) {
  formula <- as_formula(formula, env)
  check_call_names(names(call)[-1L], columns, covariates)
  data <- if (!missing(data)) as_data(data)
  call <- as.vector(call, "list")
  beside <- lapply(call[names(call) %in% c("subset", "by", columns)], from_wrapper, env)
  env <- environment(formula)
  by <- if (!is.null(beside[["by"]])) look_up_labels(beside[["by"]], data, env)
  # A dot in the formula stands for the other variables, but not for the labels.
  dotted <- !is.null(by) && is.data.frame(data) && "." %in% all.vars(formula)
  others <- if (dotted) as.list(data)[setdiff(names(data), names(by$labels))] else data
  terms <- if (response) {
    checked_terms(formula, others, covariates, is_binomial(options))
  } else {
    terms_of_one(formula, others)
  }
  data <- decoded_for(c(as.vector(attr(terms, "variables"), "list")[-1L], beside), data, env)
  frame <- plain_frame(terms, data)
  if (is.null(frame)) {
    frame <- decoded_frame(stats::model.frame(terms, data, na.action = NULL), covariates)
  }
  for (name in columns[columns %in% names(beside) & columns != "covariates"]) {
    find <- if (name %in% LABEL_COLUMNS) look_up_levels else look_up
    frame <- with_column(frame, name, find(beside[[name]], name, data, env))
  }
  if (!is.null(beside[["covariates"]])) {
    elsewhere <- c(formula, beside[!names(beside) %in% c("covariates", "subset")])
    taken <- c(all.vars(as.expression(elsewhere)), names(by$labels))
    variables <- look_up_covariates(beside[["covariates"]], data, env, taken)
    frame <- if (is.null(variables)) frame else with_covariates(frame, variables)
  }
  if (!is.null(by)) {
    frame <- with_labels(frame, by)
  }
  rows <- if (!is.null(beside[["subset"]])) look_up(beside[["subset"]], "subset", data, env)
  without_missing(if (is.null(rows)) frame else frame[decoded(rows), , drop = FALSE], na.action)
}

# What model.frame() gives if each variable is a column of bare numbers, and else NULL. It would
# take a third of a small fit's time to find that out.
plain_frame <- function(terms, data) {
  variables <- attr(terms, "variables")
  names <- all.vars(variables)
  if (!is.data.frame(data) || !identical(all.names(variables), c("list", names))) {
    return(NULL)
  }
  frame <- .subset(data, names)
  for (column in frame) {
    if (!is.numeric(column) || !is.null(attributes(column))) return(NULL)
  }
  attr(terms, "predvars") <- variables
  attr(terms, "dataClasses") <- `names<-`(rep("numeric", length(names)), names)
  rows <- .row_names_info(data, 0L)
  `attributes<-`(frame, list(names = names, terms = terms, row.names = rows, class = "data.frame"))
}

# What came through another function's dots shows in the call as ..1, which only that one can read.
from_wrapper <- function(expression, env) {
  passed <- is.name(expression) && grepl("^[.][.][0-9]+$", as.character(expression))
  if (passed) eval(expression, env) else expression
}

FRAME_ARGUMENTS <- c("formula", "data", "subset", "na.action")

# Before the options are evaluated: a stray one may name a column that only the data hold.
check_call_names <- function(given, columns, covariates) {
  known <- c(FRAME_ARGUMENTS, columns, "by", "per", "", CORRELATIONS, option_names())
  given <- given[!given %in% known]
  if (length(given)) {
    advice <- c(offset = OFFSET_ADVICE, covariates = if (covariates) "name them in the formula")
    refuse_with_advice(given, advice)
    fail(
      "option", "there is no option called \"", given[1L], "\" to go with this formula",
      cause = "unknown"
    )
  }
}

as_formula <- function(formula, env) {
  if (!is.call(formula) && !is.character(formula)) {
    fail("option", "a formula comes first, as in y ~ x; for vectors, use nearfit_xy()")
  }
  stats::as.formula(formula, env)
}

as_data <- function(data) {
  if (is.object(data) && !is.data.frame(data) && !is.environment(data)) {
    data <- as.data.frame(data)
  }
  if (!is.list(data) && !is.environment(data) && !is.null(data)) {
    fail("data", "data must be a data frame, a list or an environment, not ", class(data)[1L])
  }
  data
}

# The covariates, which follow the response and the running variable, may be bases as in lm().
decoded_frame <- function(frame, covariates = FALSE) {
  for (i in seq_along(frame)) {
    value <- .subset2(frame, i)
    if (is.object(value) && !(covariates && i > 2L && inherits(value, c("poly", "basis")))) {
      refuse_compound(value, names(frame)[i])
    }
    if (is_encoded(value)) {
      frame[[i]] <- decoded(value)
    }
  }
  frame
}

# An argument such as weights = w, or weights = ~w.
look_up <- function(expression, name, data, env) {
  value <- eval(expression, data, env)
  if (!inherits(value, "formula")) {
    return(only_column(value))
  }
  variable <- value[[length(value)]]
  combines <- name != "subset" && operator_of(variable) %in% c(OPERATORS, "|")
  if (length(value) != 2L || combines) {
    fail(
      "option", name, " takes one variable, as in ~a, not ", deparse1(value),
      "; to compute it, use I()"
    )
  }
  eval(variable, decoded_for(list(variable), data, environment(value)), environment(value))
}

# `by` as in by = ~ a + b, by = a or by = d[c("a", "b")]. It gives the `labels`, and the
# `expressions` that find them in other data.
look_up_labels <- function(expression, data, env) {
  value <- eval(expression, decoded_for(list(expression), data, env), env)
  if (is.null(value)) {
    return(NULL)
  }
  if (inherits(value, "formula")) {
    env <- environment(value)
    expressions <- label_terms(value[[length(value)]], value, "by")
    names(expressions) <- vapply(expressions, deparse1, "")
    labels <- label_columns(evaluated(expressions, data, env))
    return(list(labels = labels, expressions = expressions, env = env))
  }
  if (operator_of(expression) %in% c("$", "[[")) {
    column <- expression[[3L]]
    expression <- if (is.character(column)) as.name(column) else column
  }
  written <- is.language(expression) && (!is.list(value) || is_time(value))
  labels <- label_columns(value, if (written) deparse1(expression) else "group")
  expressions <- if (written) list(expression) else lapply(names(labels), as.name)
  list(labels = labels, expressions = expressions, env = env)
}

# Groups cross their variables anyway, so only the other labels take a:b.
label_terms <- function(term, formula, name) {
  if (operator_of(term) == "+" && length(formula) == 2L) {
    return(unique(do.call(c, lapply(as.list(term)[-1L], label_terms, formula, name))))
  }
  is_variable <- function(part) {
    is.language(part) && !identical(part, quote(.)) && !operator_of(part) %in% c(OPERATORS, "|")
  }
  parts <- if (name == "by") list(term) else crossed_in(term)
  if (length(formula) != 2L || !all(vapply(parts, is_variable, NA))) {
    fail(
      "option", name, " takes variables joined by +", if (name != "by") " or crossed by :",
      ", as in ~ a + b, not ", deparse1(formula), "; to compute one, use I()"
    )
  }
  list(term)
}

# The `frame` with the variables of the argument `name`, and the `names` that they have there:
# their own, unless another variable has taken one.
with_variables <- function(frame, variables, name) {
  names <- names(variables)
  for (j in seq_along(names)) {
    check_rows(variables[[j]], name, frame)
    if (!identical(frame[[names[j]]], variables[[j]])) {
      names[j] <- names(named_apart(variables[j], names(frame)))
      frame[[names[j]]] <- variables[[j]]
    }
  }
  list(frame = frame, names = names)
}

with_labels <- function(frame, by) {
  terms <- attr(frame, "terms")
  joined <- with_variables(frame, by$labels, "by")
  expressions <- stats::setNames(by$expressions, joined$names)
  attr(terms, "by") <- list(expressions = expressions, env = by$env)
  `attr<-`(joined$frame, "terms", terms)
}

label_names <- function(terms) {
  names(attr(terms, "by")$expressions)
}

check_rows <- function(value, name, frame) {
  if (!is.atomic(value) || NROW(value) != nrow(frame)) {
    fail(
      "data", name, " must have a value for each of the ", nrow(frame), " rows",
      if (is.character(value) && length(value) == 1L) "; write a column's name without quotes"
    )
  }
}

with_column <- function(frame, name, value) {
  if (is.null(value)) {
    return(frame)
  }
  check_rows(value, name, frame)
  refuse_compound(value, name)
  value <- decoded(value, exactly = name %in% LABEL_COLUMNS)
  frame[[sprintf("(%s)", name)]] <- if (inherits(value, "integer64")) as.character(value) else value
  frame
}

as_na_action <- function(na.action) {
  action <- na.action
  if (is.character(action) && length(action) == 1L && nzchar(action)) {
    action <- get0(action, asNamespace("stats"), mode = "function")
  }
  if (!is.function(action) && !is.null(na.action)) {
    fail("option", "na.action must be a function, such as na.omit, or its name")
  }
  if (is.null(action)) stats::na.pass else action
}

without_missing <- function(frame, na.action) {
  action <- as_na_action(na.action)
  # These two copy the data even if nothing is missing.
  idle <- identical(action, stats::na.omit) || identical(action, stats::na.exclude)
  if (idle && !anyNA(unclass(frame), recursive = TRUE)) {
    return(frame)
  }
  `attr<-`(action(frame), "terms", attr(frame, "terms"))
}

# Their positions among the variables of the terms, and so in the frame.
predictor_positions <- function(terms) {
  uses <- attr(terms, "factors")
  which(.rowSums(uses, nrow(uses), ncol(uses)) > 0)
}

# Of the first predictor and the response.
axis_names <- function(frame) {
  names(frame)[c(predictor_positions(attr(frame, "terms"))[1L], 1L)]
}

# One predictor keeps its class. Several make a data frame, with a column for each.
as_predictors <- function(variables) {
  columns <- list()
  for (name in names(variables)) {
    value <- variables[[name]]
    if (!is.numeric(value) && !is.logical(value) && !is_time(value)) {
      fail("data", "the predictor ", name, " must hold numbers or dates, not ", class(value)[1L])
    }
    if (is.matrix(value)) {
      parts <- lapply(seq_len(ncol(value)), function(j) value[, j])
      columns[if (ncol(value) == 1L) name else paste0(name, seq_len(ncol(value)))] <- parts
    } else {
      columns[[name]] <- value
    }
  }
  if (length(columns) == 1L) columns[[1L]] else frame_of(columns)
}

# The columns that were looked up beside the formula, which model.frame() puts in brackets, the
# covariates and the groups.
extra_columns <- function(frame, columns) {
  places <- match(sprintf("(%s)", columns), names(frame), 0L)
  found <- `names<-`(.subset(frame, places), columns[places > 0L])
  found$covariates <- covariates_in(frame)
  by <- label_names(attr(frame, "terms"))
  if (is.null(by)) found else c(found, list(by = as_groups(.subset(frame, by))))
}

frame_arguments <- function(frame, columns, options) {
  variables <- unclass(frame)
  x <- as_predictors(variables[predictor_positions(attr(frame, "terms"))])
  if (!is.null(options[["family"]])) {
    options[["family"]] <- family_name(options[["family"]])
  }
  with_trials(c(list(x = x, y = variables[[1L]]), extra_columns(frame, columns), options))
}

# glm()'s two ways to give trials: cbind(successes, failures), and proportions with weights.
with_trials <- function(arguments) {
  y <- arguments[["y"]]
  weights <- arguments[["weights"]]
  binomial <- identical(arguments[["family"]], "binomial")
  if (!binomial || !is.null(arguments[["trials"]]) || !is.numeric(y)) {
    return(arguments)
  }
  if (NCOL(y) == 2L) {
    arguments[c("y", "trials")] <- list(y[, 1L], y[, 1L] + y[, 2L])
  } else if (is.numeric(weights) && any(y > 0 & y < 1, na.rm = TRUE)) {
    arguments[c("y", "trials")] <- list(signif(y * weights, 14L), weights)
    arguments[["weights"]] <- NULL
  }
  arguments
}
