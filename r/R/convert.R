# R's containers and classes as the plain numbers and words that the library takes.

make_plain <- function(arguments, fitted_to, axis, groups) {
  arguments[["per"]] <- NULL
  if (!is.null(arguments[["family"]])) {
    arguments[["family"]] <- family_name(arguments[["family"]])
  }
  is_column <- names(arguments) %in% .Call(C_column_names)
  given <- !vapply(arguments, is.null, NA)
  plain <- arguments
  for (i in which(given & nzchar(names(arguments)))) {
    convert <- if (is_column[i]) plain_column else plain_option
    name <- names(arguments)[i]
    plain[[i]] <- if (name == "by") groups else convert(arguments[[i]], name, fitted_to, axis)
  }
  plain
}

plain_column <- function(value, name, arguments, axis) {
  switch(name,
    x = if (is.null(axis)) as_numbers(value, "x", times = TRUE) else to_position(value, axis, "x"),
    y = as_numbers(if (is_binomial(arguments)) as_successes(value) else value, name),
    absorb = ,
    cluster = as_code_columns(value, name),
    covariates = as_covariates(value),
    time = as_numbers(value, name, times = TRUE),
    as_numbers(value, name)
  )
}

plain_option <- function(value, name, arguments, axis) {
  if (is.character(value) || (is.logical(value) && !is.array(value))) {
    return(as.vector(value))
  }
  if (name == "at") {
    value <- as_targets(value, arguments[["x"]])
  }
  unit <- if (is.null(axis)) "none" else units_of(name)
  if (unit == "x") {
    to_position(value, axis, name)
  } else if (unit == "x_distance") {
    to_length(value, axis, name)
  } else {
    as_numbers(value, name, "option")
  }
}

as_numbers <- function(value, name, kind = "data", times = FALSE) {
  if (is.data.frame(value)) {
    columns <- Map(as_numbers, value, sprintf("%s (%s)", name, names(value)), kind, times)
    return(if (length(columns) == 1L) columns[[1L]] else do.call(cbind, columns))
  }
  if (!is.numeric(value) && !is.logical(value) && !(times && is_time(value))) {
    fail(kind, name, " must hold numbers, but its class is ", class(value)[1L])
  }
  if (!is.object(value)) {
    return(value)
  }
  refuse_compound(value, name)
  structure(as.double(decoded(value)), dim = dim(value))
}

as_codes <- function(labels, name) {
  if (NCOL(labels) != 1L || is.function(labels) || is.language(labels)) {
    fail("data", name, " must be a vector of labels, or a data frame of such vectors")
  }
  labels <- decoded(only_column(labels), exactly = TRUE)
  if (is.factor(labels)) {
    return(as.integer(labels))
  }
  if (is.numeric(labels) && !is.object(labels)) {
    return(labels)
  }
  # As text, since a class may keep in its bits what is not a double.
  labels <- if (is.object(labels) && !is_time(labels)) as.character(labels) else labels
  match(labels, unique(labels[!is.na(labels)]))
}

# The library sees `at` as a flat list, so its shape, order and classes are settled here.
as_targets <- function(at, x) {
  if (NCOL(x) == 1L) {
    if (NCOL(at) != 1L) {
      fail("option", "at has ", NCOL(at), " columns for one predictor")
    }
    return(only_column(at))
  }
  at <- decoded(at)
  at <- in_order_of(if (is.null(dim(at))) t(at) else at, colnames(x))
  if (ncol(at) != ncol(x)) {
    fail("option", "at needs a column for each of the ", ncol(x), " predictors")
  }
  if (is.data.frame(x) && is.data.frame(at)) {
    at[] <- Map(in_units_of, at, x, names(x))
  }
  as_numbers(at, "at", "option")
}

# Columns go by name if they share any with the predictors, and else by position.
in_order_of <- function(at, predictors) {
  if (anyDuplicated(predictors) || !any(setdiff(predictors, "") %in% colnames(at))) {
    return(at)
  }
  if (!all(predictors %in% colnames(at))) {
    fail("option", "at needs the columns ", paste(predictors, collapse = ", "))
  }
  at[, predictors, drop = FALSE]
}

only_column <- function(value) {
  if (is.data.frame(value) && length(value) == 1L) value[[1L]] else value
}

is_binomial <- function(arguments) {
  identical(family_name(arguments[["family"]]), "binomial")
}

# As in glm(): the first level is a failure.
as_successes <- function(y) {
  if (is.factor(y)) as.integer(y) > 1L else y
}

family_name <- function(family) {
  family <- if (is.function(family)) family() else family
  if (identical(family, "symmetric")) {
    fail("option", "for loess's family = \"symmetric\", give robust = 3")
  }
  if (!inherits(family, "family")) {
    return(family)
  }
  canonical <- c(gaussian = "identity", binomial = "logit", poisson = "log")[family$family]
  if (!is.na(canonical) && family$link != canonical) {
    fail("option", "the ", family$family, " family takes only the ", canonical, " link")
  }
  family$family
}
