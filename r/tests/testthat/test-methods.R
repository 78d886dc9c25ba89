# Each method on each kind of result. Where one has no meaning, the refusal says why.
REFUSALS <- list(
  confint = c(
    stl = "no standard errors or intervals", bandwidth = "needs intervals",
    bandwidths = "needs intervals", kernel = "estimates nothing"
  ),
  vcov = c(
    stl = "no standard errors", bandwidth = "needs standard errors", kernel = "estimates nothing",
    bandwidths = "needs standard errors", decomposition = "needs standard errors"
  ),
  autoplot = c(kernel = "no picture")
)

# The rows of tidy() that coef() stands for. A shape's one row holds several estimates.
tidy_estimates <- function(result) {
  if (!inherits(result, c("nearfit_shape", "nearfit_decomposition"))) {
    generics::tidy(result, parametric = !is.null(result$coefficients))
  }
}

CHECKS <- list(
  summary = function(result, d) {
    expect_output(print(summary(result)), "Call:.*nearfit")
  },
  update = function(result, d) {
    expect_identical(generics::tidy(quietly(update(result))), generics::tidy(result))
    d <- every_kind_of_data(2L)
    if ("d" %in% all.vars(getCall(result))) {
      expect_false(identical(generics::tidy(quietly(update(result))), generics::tidy(result)))
    }
  },
  tidy = function(result, d) {
    terms <- generics::tidy(result)$term
    expect_gt(length(terms), 0L)
    expect_identical(anyDuplicated(terms), 0L)
    expect_false(any(grepl("NA|^$", terms)))
  },
  glance = function(result, d) {
    held <- if (inherits(result, "nearfit")) result$groups else result[["groups"]]
    expect_identical(nrow(generics::glance(result)), max(NROW(held), 1L))
  },
  confint = function(result, d) {
    limits <- confint(result)
    expect_identical(dimnames(limits), list(names(coef(result)), c("2.5 %", "97.5 %")))
    expect_true(any(limits[, 1L] < limits[, 2L]))
    tidied <- tidy_estimates(result)
    if (!is.null(tidied)) expect_identical(c(limits), c(tidied$conf.low, tidied$conf.high))
  },
  vcov = function(result, d) {
    covariance <- vcov(result)
    expect_identical(dimnames(covariance), rep(list(names(coef(result))), 2L))
    expect_identical(covariance, t(covariance))
    tidied <- tidy_estimates(result)
    if (is.null(tidied)) {
      return(expect_equal(covariance[1L, 1L], result$average_slope_se[1L]^2))
    }
    expect_equal(unname(sqrt(diag(covariance))), tidied$std.error)
    first <- which(!is.na(covariance[, 1L]) & covariance[, 1L] != 0)
    spectrum <- eigen(covariance[first, first], TRUE, only.values = TRUE)$values
    expect_gt(min(spectrum), -1e-8 * max(spectrum))
  },
  autoplot = function(result, d) {
    expect_silent(drawing(print(built <- ggplot2::autoplot(result))))
    expect_gt(nrow(ggplot2::layer_data(built, 1L)), 1L)
  }
)

for (kind in names(KINDS)) {
  test_that(paste("every method takes this kind of result:", kind), {
    skip_if_not_installed("generics")
    skip_if_not_installed("ggplot2")
    d <- every_kind_of_data()
    result <- quietly(eval(KINDS[[kind]]))
    for (method in names(CHECKS)) {
      refusal <- c(REFUSALS[[method]], none = "")[kind]
      if (is.na(refusal)) {
        CHECKS[[method]](result, d)
      } else {
        called <- if (method == "autoplot") ggplot2::autoplot else match.fun(method)
        expect_error(called(result), refusal, class = "nearfit_option_error")
      }
    }
  })
}

test_that("each table of a discontinuity has terms, and a picture if plot() has one", {
  skip_if_not_installed("ggplot2")
  d <- every_kind_of_data()
  for (call in KINDS[c("rd", "grouped_rd", "dated_rd")]) {
    jump <- quietly(eval(call))
    for (name in names(Filter(is.data.frame, unclass(jump)))) {
      terms <- generics::tidy(jump, component = name)$term
      expect_identical(length(unique(terms)), nrow(jump[[name]]))
    }
    for (name in intersect(c("sensitivity", "placebo", "donut"), names(jump))) {
      drawn <- ggplot2::layer_data(ggplot2::autoplot(jump, table = name))
      expect_setequal(drawn$ymax, jump[[name]]$upper)
    }
  }
  jump <- quietly(eval(KINDS$rd))
  expect_identical(generics::tidy(jump)$term, "effect")
  balance <- generics::tidy(jump, component = "balance")
  expect_identical(balance$term, c("covariate = z", "covariate = w"))
  stage <- ggplot2::layer_data(ggplot2::autoplot(jump, table = "stages"), 3L)
  expect_setequal(stage$y, jump$curves$treatment)
  density <- ggplot2::layer_data(ggplot2::autoplot(jump, table = "density"), 3L)
  expect_setequal(density$y, jump$density_curves$estimate)
  expect_output(print(summary(jump)), "\\$sides.*\\$balance, the jump in each covariate")
})

test_that("terms name the group, the curve and the target, with the digits that they need", {
  d <- every_kind_of_data()
  model <- quietly(nearfit(y ~ x, d, by = ~g, quantile = c(0.25, 0.75), at = c(1 / 3, 0.33334)))
  expect_identical(names(coef(model))[c(1L, 8L)], c(
    "g = b, quantile = 0.25, x = 0.33333", "g = a, quantile = 0.75, x = 0.33334"
  ))
  expect_named(coef(nearfit(y ~ date, d, at = as.Date("2021-01-01"))), "date = 2021-01-01")
  expect_named(coef(nearfit_xy(d$x, d$y, at = c(0.5, 0.5))), c("x = 0.5", "x = 0.5 #1"))
  expect_named(coef(nearfit(y ~ x, d, covariates = ~z, at = 0.5), parametric = FALSE), "x = 0.5")
})

test_that("update changes a result's formula and options, and drops those given as NULL", {
  d <- every_kind_of_data()
  jump <- nearfit_rd(y ~ x, d, cutoff = 0.5, kernel = "uniform")
  expected <- nearfit_rd(y ~ x + z, d, cutoff = 0.5, level = 0.9)
  expect_identical(confint(update(jump, ~ . + z, kernel = NULL, level = 0.9)), confint(expected))
  expect_error(update(nearfit_xy(d$x, d$y), ~z), "not made from a formula")
  expect_error(update(jump, ~., 3), "must have a name")
})

test_that("a model has limits at any level, and a result at its own", {
  d <- every_kind_of_data()
  model <- nearfit(y ~ x, d, span = 0.4, grid = 5, intervals = "none")
  expected <- nearfit_xy(d$x, d$y, span = 0.4, grid = 5, level = 0.8)
  expect_identical(confint(model, level = 0.8), confint(expected))
  expect_error(confint(expected, level = 0.95), "fit again with level = 0.95")
  expect_identical(colnames(confint(nearfit_shape(y ~ x, d, level = 0.8))), c("10 %", "90 %"))
  expect_identical(colnames(confint(nearfit_decompose(nottem, level = 0.8))), c("10 %", "90 %"))
})
