# Differences and ratios between groups' curves, or from a curve's value at a reference.

nearfit_contrast <- function(x, ...) {
  UseMethod("nearfit_contrast")
}

nearfit_contrast.default <- function(x, y, ..., reference = NULL, measure = NULL) {
  arguments <- list(x = x, y = y, ..., reference = reference, measure = measure)
  compare(match.call(), arguments, c("x", "y"))
}

nearfit_contrast.formula <- function(formula, data, weights, subset,
                                     na.action = getOption("na.action"), ...,
                                     reference = NULL, measure = NULL,
                                     by, covariates, absorb, trials, exposure, cluster, time) {
  frame <- model_frame(match.call(), formula, data, FIT_COLUMNS, na.action, parent.frame(),
    list(...)
  )
  options <- list(..., reference = reference, measure = measure)
  arguments <- frame_arguments(frame, FIT_COLUMNS, options)
  compare(match.call(), arguments, axis_names(frame), row.names(frame))
}

nearfit_contrast.nearfit <- function(x, ..., reference = NULL, measure = NULL) {
  refuse_columns(dot_names(...), "nearfit_contrast")
  options <- list(..., reference = reference, measure = measure)
  arguments <- model_arguments(x, options, "nearfit_contrast")
  compare(match.call(), arguments, axis_names(x$model), row.names(x$model))
}

compare <- function(call, arguments, labels, row_names = NULL) {
  groups <- arguments[["by"]] <- in_label_order(as_groups(arguments[["by"]]))
  answer <- compute("contrast", arguments, row_names = row_names)
  baseline <- answer$facts[["baseline"]]
  if (!is.null(baseline)) {
    label <- lapply(attr(groups, "labels"), `[`, baseline)
    answer$facts$baseline <- if (length(label) == 1L) label[[1L]] else group_names(label)
  }
  result <- new_result(answer, c("nearfit_contrast", "nearfit_result"))
  result$p_value <- by_group(facts_of(result)[["p_value"]], result[["groups"]], result)
  result <- with_call(result, "nearfit_contrast", call)
  structure(result, labels = labels, compared = if (!is.null(baseline)) attr(answer, "by"))
}

# The library takes the least code as the baseline.
in_label_order <- function(groups) {
  if (is.null(groups)) {
    return(NULL)
  }
  labels <- attr(groups, "labels")
  sorted <- do.call(order, unname(lapply(labels, decoded)))
  codes <- as.double(order(sorted))[unclass(groups)]
  structure(codes, labels = lapply(labels, `[`, sorted), class = class(groups))
}
