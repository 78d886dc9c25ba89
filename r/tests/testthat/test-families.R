test_that("a window over all the rows gives glm's fit, however the response is written", {
  d <- transform(grouped(), high = k > n / 2)
  whole <- nearfit(y ~ x, d, kernel = "uniform", bandwidth = 2, intervals = "none")
  expect_glm <- function(model, expected) expect_equal(fitted(model), expected, tolerance = 1e-7)

  expected <- fitted(glm(cbind(k, n - k) ~ x, binomial, d))
  expect_glm(update(whole, cbind(k, n - k) ~ ., family = binomial), expected)
  expect_glm(update(whole, k / n ~ ., family = binomial(), weights = n), expected)
  expect_glm(update(whole, k ~ ., family = "binomial", trials = n), expected)

  expected <- fitted(glm(high ~ x, binomial, d))
  expect_glm(update(whole, high ~ ., family = binomial), expected)
  expect_glm(update(whole, factor(high, labels = c("no", "a")) ~ ., family = binomial), expected)

  expected <- fitted(glm(k ~ x + offset(log(n)), poisson, d)) / d$n
  expect_glm(update(whole, k ~ ., family = poisson, exposure = n), expected)
})

test_that("other links and families are refused", {
  d <- grouped()
  expect_error(nearfit(k > 5 ~ x, d, family = binomial("probit")), "only the logit link")
  expect_error(nearfit(k ~ x, d, family = Gamma), "family must be one of")
  expect_error(nearfit(factor(k > 5) ~ x, d), "y must hold numbers")
})

test_that("robust passes give loess's symmetric fit", {
  model <- nearfit(dist ~ speed, cars, span = 0.75, degree = 2, robust = 3)
  peer <- loess(dist ~ speed, cars, family = "symmetric", surface = "direct")
  expect_equal(unname(fitted(model)), fitted(peer), tolerance = 1e-9)
})

test_that("quantiles give a column each", {
  d <- wave(301L)
  flat <- nearfit(y ~ x, d, quantile = c(0.25, 0.5), degree = 0, kernel = "uniform", bandwidth = 2)
  expected <- quantile(d$y, c(0.25, 0.5), type = 1, names = FALSE)
  expect_equal(predict(flat, 0.4)[1L, ], c("0.25" = expected[1L], "0.5" = expected[2L]))
  expect_identical(dim(predict(flat, c(0.1, 0.4, 0.5), interval = "confidence")), c(3L, 3L, 2L))
  expect_equal(fitted(flat), predict(flat))
  expect_equal(unname(residuals(flat)), outer(d$y, expected, `-`))
  expect_error(hatvalues(flat), "has no leverage")
  expect_output(print(summary(flat)), "estimate.0.25")
  skip_if_not_installed("generics")
  expect_identical(generics::tidy(flat)$quantile, rep(c(0.25, 0.5), each = 200L))
})
