# modelsummary and marginaleffects. tools/r.sh runs these in an R that has them.

cells_of <- function(models, ...) {
  table <- modelsummary::modelsummary(models, output = "data.frame", fmt = "%.8f", ...)
  numbers <- suppressWarnings(as.double(gsub("[()]", "", table[[ncol(table)]])))
  split(stats::setNames(numbers, table$term), ifelse(table$part == "gof", "gof", table$statistic))
}

test_that("modelsummary prints each kind's own estimates, standard errors and limits", {
  skip_if_not_installed("modelsummary")
  d <- every_kind_of_data()
  without_errors <- c("decomposition", "stl", "bandwidth", "bandwidths", "kernel")
  for (kind in setdiff(names(KINDS), without_errors)) {
    result <- quietly(eval(KINDS[[kind]]))
    expect_silent(cells <- cells_of(result, statistic = c("std.error", "conf.low", "conf.high")))
    expect_named(cells$estimate, gsub(": ", ", ", names(coef(result))))
    known <- function(values) round(unname(values[!is.na(values)]), 8L)
    expect_equal(known(cells$estimate), known(coef(result)), label = kind)
    expect_equal(known(cells$std.error), known(sqrt(diag(vcov(result)))), label = kind)
    expect_equal(known(c(cells$conf.low, cells$conf.high)), known(c(confint(result))), label = kind)
    expect_identical(cells$gof[["Num.Obs."]], 600, label = kind)
  }
})

test_that("modelsummary lines coefficients up with lm's, and honours or refuses its options", {
  skip_if_not_installed("modelsummary")
  d <- panel()
  d$x <- round(5 * d$x)
  model <- quietly(nearfit(y ~ x, d, covariates = ~ z + kind))
  both <- modelsummary::modelsummary(list(model, lm(y ~ factor(x) + z + kind, d)),
    output = "data.frame", fmt = 6L, statistic = NULL, gof_map = "nobs", coef_omit = "x|Int"
  )
  expect_identical(both$term, c("z", "kindb", "kindc", "Num.Obs."))
  expect_identical(both[["(1)"]], both[["(2)"]])
  narrow <- cells_of(model, statistic = "conf.low", conf_level = 0.8)
  expect_equal(narrow$conf.low, round(confint(model, level = 0.8)[, 1L], 8L))
  expect_length(cells_of(update(model, at = 1:2), parametric = FALSE)$estimate, 2L)
  expect_error(cells_of(model, vcov = "HC3"))

  d <- every_kind_of_data()
  rate <- eval(KINDS$poisson)
  ratios <- cells_of(rate, statistic = "conf.high", exponentiate = TRUE)
  expect_equal(ratios$estimate, round(exp(coef(rate)), 8L))
  expect_equal(unname(ratios$conf.high), round(exp(confint(rate)[[2L]]), 8L))
  jump <- nearfit_rd(y ~ x, d, cutoff = 0.5)
  expect_equal(unname(cells_of(jump, statistic = "p.value")$p.value), round(jump$p_value, 8L))
})

test_that("marginaleffects gives lm's tables for a window that holds every row", {
  skip_if_not_installed("marginaleffects")
  d <- every_kind_of_data()
  line <- quietly(nearfit(y ~ x, d,
    bandwidth = 9, kernel = "uniform", bias = "ignored", variance = "constant"
  ))
  tables <- list(
    function(model) marginaleffects::predictions(model, data.frame(x = c(0.13, 0.77))),
    function(model) marginaleffects::avg_predictions(model, by = "g"),
    function(model) marginaleffects::avg_slopes(model),
    function(model) marginaleffects::avg_comparisons(model, variables = list(x = c(0.2, 0.7)))
  )
  for (table in tables) {
    expected <- table(lm(y ~ x, d))
    found <- table(line)
    expect_equal(found$estimate, expected$estimate)
    # Both come of numerical derivatives.
    expect_equal(found$std.error, expected$std.error, tolerance = 1e-3)
  }
})

test_that("marginaleffects predicts as the model does, between its knots", {
  skip_if_not_installed("marginaleffects")
  d <- every_kind_of_data()
  new <- transform(d[1:40, ], z = mean(d$z))
  kinds <- c("curve", "window", "slope", "groups", "binomial", "poisson", "quantile", "robust")
  for (kind in kinds) {
    model <- quietly(eval(KINDS[[kind]]))
    own <- quietly(predict(model, new, se.fit = TRUE))
    found <- marginaleffects::predictions(model, new)
    expect_equal(found$estimate, unname(own$fit), label = kind)
    expect_lt(max(abs(found$std.error / own$se.fit - 1)), 0.03, label = kind)
  }
  model <- nearfit(y ~ x, d, at = c(0.2, 0.3))
  rise <- marginaleffects::avg_comparisons(model, variables = list(x = c(0.2, 0.3)))
  expect_equal(rise$estimate, diff(model$curve$estimate))
  expect_equal(rise$std.error, sqrt(sum(c(1, -1, -1, 1) * vcov(model))), tolerance = 0.01)
  tested <- marginaleffects::hypotheses(model, difference ~ sequential)
  expect_equal(c(tested$estimate), rise$estimate)
  expect_equal(tested$std.error, rise$std.error, tolerance = 1e-3)
})

test_that("marginaleffects takes each row's own covariates", {
  skip_if_not_installed("marginaleffects")
  d <- panel()
  d$y <- d$y - nchar(d$state)
  d$count <- stats::rpois(nrow(d), exp(d$x + d$z))
  model <- nearfit(y ~ x, d, covariates = ~ z + kind)
  effects <- marginaleffects::avg_slopes(model, variables = c("z", "kind"))
  expect_equal(effects$estimate, unname(coef(model)[c(2L, 3L, 1L)]), tolerance = 1e-6)
  expect_equal(effects$std.error, model$coefficients$se[c(2L, 3L, 1L)], tolerance = 1e-3)
  gap <- marginaleffects::hypotheses(model, "kindb - kindc = 0")
  expect_equal(gap$std.error, sqrt(sum(c(1, -1, -1, 1) * vcov(model)[2:3, 2:3])), tolerance = 1e-3)
  others <- quietly(list(
    update(model, weights = w, covariates = ~ poly(z, 2) * kind, subset = z > 0.3),
    update(model, by = ~kind, covariates = ~ log(z)), update(model, span = 0.5),
    update(model, count ~ ., family = poisson, span = 0.5, exposure = w),
    update(model, count ~ ., family = poisson, span = 0.5, weights = w)
  ))
  for (other in others) {
    expect_equal(marginaleffects::predictions(other, vcov = FALSE)$estimate, unname(fitted(other)))
  }

  # Far from the covariates' means, the curve's covariance with the coefficients counts.
  d$y <- d$x + d$z + stats::rnorm(nrow(d))
  line <- quietly(nearfit(y ~ x, d, covariates = ~z, bandwidth = 9, kernel = "uniform"))
  new <- expand.grid(x = c(0.1, 0.9), z = c(0.1, 1.9))
  peer <- lm(y ~ x + z, d)
  bread <- solve(crossprod(model.matrix(peer)))
  robust <- bread %*% crossprod(model.matrix(peer) * residuals(peer)) %*% bread
  expected <- marginaleffects::predictions(peer, new, vcov = robust)
  found <- marginaleffects::predictions(line, new)
  expect_equal(found$estimate, expected$estimate)
  expect_lt(max(abs(found$std.error / expected$std.error - 1)), 0.05)
})

test_that("a slope's standard error is that of the curve's own rise", {
  skip_if_not_installed("marginaleffects")
  d <- every_kind_of_data()
  step <- 1e-4
  model <- nearfit(y ~ x, d, bandwidth = 0.15, kernel = "biweight", at = 0.4 + c(0, step))
  slope <- marginaleffects::slopes(model, data.frame(x = 0.4 + step / 2))
  expect_equal(slope$estimate, diff(model$curve$estimate) / step, tolerance = 1e-4)
  expect_equal(slope$std.error, sqrt(sum(c(1, -1, -1, 1) * vcov(model))) / step, tolerance = 0.02)
})

test_that("marginaleffects takes a saved model, missing rows and a transformed predictor", {
  skip_if_not_installed("marginaleffects")
  saved <- readRDS(test_path("format-1.rds"))$span
  new <- data.frame(x = c(0.3, 0.6))
  found <- marginaleffects::predictions(saved, new)
  own <- quietly(predict(saved, new, se.fit = TRUE))
  expect_equal(found$estimate, unname(own$fit))
  expect_equal(found$std.error, unname(own$se.fit), tolerance = 0.03)
  air <- transform(airquality, Month = factor(Month))
  model <- quietly(nearfit(Ozone ~ log(Wind), air, covariates = ~Month, span = 1))
  expect_equal(marginaleffects::predictions(model)$estimate, unname(fitted(model)))
  months <- marginaleffects::avg_comparisons(model, variables = "Month")
  expect_equal(months$estimate, unname(coef(model)))
})

test_that("marginaleffects gives no standard error that it cannot find", {
  skip_if_not_installed("marginaleffects")
  d <- every_kind_of_data()
  new <- data.frame(x = c(0.5, 1.05), z = 0.5, g = "a")
  predicted <- function(model, ...) marginaleffects::predictions(model, new, ...)
  expect_identical(is.na(predicted(eval(KINDS$curve))$std.error), c(FALSE, TRUE))
  surface <- quietly(eval(KINDS$surface))
  expect_error(predicted(surface), "for a surface; give vcov = FALSE")
  expect_equal(predicted(surface, vcov = FALSE)$estimate, unname(quietly(predict(surface, new))))
  expect_error(predicted(nearfit(y ~ x, d, by = ~g, cluster = site)), "may share clusters")
  expect_error(predicted(quietly(eval(KINDS$quantiles))), "takes one curve")
  expect_error(predicted(eval(KINDS$curve), vcov = "HC3"), "fit again with variance")
})
