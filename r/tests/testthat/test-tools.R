test_that("a selected bandwidth is the one that a fit uses", {
  d <- wave()
  choice <- nearfit_bandwidth(y ~ x, d, weights = w, method = "cv")
  expect_same(choice, nearfit_bandwidth(d$x, d$y, weights = d$w, method = "cv"))
  expect_identical(choice$value, nearfit(y ~ x, d, weights = w, bandwidth = "cv")$facts$bandwidth)
  expect_identical(with(choice$criterion, bandwidth[which.min(score)]), choice$value)
  expect_output(print(choice), "method: cv")
})

test_that("prediction weights give the estimates and the leverages", {
  d <- wave()
  weights <- nearfit_weights(d$x, at = c(0.02, 0.5), bandwidth = 0.2)
  expected <- nearfit_xy(d$x, d$y, at = c(0.02, 0.5), bandwidth = 0.2)$estimate
  expect_equal(drop(weights %*% d$y), expected)
  expect_equal(attr(weights, "targets")$sum_of_squares, rowSums(weights^2))
  expect_identical(dim(nearfit_weights(d$x, at = 0.5, span = 0.3)), c(1L, 300L))

  model <- nearfit(y ~ x, d, weights = w, level = 0.9)
  expect_equal(diag(nearfit_weights(model)), hatvalues(model))
  expect_equal(drop(nearfit_weights(model, c(0.3, 0.4)) %*% d$y), predict(model, c(0.3, 0.4)))
})

test_that("a discontinuity is the jump of a weighted regression", {
  d <- transform(wave(1000L), g = factor(c("a", "b", "c", "d")))
  d <- transform(d, y = y + (x >= 0.5) + z, u = x - 0.5, treated = (x >= 0.5) & w > 0.7)
  kernel <- pmax(0, 1 - abs(d$u) / 0.2) * (d$g != "d")
  jump <- nearfit_rd(y ~ x + z + g, d, subset = g != "d", cutoff = 0.5, bandwidth = 0.2)
  expected <- coef(lm(y ~ u * I(u >= 0) + z + g, d, weights = kernel))
  expect_equal(coef(jump), c(effect = expected[["I(u >= 0)TRUE"]]))
  expect_identical(jump$covariates$covariate, c("z", "gb", "gc"))
  expect_equal(jump$covariates$coefficient, unname(expected[c("z", "gb", "gc")]))
  expect_identical(c(confint(jump)), c(jump$lower, jump$upper))
  expect_identical(nobs(jump), 750L)

  fuzzy <- nearfit_rd(y ~ u, d, treatment = treated, cluster = rep(letters[1:25], 40L))
  from_vectors <- nearfit_rd(d$u, d$y, treatment = d$treated, cluster = rep(1:25, 40L))
  expect_equal(fuzzy, from_vectors, ignore_attr = TRUE)
  expect_output(print(fuzzy), "design: fuzzy.*stages")
  expect_named(nearfit_rd(y ~ u, d, bandwidth = "msetwo")$bandwidth[1L, ], c("left", "right"))
})

test_that("theory gives the known constants and targets", {
  expect_equal(nearfit_kernel("epanechnikov", order = 2)$moments$moment, c(1, 0, 0.2))
  expect_equal(nearfit_kernel(support = c(0, 1), order = 1)$moments$moment, c(0.5, 3 / 16))
  target <- nearfit_population_target(
    identity, function(x) 1L,
    support = c(0, 1), at = c(0, 0.5), bandwidth = 0.1, degree = 0
  )
  expect_equal(target, c(0.1 * 3 / 8, 0.5))

  x <- wave()$x
  error <- nearfit_conditional_error(x, exp, at = 0.1, bandwidth = 0.2, sigma = 2)
  weights <- nearfit_weights(x, at = 0.1, bandwidth = 0.2)
  expect_equal(error$bias, sum(weights * exp(x)) - exp(0.1))
  expect_equal(error$variance, 4 * sum(weights^2))

  study <- function(seed) nearfit_simulate(rows = 200, replications = 5, seed = seed)$simulation
  expect_identical(study(1), study(1))
  expect_false(identical(study(1)$bias, study(2)$bias))
})

test_that("a condition in a user's function comes through the library as it is", {
  target <- function(mean) nearfit_population_target(mean, dnorm, at = 0, bandwidth = 1)
  expect_error(target(function(x) stop(errorCondition("mine", class = "own"))), class = "own")
  expect_error(target(function(x) c(x, x)), "mean must give one number")
  expect_identical(callCC(function(leave) target(function(x) leave("left"))), "left")
})

test_that("the options are listed for each function", {
  expect_true("span" %in% nearfit_options()$option)
  own <- c(
    nearfit = "quantile", nearfit_bandwidth = "method", nearfit_rd = "cutoff",
    nearfit_kernel = "boundary", nearfit_simulate = "seed", nearfit_conditional_error = "truth"
  )
  for (name in names(own)) {
    expect_true(own[[name]] %in% nearfit_options(name)$option)
    expect_false(own[[name]] %in% nearfit_options("nearfit_population_target")$option)
  }
})

test_that("a model's prediction weights take their targets in one way", {
  model <- nearfit(y ~ x, wave(), span = 0.4)
  expected <- nearfit_weights(model, c(0.3, 0.4))
  expect_identical(c(nearfit_weights(model, at = c(0.3, 0.4))), c(expected))
  expect_error(nearfit_weights(model, 0.3, grid = 1), "only one of newdata")
})
