# The library's options and units.

option_forms <- local({
  forms <- NULL
  function() {
    if (is.null(forms)) {
      table <- .Call(C_option_table)
      uses <- unique(unlist(lapply(table, `[[`, "uses")))
      forms <<- lapply(stats::setNames(uses, uses), function(use) {
        taken <- Filter(function(form) use %in% form$uses, table)
        list(
          option = vapply(taken, `[[`, "", "name"), meaning = vapply(taken, `[[`, "", "help"),
          words = vapply(taken, function(form) paste(form$words, collapse = ", "), "")
        )
      })
    }
    forms
  }
})

option_names <- function(of = NULL) {
  forms <- if (is.null(of)) option_forms() else option_forms()[of]
  unlist(lapply(forms, `[[`, "option"), use.names = FALSE)
}

# predict() has its own words for the options of a prediction.
function_names <- function() {
  setdiff(names(option_forms()), "predict")
}

nearfit_options <- function(of = "nearfit") {
  own_copy(frame_of(option_forms()[[one_of(of, function_names(), "of")]]))
}

# Of options, columns or facts: "x", "x_distance", "y", "estimate" or "none".
units_of <- function(names) {
  .Call(C_units_of, as.character(names))
}
