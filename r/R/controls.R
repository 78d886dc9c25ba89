# Covariates, fixed effects and crossed clusters, as the library's columns.

CONTROL_COLUMNS <- c("covariates", "absorb")
LABEL_COLUMNS <- c("absorb", "cluster")

# Of a factor among the covariates, each of which takes a column.
MOST_LEVELS <- 1000L

has_controls <- function(arguments) {
  any(lengths(arguments[CONTROL_COLUMNS]) > 0L)
}

# The model frame of `covariates`, with every row. A dot stands for the variables that are not
# `taken` by another argument.
look_up_covariates <- function(expression, data, env, taken) {
  value <- eval(expression, decoded_for(list(expression), data, env), env)
  if (is.null(value)) {
    return(NULL)
  }
  if (!inherits(value, "formula")) {
    return(covariate_frame(value, if (is.language(expression)) deparse1(expression)))
  }
  if (length(value) != 2L) {
    fail("option", "covariates takes a formula without a response, as in ~ a + b")
  }
  others <- if ("." %in% all.vars(value)) as.list(data)[setdiff(names(data), taken)]
  check_operators(value[[2L]], .response ~ 1, others, TRUE)
  terms <- stats::terms(value, data = others)
  if (length(labels(terms))) {
    data <- decoded_for(as.list(attr(terms, "variables"))[-1L], data, environment(value))
    stats::model.frame(terms, data, na.action = NULL)
  }
}

# The same of a vector, which gets this `name`, a matrix or a data frame.
covariate_frame <- function(value, name = NULL) {
  if (!is.data.frame(value)) {
    if (!is.atomic(value) || length(dim(value)) > 2L) {
      fail("data", "covariates must be a vector, a matrix or a data frame, or go with a formula")
    }
    names <- if (is.matrix(value) || is.null(name)) column_names(value, "covariate") else name
    value <- if (is.matrix(value)) as.data.frame(unclass(decoded(value))) else list(value)
    value <- frame_of(stats::setNames(as.list(value), names))
  }
  if (!length(value)) {
    fail("data", "covariates has no columns")
  }
  value <- frame_of(named_apart(as.list(value), NULL))
  `attr<-`(value, "terms", stats::terms(stats::as.formula("~ .", baseenv()), data = value))
}

# Their variables join the frame, so that they are expanded only once its rows are selected.
with_covariates <- function(frame, variables) {
  terms <- attr(frame, "terms")
  joined <- with_variables(frame, lapply(variables, decoded), "covariates")
  held <- stats::setNames(joined$names, names(variables))
  attr(terms, "covariates") <- list(terms = attr(variables, "terms"), held = held)
  `attr<-`(joined$frame, "terms", terms)
}

covariates_in <- function(frame) {
  covariates <- attr(attr(frame, "terms"), "covariates")
  if (!is.null(covariates)) {
    variables <- stats::setNames(.subset(frame, covariates$held), names(covariates$held))
    design_matrix(covariates$terms, variables)
  }
}

# The model's columns for new rows, with its own levels, contrasts and bases.
covariates_at <- function(object, newdata) {
  covariates <- attr(object$terms, "covariates")
  held <- stats::setNames(.subset(object$model, covariates$held), names(covariates$held))
  held <- Map(with_used_levels, held, names(held))
  factors <- Filter(is.factor, held)
  terms <- `attr<-`(covariates$terms, "intercept", 1L)
  frame <- stats::model.frame(terms, newdata, na.action = NULL, xlev = lapply(factors, levels))
  design <- stats::model.matrix(terms, frame, lapply(factors, stats::contrasts))
  design[, colnames(object$arguments$covariates), drop = FALSE]
}

# The columns that lm() would make of these terms, less the intercept and the first `skipped` terms.
design_matrix <- function(terms, variables, skipped = 0L) {
  wanted <- labels(terms)[seq_along(labels(terms)) > skipped]
  # model.matrix() would add a quarter to the time of a fit, only to copy bare numbers twice.
  is_bare <- function(name) is.vector(variables[[name]], "numeric")
  if (all(vapply(wanted, is_bare, NA))) {
    return(do.call(cbind, lapply(.subset(variables, wanted), unname)))
  }
  attr(terms, "intercept") <- 1L
  frame <- frame_of(Map(with_used_levels, variables, names(variables)))
  design <- stats::model.matrix(terms, `attr<-`(frame, "terms", terms))
  kept <- attr(design, "assign") > skipped
  rownames(design) <- NULL
  design[, kept, drop = FALSE]
}

# A lone level has no contrasts. As a constant, it gets the library's notice.
with_used_levels <- function(variable, name) {
  variable <- if (is.character(variable)) factor(variable) else variable
  if (!is.factor(variable)) {
    return(variable)
  }
  used <- tabulate(variable, nlevels(variable)) > 0L
  if (sum(used) > MOST_LEVELS) {
    fail(
      "data", "the covariate ", name, " has ", sum(used), " levels, and may have ", MOST_LEVELS,
      "; a fit takes any number in absorb"
    )
  }
  if (sum(used) < 2L) as.integer(variable) else if (all(used)) variable else droplevels(variable)
}

# Covariates that were given as values, as a matrix with named columns.
as_covariates <- function(value) {
  if (!is.numeric(value) || is.data.frame(value)) {
    frame <- covariate_frame(value)
    return(design_matrix(attr(frame, "terms"), lapply(frame, decoded)))
  }
  names <- column_names(value, "covariate")
  value <- if (is.object(value)) unclass(decoded(value)) else value
  value <- if (length(dim(value)) < 2L) as.matrix(value) else value
  if (identical(colnames(value), names)) value else `colnames<-`(value, names)
}

# `absorb` or `cluster`, as in ~ a + b:c. One variable keeps its labels; more become codes.
look_up_levels <- function(expression, name, data, env) {
  value <- eval(expression, data, env)
  if (inherits(value, "formula")) {
    sets <- lapply(label_terms(value[[length(value)]], value, name), function(term) {
      columns <- evaluated(crossed_in(term), data, environment(value))
      if (length(columns) == 1L) columns[[1L]] else crossing_of(columns, name)
    })
    value <- if (length(sets) == 1L) sets[[1L]] else sets
  }
  value <- only_column(value)
  if (is.list(value) && !is_time(value)) as_code_columns(value, name) else value
}

crossed_in <- function(term) {
  if (operator_of(term) == ":") do.call(c, lapply(as.list(term)[-1L], crossed_in)) else list(term)
}

crossing_of <- function(columns, name) {
  codes <- as_code_columns(columns, name)
  Reduce(paired, lapply(seq_len(ncol(codes)), function(j) codes[, j]))
}

# A vector of labels, or a matrix, list or data frame with a column for each set of them.
as_code_columns <- function(labels, name) {
  if (is.matrix(labels)) {
    return(`dim<-`(as_codes(`dim<-`(labels, NULL), name), dim(labels)))
  }
  if (!is.list(labels) || is_time(labels)) {
    return(as_codes(labels, name))
  }
  codes <- lapply(unname(labels), as_codes, name)
  if (length(unique(lengths(codes))) != 1L) {
    fail("data", name, " needs columns of one length")
  }
  do.call(cbind, codes)
}
