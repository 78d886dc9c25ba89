# Methods for marginaleffects. It finds standard errors by nudging a model's coefficients, and a
# curve has none. Its values at a grid of knots stand in for them: a prediction is the model's own,
# plus a spline through the nudges.

# The knots have to follow the curve's errors, which change over a fraction of the bandwidth.
KNOTS_PER_BANDWIDTH <- 8
FEWEST_KNOTS_PER_BANDWIDTH <- 3
FEWEST_KNOTS <- 25L
MOST_KNOTS <- 300L

# A slope at the last row is taken from just beyond it. In steps between knots.
KNOT_MARGIN <- 0.25

# marginaleffects takes only the classes that it is told of.
register_model_class <- function() {
  classes <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(classes, "nearfit"))
}

refuse_errors <- function(...) {
  fail("option", "marginaleffects has no standard errors ", ..., "; give vcov = FALSE")
}

# The range of x over the least bandwidth, in the group where that is greatest.
bandwidths_in_range <- function(model) {
  curve <- curve_at(model, list(grid = MOST_KNOTS), ESTIMATES_ALONE)
  widths <- vapply(group_members(main_table(curve), curve), function(rows) {
    least <- finite_range(as.double(curve$bandwidth[rows]))[1L]
    diff(finite_range(as.double(curve$x[rows]))) / least
  }, 0)
  max(widths[is.finite(widths)], 0)
}

# The link at the knots of each group, and with `correlated` all that its covariance needs.
link_at_knots <- function(model, correlated = FALSE) {
  bandwidths <- bandwidths_in_range(model)
  if (correlated && FEWEST_KNOTS_PER_BANDWIDTH * bandwidths > MOST_KNOTS) {
    refuse_errors("for a curve whose window is under a hundredth of its range")
  }
  grid <- list(grid = min(max(ceiling(KNOTS_PER_BANDWIDTH * bandwidths), FEWEST_KNOTS), MOST_KNOTS))
  curve <- if (correlated) {
    correlated_curve(model, c(grid, list(at = NULL)))
  } else {
    curve_at(model, grid, ESTIMATES_ALONE)
  }
  on_scale(curve, "link")
}

# NaN for a covariate that was left out, and for a knot whose window is empty.
coefficients_with <- function(model, knots) {
  values <- c(knots$estimate, model$coefficients$estimate)
  terms <- c(sprintf("knot %d", seq_along(knots$estimate)), coefficient_names(model))
  stats::setNames(values, terms)
}

coefficient_names <- function(model) {
  if (!is.null(model$coefficients)) term_names(model$coefficients, model$curve)
}

margins_coef <- function(model, ...) {
  if (is.matrix(model$curve$x) || is.matrix(model$curve$estimate)) {
    return(NULL)
  }
  values <- coefficients_with(model, link_at_knots(model))
  values[is.finite(values)]
}

margins_set_coef <- function(model, coefs, ...) {
  knots <- link_at_knots(model)
  values <- coefficients_with(model, knots)
  nudges <- replace(coefs[names(values)] - values, !is.finite(values), 0)
  on_knots <- seq_along(knots$estimate)
  knots$estimate <- unname(nudges[on_knots]) + 0 * knots$estimate
  # hypotheses() reads what coef() gives.
  curve <- model$curve
  link <- on_scale(curve, "link")$estimate + nudge_at(curve, knots)
  curve$estimate <- if (model$facts$deriv == 0) as_mean(link, model) else link
  if (!is.null(curve[["coefficients"]])) {
    curve$coefficients$estimate <- curve$coefficients$estimate + unname(nudges[-on_knots])
  }
  model[["curve"]] <- curve
  `attr<-`(model, "nudged_knots", knots)
}

family_of <- function(model) {
  LINKS[[c(model$facts[["family"]], "gaussian")[1L]]]
}

as_mean <- function(link, model) {
  if (is.null(family_of(model))) link else family_of(model)$mean(link)
}

margins_vcov <- function(model, vcov = NULL, ...) {
  if (isFALSE(vcov)) {
    return(NULL)
  }
  if (!is.null(vcov) && !isTRUE(vcov)) {
    fail("option", "vcov must be TRUE or FALSE here; fit again with variance or cluster")
  }
  refuse_several_curves(model)
  if (is.matrix(model$curve$x)) refuse_errors("for a surface")
  if (has_linked_groups(model$arguments)) {
    refuse_errors("for groups that may share clusters or periods")
  }
  knots <- link_at_knots(model, correlated = TRUE)
  covariance <- covariance_of(knots, FALSE)
  if (!is.null(knots[["coefficients"]])) {
    cross <- cross_covariance(knots)
    covariance <- rbind(cbind(covariance, cross), cbind(t(cross), covariance_of(knots, TRUE)))
  }
  values <- coefficients_with(model, knots)
  kept <- is.finite(values)
  `dimnames<-`(covariance, rep(list(names(values)), 2L))[kept, kept, drop = FALSE]
}

# Of the targets with the coefficients.
cross_covariance <- function(curve) {
  targets <- group_members(main_table(curve), curve)
  terms <- group_members(curve$coefficients, curve)
  blocks <- correlations_by_group(curve, "cross_correlation")
  cross <- matrix(0, length(curve$estimate), nrow(curve$coefficients))
  for (i in seq_along(blocks)) cross[targets[[i]], terms[[i]]] <- blocks[[i]]
  cross * outer(curve$se, curve$coefficients$se)
}

refuse_several_curves <- function(model) {
  if (is.matrix(model$curve$estimate)) {
    fail("option", "marginaleffects takes one curve; fit each quantile or response by itself")
  }
}

# Unlike predict(), it takes each row's own covariates.
margins_predict <- function(model, newdata = margins_data(model), type = "response", ...) {
  refuse_several_curves(model)
  type <- one_of(type, SCALES, "type")
  if (!is.null(family_of(model)) && model$facts$deriv > 0 && type == "response") {
    fail("option", "this model's derivative is that of its link; give type = \"link\"")
  }
  newdata <- as.data.frame(newdata)
  curve <- on_scale(curve_at(model, new_targets(model, newdata)$request, ESTIMATES_ALONE), "link")
  link <- curve$estimate + nudge_at(curve, attr(model, "nudged_knots"))
  if (!is.null(model$coefficients) && model$facts$deriv == 0) {
    link <- link + covariates_part(model, newdata, curve)
  }
  estimate <- if (type == "link") link else as_mean(link, model)
  data.frame(rowid = if (is.null(newdata$rowid)) seq_along(link) else newdata$rowid, estimate)
}

# Beyond the knots it is NA, and so is the standard error.
nudge_at <- function(curve, knots) {
  nudges <- numeric(length(curve$estimate))
  if (is.null(knots)) {
    return(nudges)
  }
  own <- group_members(main_table(knots), knots)
  wanted <- group_members(main_table(curve), curve)
  own <- if (is_grouped(curve)) own[groups_in(curve$groups, knots)] else own
  for (i in which(lengths(wanted) > 0L & lengths(own) > 1L)) {
    places <- as.double(knots$x[own[[i]]])
    at <- as.double(curve$x[wanted[[i]]])
    ends <- range(places) + c(-1, 1) * KNOT_MARGIN * (places[2L] - places[1L])
    at[at < ends[1L] | at > ends[2L]] <- NA
    nudges[wanted[[i]]] <- stats::splinefun(places, knots$estimate[own[[i]]])(at)
  }
  nudges
}

# Where each group's curve is taken.
covariate_means <- function(model) {
  design <- model$arguments$covariates
  weights <- model$arguments[["weights"]]
  weights <- if (is.null(weights)) rep(1, nrow(design)) else as.double(weights)
  labels <- .subset(model$model, label_names(model$terms))
  members <- group_members(frame_of(c(labels, list(weights))), model$curve)
  lapply(members, function(rows) {
    drop(weights[rows] %*% design[rows, , drop = FALSE]) / sum(weights[rows])
  })
}

covariates_part <- function(model, newdata, curve) {
  coefficients <- model$coefficients$estimate
  coefficients[is.na(coefficients)] <- 0
  design <- covariates_at(model, newdata)
  means <- covariate_means(model)
  wanted <- group_members(main_table(curve), model$curve)
  terms <- group_members(model$coefficients, model$curve)
  part <- rep(NA_real_, nrow(design))
  for (i in which(lengths(wanted) > 0L & lengths(terms) > 0L)) {
    centred <- sweep(design[wanted[[i]], , drop = FALSE], 2L, means[[i]])
    part[wanted[[i]]] <- centred %*% coefficients[terms[[i]]]
  }
  part
}

# ---- For insight, through which marginaleffects finds the variables ----

margins_formula <- function(x, ...) {
  formula <- stats::formula(x$terms)
  covariates <- attr(x$terms, "covariates")$terms
  others <- c(lapply(labels(covariates), str2lang), attr(x$terms, "by")$expressions)
  formula[[3L]] <- Reduce(function(left, right) call("+", left, right), others, formula[[3L]])
  structure(list(conditional = formula), class = c("insight_formula", "list"))
}

# The model's rows of the data, or if those are gone the variables that its own frame holds.
margins_data <- function(x, ...) {
  rows <- tryCatch(
    {
      data <- as.data.frame(eval(x$call$data, environment(x$terms)))
      data[match(seq_len(nrow(x$model)), places_in_model(data, x)), , drop = FALSE]
    },
    error = function(failure) NULL
  )
  held <- intersect(all.vars(margins_formula(x)$conditional), names(x$model))
  own <- own_copy(`attr<-`(x$model[held], "terms", NULL))
  if (is.null(rows)) own else replace(rows, held, own)
}
