# From new data to the library's targets.

# `at` for the library, the names of its rows, and the rows that na.action has left out.
new_targets <- function(object, newdata, na.action = stats::na.pass) {
  passes <- identical(na.action, stats::na.pass)
  if (is.null(newdata) && passes) {
    return(list(at = "data", names = row.names(object$model), omitted = object$na.action))
  }
  frame <- if (is.null(newdata)) own_predictors(object) else new_predictors(object, newdata)
  frame <- if (passes) frame else na.action(frame)
  at <- as_predictors(frame)
  # The library takes no empty list, so one missing target stands in.
  if (nrow(frame) == 0L) {
    at <- if (is.data.frame(at)) at[NA_integer_, ] else NA_real_
  }
  list(at = at, names = row.names(frame), omitted = attr(frame, "na.action"))
}

# With a missing value in each row that the model left out.
own_predictors <- function(object) {
  rows <- stats::setNames(seq_len(nrow(object$model)), row.names(object$model))
  if (!is.null(object$na.action)) {
    rows <- stats::naresid(`class<-`(object$na.action, "exclude"), rows)
  }
  frame <- object$model[rows, predictor_positions(object$terms), drop = FALSE]
  structure(frame, row.names = names(rows), na.action = NULL)
}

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
  if (any(rows != rows[1L])) {
    fail("data", "the predictors in newdata differ in length")
  }
  frame <- decoded_frame(frame_of(variables))
  if (is.data.frame(newdata)) structure(frame, row.names = attr(newdata, "row.names")) else frame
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
