# Methods for the packages parameters and performance, which modelsummary asks first. Their defaults
# would make limits and p-values of the standard errors alone, with no allowance for bias.

PARAMETER_NAMES <- c(
  term = "Parameter", estimate = "Coefficient", se = "SE", lower = "CI_low", upper = "CI_high",
  p_value = "p"
)
PERFORMANCE_NAMES <- c(
  residual_sd = "Sigma", effective_df = "Effective df", bandwidth = "Bandwidth", span = "Span",
  degree = "Degree", kernel = "Kernel"
)

# `...` holds whatever the table's maker was given.
parameters_of <- function(model, ci = 0.95, ..., parametric = NULL, exponentiate = FALSE,
                          vcov = NULL) {
  if (!is.null(vcov)) {
    fail("option", "vcov cannot be used here; fit again with variance or cluster")
  }
  result <- if (inherits(model, "nearfit")) model$curve else model
  if (inherits(model, "nearfit")) {
    table <- model_estimates(model, parametric, ci)
  } else {
    table <- estimates_of(model, parametric)
    if (!is.null(ci) && !is.null(table[["lower"]])) check_level(ci, model, "the level")
  }
  if (!is_parametric(result, parametric)) {
    refuse_exponentiate(exponentiate)
  } else if (check_flag(exponentiate, "exponentiate")) {
    table <- exponentiated(table, result)
    table$se <- table$se * table$estimate # as these packages give it
  }
  if (is.null(ci)) table[LIMITS$confidence] <- NULL
  # A table would print a colon as an interaction.
  table$term <- gsub(": ", ", ", table$term, fixed = TRUE)
  names(table) <- PARAMETER_NAMES[names(table)]
  structure(table, class = c("parameters_model", "data.frame"), ci = ci, digits = 2L)
}

# With groups, the facts that they share.
performance_of <- function(model, ...) {
  facts <- model$facts
  if (inherits(model, "nearfit_rd") && length(model$bandwidth) == 1L) {
    facts$bandwidth <- as.double(model$bandwidth)
  }
  known <- intersect(names(PERFORMANCE_NAMES), names(facts))
  # A table would print all the digits of a statistic that it does not know.
  shown <- lapply(facts[known], function(fact) if (is.numeric(fact)) signif(fact, 4L) else fact)
  table <- frame_of(c(list(nobs = nobs(model)), `names<-`(shown, PERFORMANCE_NAMES[known])))
  `class<-`(table, c("performance_model", "data.frame"))
}
