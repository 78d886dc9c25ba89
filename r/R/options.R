# The library's options and units.

# Calls `make` at the first use, by when the library is loaded.
once <- function(make) {
  made <- NULL
  function() {
    if (is.null(made)) made <<- make()
    made
  }
}

option_table <- once(function() .Call(C_option_table))

option_names <- once(function() unique(field_of(option_table(), "name")))

options_of <- function(use) {
  Filter(function(form) use %in% form$uses, option_table())
}

field_of <- function(forms, field) {
  vapply(forms, function(form) paste(form[[field]], collapse = ", "), "")
}

# predict() has its own words for the options of a prediction.
function_names <- function() {
  setdiff(c("nearfit", unlist(lapply(option_table(), `[[`, "uses"))), "predict")
}

nearfit_options <- function(of = "nearfit") {
  forms <- options_of(one_of(of, function_names(), "of"))
  data.frame(
    option = field_of(forms, "name"), meaning = field_of(forms, "help"),
    words = field_of(forms, "words")
  )
}

# Of options, columns or facts: "x", "x_distance", "y", "estimate", "slope" or "none".
units_of <- function(names) {
  .Call(C_units_of, as.character(names))
}
