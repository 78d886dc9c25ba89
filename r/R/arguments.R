# Refusing the arguments that cannot be honoured.

# print() hands these from a list to each of its elements.
PRINT_ARGUMENTS <- c("quote", "na.print", "print.gap", "right", "max", "width", "useSource")

names_or_blanks <- function(list) {
  if (is.null(names(list))) character(length(list)) else names(list)
}

# Unevaluated, since a stray argument may name a column that only the data hold.
dot_names <- function(...) {
  names_or_blanks(substitute(list(...)))[-1L]
}

refuse_others <- function(given, method, accepted = NULL) {
  others <- given[!given %in% accepted]
  if (length(others)) {
    name <- if (nzchar(others[1L])) others[1L] else "a further unnamed argument"
    fail("option", name, " cannot be used in ", method, "()", cause = "unknown")
  }
}

refuse_columns <- function(given, method) {
  refuse_others(given[given %in% .Call(C_column_names)], method)
}

# `advice` says what to do in place of each of its names.
refuse_with_advice <- function(given, advice) {
  for (name in given[given %in% names(advice)]) {
    fail("option", name, " cannot be used here; ", advice[[name]])
  }
}

check_flag <- function(value, name) {
  if (!(is.logical(value) || is.numeric(value)) || !isTRUE(value %in% 0:1)) {
    fail("option", name, " must be TRUE or FALSE", cause = "value")
  }
  as.logical(value)
}

# As match.arg(), with a message that names the argument.
one_of <- function(value, choices, name) {
  if (is.null(value) || identical(value, choices)) {
    return(choices[1L])
  }
  chosen <- if (is.character(value) && length(value) == 1L) choices[pmatch(value, choices)] else NA
  if (is.na(chosen)) {
    words <- paste(dQuote(choices, FALSE), collapse = " or ")
    fail("option", name, " must be ", words, cause = "value")
  }
  chosen
}

# Some results do not state it.
level_of <- function(result) {
  c(result$facts[["level"]], attr(result, "level"), USUAL_LEVEL)[1L]
}

# A result holds no data, so it cannot be fitted again at another level.
check_level <- function(level, result, name) {
  if (!isTRUE(all.equal(level, level_of(result)))) {
    fail("option", name, " differs from the result's; fit again with level = ", deparse1(level))
  }
}
