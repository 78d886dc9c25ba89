# The library's fitted model, which lies behind a handle. R saves a handle as an empty one, and all
# copies of an object share it, so the model is built from the plain arguments at most once.

# `request` has the targets, and any other options that a prediction may change.
ask_model <- function(handle, arguments, request) {
  if (!.Call(C_is_built, handle)) {
    attr(handle, "facts") <- NULL
    compute("model", change(arguments, list(at = NULL, grid = 1L)), warn = FALSE, handle = handle)
  }
  request <- c(request, arguments[setdiff("threads", names(request))])
  answer <- compute("predict", request, warn = FALSE, handle = handle, fitted_to = arguments)
  as_curve(answer, arguments)
}

# The object's curve at the `targets`: a list of `at` and perhaps `at_by`, or of `grid`. `request`
# changes what is computed there, and `changes` are the user's own.
curve_at <- function(object, targets, request, changes = list()) {
  arguments <- object$arguments
  # Version 0.1.0 saved no handle, and a bandwidth for each target makes no model.
  kept <- !is.null(object[["handle"]]) && !has_bandwidth_by_target(arguments)
  if (kept && length(changes)) {
    kept <- all(names_or_blanks(changes) %in% field_of(options_of("predict"), "name"))
  }
  if (kept) {
    return(ask_model(object[["handle"]], arguments, c(targets, request, changes)))
  }
  bare <- identical(request[["intervals"]], "none")
  arguments <- if (bare) without_intervals(arguments) else change(arguments, request)
  arguments <- arguments_at(arguments, targets, changes)
  if (is.null(targets[["at_by"]])) {
    return(fit_curve(arguments, warn = FALSE))
  }
  ask_model(.Call(C_new_handle), arguments, targets)
}

# all_facts() may fit at every row, which only the first prediction should pay for. A handle is
# never copied, so the model keeps an attribute that is set on it.
remembered_facts <- function(object) {
  handle <- object[["handle"]]
  if (is.null(handle)) {
    return(all_facts(object))
  }
  if (is.null(attr(handle, "facts"))) {
    attr(handle, "facts") <- all_facts(object)
  }
  own_copy(attr(handle, "facts"))
}

ESTIMATES_ALONE <- list(intervals = "none", extras = "none")

WINDOWS <- c("bandwidth", "span", "neighbors")

has_bandwidth_by_target <- function(arguments) {
  length(arguments[["bandwidth"]]) > 1L && NCOL(arguments[["x"]]) == 1L
}

# A new window takes the place of the old one, of whatever kind.
with_options <- function(arguments, changes) {
  if (!all(nzchar(names_or_blanks(changes)))) {
    fail("option", "every option must have a name, as in span = 0.3")
  }
  if (any(names(changes) %in% WINDOWS)) {
    arguments[WINDOWS] <- NULL
  }
  change(arguments, changes)
}

# The model's arguments for other targets, with any options changed.
arguments_at <- function(arguments, targets, changes) {
  moved <- !identical(targets[["at"]], arguments[["at"]])
  if (has_bandwidth_by_target(arguments) && moved && !any(names(changes) %in% WINDOWS)) {
    fail("option", "each target had its own bandwidth, so other targets need a new bandwidth")
  }
  with_options(change(arguments, list(at = targets[["at"]], grid = targets[["grid"]])), changes)
}

# The object whose residuals go with a `curve` that was fitted with changed options.
revised <- function(object, changes, curve) {
  if (length(changes)) {
    object[c("arguments", "curve")] <- list(with_options(object$arguments, changes), curve)
    object[["handle"]] <- NULL
  }
  object
}
