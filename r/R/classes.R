# Classes whose stored numbers are not their values.

# integer64 keeps integers in the bits of doubles, and SPSS keeps codes for missing values. After
# readRDS(), the package whose methods know that may not be loaded.
DECODERS <- c(integer64 = "bit64", haven_labelled_spss = "haven")

# Below this, a double holds an integer exactly, and as.character() gives all its digits.
EXACT_INTEGERS <- 1e15

# The columns of these are separate variables. Those of a Surv or a spline basis are parts of one.
TABLE_CLASSES <- c("AsIs", "ts", "zoo", "table", "integer64")

is_encoded <- function(value) {
  inherits(value, names(DECODERS))
}

load_decoder <- function(value) {
  class <- intersect(names(DECODERS), .class2(value))[1L]
  if (!requireNamespace(DECODERS[[class]], quietly = TRUE)) {
    fail("data", "values of class ", class, " cannot be read; install ", DECODERS[[class]])
  }
}

# With `exactly`, integers too long for a double stay as they are.
decoded <- function(value, exactly = FALSE) {
  if (!is_encoded(value)) {
    return(value)
  }
  load_decoder(value)
  if (!inherits(value, "integer64")) {
    value[is.na(value)] <- NA
    return(value)
  }
  if (exactly && any(abs(value) >= EXACT_INTEGERS, na.rm = TRUE)) {
    return(value)
  }
  structure(as.double(value), dim = dim(value), dimnames = dimnames(value))
}

# The data, made fit for expressions such as log(x) or x > 5, which would hide a class.
decoded_for <- function(expressions, data, env) {
  computed <- expressions[vapply(expressions, is.call, NA)]
  if (!length(computed)) {
    return(data)
  }
  used <- all.vars(as.expression(computed))
  columns <- if (is.list(data)) used[used %in% names(data)]
  # A name may be no variable at all, as the x of d$x is not.
  others <- tryCatch(
    mget(used[!used %in% columns], if (is.environment(data)) data else env,
      ifnotfound = list(NULL), inherits = TRUE
    ),
    error = function(failure) list()
  )
  rapply(others, load_decoder, names(DECODERS))
  for (name in columns) {
    if (is_encoded(data[[name]])) {
      data[[name]] <- decoded(data[[name]], exactly = TRUE)
    }
  }
  data
}

refuse_compound <- function(value, name) {
  if (inherits(value, c("Surv", "Surv2"))) {
    fail("data", name, " holds censored times (Surv), which need a survival model")
  }
  if (is.object(value) && is.matrix(value) && !inherits(value, TABLE_CLASSES)) {
    fail(
      "data", name, " has the class ", class(value)[1L], ", which cannot be fitted; ",
      "give plain variables, and shape the curve with options such as degree and span"
    )
  }
}
