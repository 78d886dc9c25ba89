# The sandwich of a linear model, with these residuals, at the rows of `design`.
sandwich_of <- function(peer, errors, design, cluster = seq_along(errors)) {
  x <- stats::model.matrix(peer)
  unname(crossprod(rowsum(x * errors, cluster) %*% solve(crossprod(x)) %*% t(design)))
}

# How far the mean correlations of vcov() are from those of the estimates in many samples.
miss_in_samples <- function(fit) {
  fits <- lapply(1:300, function(i) suppressWarnings(fit(), classes = "nearfit_warning"))
  seen <- stats::cor(do.call(rbind, lapply(fits, coef, parametric = FALSE)))
  stated <- lapply(fits[1:20], function(one) stats::cov2cor(vcov(one, parametric = FALSE)))
  max(abs(Reduce(`+`, stated) / length(stated) - seen))
}

test_that("a window that holds every row gives lm's covariance, and its sandwiches", {
  d <- every_kind_of_data()
  at <- c(0.9, 0.1, 0.5)
  line <- function(...) {
    quietly(nearfit(y ~ x, d, bandwidth = 9, kernel = "uniform", at = at, bias = "ignored", ...))
  }
  peer <- lm(y ~ x, d)
  design <- cbind(1, at)
  expect_equal(unname(vcov(line(variance = "constant"))), design %*% vcov(peer) %*% t(design))
  expect_equal(unname(vcov(line(variance = "hc0"))), sandwich_of(peer, residuals(peer), design))
  jackknifed <- residuals(peer) / (1 - hatvalues(peer))
  expect_equal(unname(vcov(line(variance = "hc3"))), sandwich_of(peer, jackknifed, design))
  weighted <- lm(y ~ x, d, weights = w)
  model <- quietly(nearfit(y ~ x, d, w,
    bandwidth = 9, kernel = "uniform", at = at, bias = "ignored", variance = "constant"
  ))
  expect_equal(unname(vcov(model)), design %*% vcov(weighted) %*% t(design))

  at <- cbind(at, c(0.2, 0.3, 0.8))
  plane <- quietly(nearfit(y ~ x + z, d,
    bandwidth = 9, kernel = "uniform", at = at, bias = "ignored", variance = "hc0"
  ))
  peer <- lm(y ~ x + z, d)
  expect_equal(unname(vcov(plane)), sandwich_of(peer, residuals(peer), cbind(1, at)))
})

test_that("a local fit's covariance is that of its weights, with a missing target as NA", {
  d <- wave()
  model <- nearfit(y ~ x, d, bandwidth = 0.1, at = c(0.5, 0.1, 0.55, 0.15), variance = "hc0")
  weights <- nearfit_weights(model, data.frame(x = model$curve$x))
  expected <- unname(crossprod(t(weights) * residuals(model)))
  expect_equal(unname(vcov(model)), expected)
  gapped <- unname(vcov(quietly(update(model, at = c(0.5, NA, 0.55)))))
  expect_equal(gapped[-2L, -2L], expected[c(1L, 3L), c(1L, 3L)])
  expect_true(all(is.na(gapped[2L, ])))

  bridged <- quietly(nearfit(y ~ x, subset(d, abs(x - 0.5) > 0.2), at = 2:7 / 9, variance = "hc0"))
  weights <- quietly(nearfit_weights(bridged, data.frame(x = 2:7 / 9)))
  expected <- stats::cov2cor(unname(crossprod(t(weights) * residuals(bridged))))
  expect_equal(stats::cov2cor(unname(vcov(bridged))), expected)
})

test_that("the coefficients' covariance is lm's sandwich, by rows and by clusters", {
  d <- panel()
  d$x <- round(5 * d$x) # few enough values for the curve to take each one's effect
  peer <- lm(y ~ factor(x) + z + kind, d)
  chosen <- diag(9L)[7:9, ]
  model <- quietly(nearfit(y ~ x, d, covariates = ~ z + kind))
  expect_equal(coef(model), coef(peer)[7:9])
  expect_equal(unname(vcov(model)), 600 / 591 * sandwich_of(peer, residuals(peer), chosen))
  clustered <- 12 / 11 * 599 / 591 * sandwich_of(peer, residuals(peer), chosen, d$state)
  expect_equal(unname(vcov(quietly(update(model, cluster = ~state)))), clustered)
})

test_that("correlations are those of repeated samples", {
  skip_on_cran()
  # Three standard errors of a correlation from 300 samples.
  allowed <- 3 / sqrt(300)
  set.seed(1L)
  x <- 1:400 / 400
  at <- c(0.3, 0.35, 0.45, 0.8)
  site <- rep_len(1:40, 400L)
  g <- rep_len(1:2, 400L)
  z <- stats::runif(400L) + 4 * x
  noise <- function() sin(4 * x) + stats::rnorm(400L, sd = 0.3)
  series <- function() c(stats::arima.sim(list(ar = 0.8), 400L))
  fit <- function(y, ...) nearfit(y ~ x, at = at, ...)
  # vcov() repeats the call, which therefore holds the sample itself.
  density <- function(...) do.call(nearfit_density, list(stats::rnorm(400L), bandwidth = 1, ...))
  fits <- list(
    level = function() fit(noise(), span = 0.3, degree = 2),
    slope = function() fit(noise(), bandwidth = 0.15, deriv = 1),
    clusters = function() fit(noise() + stats::rnorm(40L)[site], bandwidth = 0.1, cluster = site),
    serial = function() fit(series(), bandwidth = 0.1, variance = "hac"),
    periods = function() fit(noise() + series()[site], bandwidth = 0.1, time = site),
    controls = function() fit(noise() + z, bandwidth = 0.1, covariates = z),
    binomial = function() fit(stats::rbinom(400L, 1L, x), bandwidth = 0.2, family = binomial),
    quantile = function() fit(noise(), bandwidth = 0.15, quantile = 0.5),
    contrast = function() do.call(nearfit_contrast, list(x, noise(), by = g, at = at, span = 0.4)),
    density = function() density(at = 4 * at - 2),
    density_slope = function() density(at = 4 * at - 1, deriv = 1)
  )
  for (name in names(fits)) expect_lt(miss_in_samples(fits[[name]]), allowed, label = name)
})

test_that("groups are independent, unless they may share errors; other curves are unknown", {
  d <- every_kind_of_data()
  apart <- vcov(nearfit(y ~ x, d, by = ~g, at = c(0.5, 0.55)))
  expect_identical(c(apart[1:2, 3:4]), rep(0, 4L))
  alone <- vcov(nearfit(y ~ x, d, subset = g == "a", at = c(0.5, 0.55)))
  expect_equal(unname(apart[3:4, 3:4]), unname(alone))
  unknown <- function(result) expect_identical(unname(is.na(vcov(result))), diag(2L) == 0)
  unknown(nearfit(y ~ x, d, by = ~g, at = 0.5, cluster = site))
  unknown(nearfit_rd(y ~ x, d, by = ~g, cutoff = 0.5, cluster = site))
  unknown(nearfit(y ~ x, d, quantile = c(0.4, 0.6), at = 0.5))
  unknown(nearfit(cbind(y, w) ~ x, d, covariates = ~z))
})

test_that("vcov says what it lacks", {
  d <- wave()
  curve <- nearfit_xy(d$x, d$y, grid = 3)
  expect_identical(vcov(curve), vcov(nearfit(y ~ x, d, grid = 3, intervals = "none")))
  expect_error(vcov(nearfit_xy(d$x, d$y, intervals = "none")), "needs standard errors")
  expect_error(vcov(nearfit(y ~ x, d, period = 1)), "with a period")
  expect_error(vcov(nearfit(y ~ x, d, grid = 5001)), "give fewer targets")
  d$y <- -d$y
  expect_error(vcov(curve), "its data have changed")
  rm(d)
  expect_error(vcov(curve), "repeat the result's call")
})
