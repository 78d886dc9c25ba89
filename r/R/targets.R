# From new data to the library's targets.

# The library's `request`, the names of its rows, and the rows that na.action has left out.
new_targets <- function(object, newdata, na.action = stats::na.pass) {
  passes <- identical(na.action, stats::na.pass)
  if (is.null(newdata) && passes) {
    names <- row.names(object$model)
    return(list(request = list(at = "data"), names = names, omitted = object$na.action))
  }
  frame <- if (is.null(newdata)) own_predictors(object) else new_predictors(object, newdata)
  frame <- if (passes) frame else na.action(frame)
  predictors <- seq_along(predictor_positions(object$terms))
  request <- list(at = as_predictors(.subset(frame, predictors)))
  # The library takes no empty list, so one missing target stands in.
  if (nrow(frame) == 0L) {
    request$at <- missing_targets(request$at, 1L)
  }
  if (is_grouped(object$curve)) {
    request <- with_target_groups(request, .subset(frame, -predictors), object)
  }
  list(request = request, names = row.names(frame), omitted = attr(frame, "na.action"))
}

missing_targets <- function(at, count) {
  if (is.data.frame(at)) at[rep(NA_integer_, count), ] else rep(NA_real_, count)
}

# The library needs a target in a group that has a fit. Failing that, missing targets stand in.
with_target_groups <- function(request, labels, object) {
  known <- labels_in(object$groups, object$curve)
  fitted <- facts_of(object$curve)[["rows"]] > 0
  if (!any(fitted[match_labels(labels, known)], na.rm = TRUE)) {
    request$at <- missing_targets(request$at, NROW(request$at))
    labels <- lapply(known, `[`, rep(which(fitted)[1L], NROW(request$at)))
  }
  c(request, list(at_by = match_labels(labels, attr(object$arguments[["by"]], "labels"))))
}

# With a missing value in each row that the model left out.
own_predictors <- function(object) {
  rows <- stats::setNames(seq_len(nrow(object$model)), row.names(object$model))
  if (!is.null(object$na.action)) {
    rows <- stats::naresid(`class<-`(object$na.action, "exclude"), rows)
  }
  labels <- match(label_names(object$terms), names(object$model))
  frame <- object$model[rows, c(predictor_positions(object$terms), labels), drop = FALSE]
  structure(frame, row.names = names(rows), na.action = NULL)
}

# The predictors, and then any labels.
new_predictors <- function(object, newdata) {
  positions <- predictor_positions(object$terms)
  expressions <- as.list(attr(object$terms, "predvars"))[1L + positions]
  names(expressions) <- names(object$model)[positions]
  newdata <- as_new_data(newdata, all.vars(as.expression(expressions)))
  refuse_absent(names(expressions)[!draw_on(expressions, newdata)])
  variables <- evaluated(expressions, newdata, environment(object$terms))
  rows <- vapply(variables, NROW, 0L)
  if (is.data.frame(newdata)) {
    refuse_absent(names(rows)[rows != nrow(newdata)])
  }
  labels <- new_labels(attr(object$terms, "by"), newdata)
  if (any(c(rows, lengths(labels)) != rows[1L])) {
    fail("data", "the variables in newdata differ in length")
  }
  frame <- decoded_frame(frame_of(variables))
  frame <- if (is.null(labels)) frame else frame_of(c(frame, labels))
  if (is.data.frame(newdata)) structure(frame, row.names = attr(newdata, "row.names")) else frame
}

new_labels <- function(by, newdata) {
  if (is.null(by)) {
    return(NULL)
  }
  expressions <- as_held(by$expressions, newdata)
  for (name in names(expressions)[!draw_on(expressions, newdata)]) {
    fail("data", "newdata does not hold ", name, ", which gives each target its group")
  }
  label_columns(evaluated(expressions, newdata, by$env))
}

# An expression whose value the data hold, as a model frame does, need not be computed again.
as_held <- function(expressions, data) {
  held <- intersect(names(expressions), names(data))
  expressions[held] <- lapply(held, as.name)
  expressions
}

refuse_absent <- function(predictors) {
  if (length(predictors)) {
    fail("data", "newdata does not hold the predictor ", predictors[1L])
  }
}

# Whether each expression uses the data at all, and not only the workspace.
draw_on <- function(expressions, data) {
  vapply(expressions, function(one) any(all.vars(one) %in% names(data)), NA)
}

evaluated <- function(expressions, data, env) {
  lapply(expressions, eval, decoded_for(expressions, data, env), env)
}

# As with loess, a vector or a matrix may stand for the data frame.
as_new_data <- function(newdata, variables) {
  if (!is.list(newdata) || is_time(newdata)) {
    if (is.null(colnames(newdata)) && NCOL(newdata) != length(variables)) {
      fail("data", "newdata needs the variables ", paste(variables, collapse = ", "))
    }
    names <- if (is.null(colnames(newdata))) variables else colnames(newdata)
    newdata <- stats::setNames(as.data.frame(decoded(newdata)), names)
  }
  newdata
}
