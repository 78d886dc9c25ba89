# The one way into the C library.

CRAN_THREADS <- 2L

# `arguments` names the columns, x first, and the options. The answer is a list of the tables,
# then `facts` and `notices`, in the user's units.
compute <- function(computation, arguments, warn = TRUE, row_names = NULL, functions = NULL) {
  axis <- NULL
  if (!.Call(C_are_plain, arguments) || !is.null(arguments[["per"]])) {
    axis <- time_axis(arguments)
    arguments <- make_plain(arguments, axis)
  }
  threads <- getOption("nearfit.threads", CRAN_THREADS)
  answer <- .Call(C_compute, computation, arguments, threads, functions)
  if (is.object(answer)) {
    fail(answer$kind, answer$message, row = answer$row, row_names = row_names)
  }
  if (warn && length(answer$notices)) {
    notify(answer$notices)
  }
  if (is.null(axis)) answer else restore_units(answer, axis)
}

# The library counts the rows that it was given, so a model's row goes by its name in the data.
fail <- function(kind, ..., row = 0L, row_names = NULL) {
  message <- paste0(...)
  if (row > 0L && !is.null(row_names)) {
    message <- sub(paste("row", row), paste("row", encodeString(row_names[row])), message,
      fixed = TRUE
    )
  }
  stop(errorCondition(message, class = c(paste0("nearfit_", kind, "_error"), "nearfit_error")))
}

notify <- function(notices) {
  if (length(notices)) {
    warning(warningCondition(paste(notices, collapse = "; "), class = "nearfit_warning"))
  }
}

# In the order of the library's NF_FOR_ bits.
FUNCTIONS <- c(
  "nearfit", "nearfit_bandwidth", "nearfit_weights", "nearfit_rd", "nearfit_kernel",
  "nearfit_simulate", "nearfit_population_target", "nearfit_conditional_error"
)

option_names <- local({
  known <- NULL
  function() {
    if (is.null(known)) {
      known <<- unique(vapply(.Call(C_option_table), `[[`, "", "name"))
    }
    known
  }
})

nearfit_options <- function(of = "nearfit") {
  bit <- bitwShiftL(1L, match(one_of(of, FUNCTIONS, "of"), FUNCTIONS) - 1L)
  forms <- Filter(function(form) bitwAnd(form$commands, bit) > 0L, .Call(C_option_table))
  data.frame(
    option = vapply(forms, `[[`, "", "name"),
    meaning = vapply(forms, `[[`, "", "help"),
    words = vapply(forms, function(form) paste(form$words, collapse = ", "), "")
  )
}
