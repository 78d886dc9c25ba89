# Selecting a bandwidth, and the weights that a fit gives to the rows.

nearfit_bandwidth <- function(x, ...) {
  UseMethod("nearfit_bandwidth")
}

nearfit_bandwidth.default <- function(x, y, ...) {
  result <- select_bandwidth(list(x = x, y = y, ...))
  with_call(result, "nearfit_bandwidth", match.call())
}

nearfit_bandwidth.formula <- function(formula, data, weights, subset,
                                      na.action = getOption("na.action"), ...,
                                      by, trials, exposure, cluster, time) {
  call <- match.call()
  frame <- model_frame(call, formula, data, MODEL_COLUMNS, na.action, parent.frame(), list(...))
  arguments <- frame_arguments(frame, MODEL_COLUMNS, list(...))
  with_call(select_bandwidth(arguments, row_names = row.names(frame)), "nearfit_bandwidth", call)
}

select_bandwidth <- function(arguments, ...) {
  answer <- compute("bandwidth", arguments, ...)
  value <- by_group(facts_of(answer)[["value"]], answer[["groups"]], answer)
  result <- c(answer, list(value = value, method = answer$facts[["method"]]))
  structure(result, class = c("nearfit_bandwidth", "nearfit_result"), by = attr(answer, "by"))
}

nearfit_weights <- function(x, ...) {
  UseMethod("nearfit_weights")
}

nearfit_weights.default <- function(x, y = NULL, ...) {
  weigh(list(x = x, y = y, ...))
}

nearfit_weights.nearfit <- function(x, newdata = NULL, ...) {
  given <- dot_names(...)
  refuse_columns(setdiff(given, "weights"), "nearfit_weights")
  placed <- any(lengths(list(...)[given %in% c("at", "grid")]) > 0L)
  if (placed && !is.null(newdata)) {
    fail("option", "give only one of newdata, at and grid")
  }
  # The library weighs every group's rows at every target, so each row has to say which is its own.
  rows <- if (is.null(newdata) && is_grouped(x$curve)) stats::na.omit else stats::na.pass
  targets <- if (!placed) new_targets(x, newdata, rows)
  arguments <- change(x$arguments, list(intervals = NULL, level = NULL, bias = NULL, extras = NULL))
  # Only serial errors steer a selector.
  given_window <- is.numeric(unlist(lapply(arguments[WINDOWS], as.vector)))
  if (given_window || !identical(arguments[["variance"]], "hac")) {
    arguments[["variance"]] <- NULL
  }
  weights <- weigh(arguments_at(arguments, targets$request, list(...)), targets$request[["at_by"]])
  dimnames(weights) <- list(targets$names, row.names(x$model))
  weights
}

# With groups, the matrix has a row for each target of each group; or, if `at_by` gives each target
# a group, only for those.
weigh <- function(arguments, at_by = NULL) {
  groups <- arguments[["by"]] <- as_groups(arguments[["by"]])
  answer <- compute("weights", arguments, warn = is.null(at_by))
  weights <- t(answer$weights$weight)
  if (is.null(groups)) {
    return(structure(weights, targets = answer$targets))
  }
  owners <- match_labels(labels_in(answer$targets, answer), attr(groups, "labels"))
  chosen <- if (is.null(at_by)) seq_along(owners) else match(at_by, owners) + seq_along(at_by) - 1L
  weights <- weights[(chosen - 1L) %% nrow(weights) + 1L, , drop = FALSE]
  weights[which(outer(owners[chosen], replace(unclass(groups), is.na(groups), 0), "!="))] <- 0
  targets <- `row.names<-`(answer$targets[chosen, , drop = FALSE], NULL)
  if (!is.null(at_by)) {
    notify(answer, answer$notice_codes != "flagged" | any(targets$status != "ok", na.rm = TRUE))
  }
  structure(weights, targets = targets)
}
