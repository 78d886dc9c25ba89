# What a formula may say. R would pass over much of the rest, or read it as something else.

OFFSET_ADVICE <- paste(
  "for rates, give family = poisson and exposure;",
  "otherwise subtract it from the response, as in I(y - z) ~ x"
)
BAR_ADVICE <- paste(
  "give groups as by = ~g, add a variable with +, or name it in an argument such as cluster;",
  "for a logical or, write I(a | b)"
)
SMOOTH_ADVICE <- "write the predictor alone, and give options such as span and degree"

# What other models give a meaning to, and what to do here.
FOREIGN_TERMS <- c(
  "|" = BAR_ADVICE, "||" = BAR_ADVICE, "~" = "write one formula, as in y ~ x",
  offset = OFFSET_ADVICE, cluster = "give cluster as an argument",
  s = SMOOTH_ADVICE, te = SMOOTH_ADVICE, lo = SMOOTH_ADVICE, lp = SMOOTH_ADVICE
)

OPERATORS <- c("+", "(", "-", "*", ":", "/", "^", "%in%")

# The name of the function that is called, without its package; "" if there is none.
operator_of <- function(term) {
  called <- if (is.call(term)) term[[1L]]
  if (is.call(called) && operator_of(called) %in% c("::", ":::")) {
    called <- called[[3L]]
  }
  if (is.name(called)) as.character(called) else ""
}

refuse_term <- function(term, ...) {
  fail("option", deparse1(term), " cannot be used in the formula; ", ...)
}

refuse_arithmetic <- function(term) {
  refuse_term(term, "for arithmetic, write I(", deparse1(term), ")")
}

refuse_foreign <- function(term) {
  if (operator_of(term) %in% names(FOREIGN_TERMS)) {
    refuse_term(term, FOREIGN_TERMS[[operator_of(term)]])
  }
}

# The formula's terms. With `covariates`, those after the first enter a linear model.
checked_terms <- function(formula, data, covariates, binomial) {
  if (length(formula) == 3L && is.call(formula[[2L]])) {
    # To glm(), a | b is a yes/no response.
    if (!binomial || operator_of(formula[[2L]]) == "~") refuse_foreign(formula[[2L]])
  }
  if (length(formula) == 3L && is.call(formula[[3L]])) {
    check_operators(formula[[3L]], formula, data, covariates)
  }
  terms <- stats::terms(formula, data = data)
  if (!attr(terms, "response") || !length(attr(terms, "term.labels"))) {
    fail("option", "the formula needs a response and a predictor, as in y ~ x")
  }
  if (any(attr(terms, "factors")[1L, ] > 0L)) {
    refuse_term(formula[[2L]], "it is both the response and a predictor")
  }
  if (any(attr(terms, "order") > 1L)) {
    if (covariates) check_running(formula, data) else check_surface(terms)
  }
  terms
}

terms_of_one <- function(formula, data) {
  variable <- formula[[length(formula)]]
  refuse_foreign(variable)
  if (length(formula) != 2L || !is.language(variable) || operator_of(variable) %in% OPERATORS) {
    fail(
      "option", "the formula takes one variable, as in ~x, not ", deparse1(formula),
      "; give groups as by = ~g, and arithmetic inside I()"
    )
  }
  stats::terms(formula, data = data)
}

check_operators <- function(term, formula, data, covariates) {
  refuse_foreign(term)
  operator <- operator_of(term)
  if (!operator %in% OPERATORS) {
    return()
  }
  if (operator == "^" && !(is.numeric(term[[3L]]) && term[[3L]] >= 2)) {
    refuse_arithmetic(term)
  }
  operands <- as.list(term)[if (operator == "^") 2L else -1L]
  numbers <- unlist(Filter(is.numeric, operands))
  if (length(numbers) && (operator != "+" || any(numbers != 1))) {
    refuse_term(term, "a local fit always has an intercept, and arithmetic goes inside I()")
  }
  lapply(operands, check_operators, formula, data, covariates)
  if (!operator %in% c("+", "(")) {
    check_effect(term, formula, data, covariates)
  }
}

# x^2, x * x and x - z all come to x.
check_effect <- function(term, formula, data, covariates) {
  terms_of <- function(right) {
    formula[[3L]] <- right
    stats::terms(stats::formula(formula), data = data)
  }
  removed <- if (operator_of(term) == "-") term[[length(term)]]
  unchanged <- length(term) == 2L || setequal(labels(terms_of(term)), labels(terms_of(term[[2L]])))
  if (unchanged && !identical(removed, formula[[2L]])) {
    refuse_arithmetic(term)
  }
  if (!covariates && is.call(removed) && any(attr(terms_of(removed), "order") > 1L)) {
    refuse_term(term, "the predictors of a surface always interact")
  }
}

# A surface holds every interaction of its predictors, and each predictor by itself.
check_surface <- function(terms) {
  uses <- attr(terms, "factors") > 0L
  alone <- rowSums(uses[, attr(terms, "order") == 1L, drop = FALSE]) > 0L
  for (label in colnames(uses)[colSums(uses & !alone) > 0L]) {
    refuse_term(str2lang(label), "join a surface's predictors with +, or compute one in I()")
  }
}

check_running <- function(formula, data) {
  uses <- attr(stats::terms(formula, data = data, keep.order = TRUE), "factors") > 0L
  with_running <- colSums(uses[uses[, 1L], , drop = FALSE]) > 0L
  for (label in colnames(uses)[with_running & colSums(uses) > 1L]) {
    refuse_term(
      str2lang(label), "the running variable comes first and alone. ",
      "For an effect in each group, give by"
    )
  }
}
