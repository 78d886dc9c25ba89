# Regression discontinuity and kink designs.

RD_COLUMNS <- c("weights", "treatment", "cluster")

nearfit_rd <- function(x, ...) {
  UseMethod("nearfit_rd")
}

nearfit_rd.default <- function(x, y, ...) {
  estimate_jump(list(x = x, y = y, ...), c("x", "y"))
}

nearfit_rd.formula <- function(formula, data, weights, subset, na.action = getOption("na.action"),
                               ..., by, treatment, cluster) {
  frame <- model_frame(match.call(), formula, data, RD_COLUMNS, na.action, parent.frame(),
    list(...), covariates = TRUE
  )
  terms <- attr(frame, "terms")
  running <- unname(which(attr(terms, "factors")[, 1L] > 0L))
  arguments <- c(
    list(x = as_predictors(unclass(frame)[running]), y = frame[[1L]]),
    list(covariates = covariates_of(frame)), extra_columns(frame, RD_COLUMNS), list(...)
  )
  estimate_jump(arguments, names(frame)[c(running, 1L)], row_names = row.names(frame))
}

# The terms after the first, with factors as contrasts.
covariates_of <- function(frame) {
  terms <- attr(frame, "terms")
  if (length(attr(terms, "term.labels")) == 1L) {
    return(NULL)
  }
  design_matrix(terms, frame, skipped = 1L)
}

estimate_jump <- function(arguments, labels, ...) {
  if (is_time(only_column(arguments[["x"]])) && is.null(arguments[["cutoff"]])) {
    fail("option", "x holds dates or times, so it needs a cutoff")
  }
  if (!is.null(arguments[["covariates"]])) {
    arguments[["covariates"]] <- as_covariates(arguments[["covariates"]])
  }
  answer <- compute("rd", arguments, ...)
  if (!is.null(answer$covariates)) {
    key <- list(covariate = colnames(arguments[["covariates"]]))
    answer$covariates <- with_key(answer$covariates, key, answer)
  }
  for (name in names(Filter(is.matrix, answer$effect))) {
    colnames(answer$effect[[name]]) <- unique(answer$sides$side)
  }
  structure(new_result(answer, c("nearfit_rd", "nearfit_result")), labels = labels)
}

coef.nearfit_rd <- function(object, ...) {
  refuse_others(dot_names(...), "coef", "complete")
  by_group(c(effect = object$estimate), object, object)
}

confint.nearfit_rd <- function(object, parm, level = object$facts$level, ...) {
  refuse_others(dot_names(...), "confint")
  check_level(level, object, "level")
  known <- if (is_grouped(object)) "groups that have an effect" else "\"effect\""
  chosen_limits(object, names(coef(object)), if (!missing(parm)) parm, level, known)
}

nobs.nearfit_rd <- function(object, ...) {
  refuse_others(dot_names(...), "nobs", "use.fallback")
  as.integer(object$facts$rows)
}
