# The one way into the C library.

CRAN_THREADS <- 2L

# The argument with which vcov() asks for the tables of correlations.
CORRELATIONS <- ".correlations"

# `arguments` names the columns, x first, and the options. The answer is a list of the tables,
# then `facts`, `notices` and `notice_codes`, in the user's units and with the user's labels.
# A prediction has no columns: it has the `handle` of a model that was `fitted_to` other arguments.
compute <- function(computation, arguments, warn = TRUE, row_names = NULL, functions = NULL,
                    handle = NULL, fitted_to = arguments) {
  axis <- groups <- NULL
  context <- list(handle = handle, functions = functions)
  if (!is.null(arguments[[CORRELATIONS]])) {
    context$correlations <- TRUE
    arguments[[CORRELATIONS]] <- NULL
  }
  given <- if (missing(fitted_to)) arguments else c(fitted_to, arguments)
  if (!.Call(C_are_plain, given) || any(c("per", "by", "covariates") %in% names(given))) {
    derivative <- computation %in% c("shape", "density") || isTRUE(fitted_to[["deriv"]] > 0) ||
      identical(fitted_to[["bias"]], "bounded")
    axis <- time_axis(fitted_to, derivative)
    groups <- as_groups(fitted_to[["by"]])
    arguments <- make_plain(arguments, fitted_to, axis, groups)
    context <- c(context, list(with_units = !is.null(axis), name_group = group_namer(groups)))
  }
  threads <- getOption("nearfit.threads", CRAN_THREADS)
  answer <- .Call(C_compute, computation, arguments, threads, context)
  if (is.object(answer)) {
    report_failure(if (is.null(axis)) answer else in_own_times(answer, fitted_to), row_names)
  }
  if (warn && length(answer[["notices"]])) {
    notify(answer)
  }
  if (!is.null(axis)) {
    answer <- lapply(answer, restore_units, axis)
  }
  if (is.null(groups)) {
    return(answer)
  }
  structure(restore_labels(answer, groups), linked = if (has_linked_groups(fitted_to)) TRUE)
}

# The library counts the rows that it was given, so a model's row goes by its name in the data.
report_failure <- function(failure, row_names) {
  row <- failure$row
  row <- if (!is.null(row) && !is.null(row_names)) row_names[row] else row
  cited <- if (!is.null(row)) paste("row", encodeString(as.character(row)))
  fail(failure$kind, failure$before, cited, failure$after, cause = failure$cause, row = row)
}

fail <- function(kind, ..., cause = "other", row = NULL) {
  class <- c(paste0("nearfit_", kind, "_error"), "nearfit_error")
  stop(errorCondition(paste0(...), cause = cause, row = row, class = class))
}

# One warning of those of a result's notices that are `chosen`.
notify <- function(result, chosen = TRUE) {
  notices <- result[["notices"]][chosen]
  if (length(notices)) {
    warning(warningCondition(
      paste(notices, collapse = "; "),
      codes = result[["notice_codes"]][chosen], class = "nearfit_warning"
    ))
  }
}
