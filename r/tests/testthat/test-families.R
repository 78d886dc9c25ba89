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

test_that("type gives glm's link and response, and the slope of each", {
  d <- grouped()
  new <- data.frame(x = c(0.2, 0.7))
  for (family in list(binomial(), poisson())) {
    formula <- if (family$family == "binomial") cbind(k, n - k) ~ x else k ~ x
    peer <- glm(formula, family, d, control = list(epsilon = 1e-12))
    model <- quietly(
      nearfit(formula, d, family = family, kernel = "uniform", bandwidth = 2, degree = 1)
    )
    ours <- function(...) quietly(predict(model, new, ...))
    link <- predict(peer, new)
    slope <- coef(peer)[["x"]] + 0 * link
    expect_equal(ours(type = "link"), link, tolerance = 1e-7)
    expect_equal(ours(type = "response"), family$linkinv(link), tolerance = 1e-7)
    expect_equal(ours(deriv = 1), slope, tolerance = 1e-7)
    expect_equal(ours(deriv = 1, type = "link"), slope, tolerance = 1e-7)
    expect_equal(ours(deriv = 1, type = "response"), slope * family$mu.eta(link), tolerance = 1e-7)
    expect_identical(
      predict(quietly(update(model, deriv = 1)), new, type = "response"),
      ours(deriv = 1, type = "response")
    )

    links <- ours(type = "link", interval = "confidence", se.fit = TRUE)
    means <- ours(interval = "confidence", se.fit = TRUE)
    expect_equal(family$linkinv(links$fit), means$fit)
    expect_equal(links$se.fit * family$mu.eta(link), means$se.fit, tolerance = 1e-7)

    expect_error(ours(deriv = 1, type = "response", se.fit = TRUE), "type = \"link\"")
    expect_error(ours(deriv = 1, type = "response", interval = "band"), "type = \"link\"")
    expect_error(ours(deriv = 2, degree = 2, type = "response"), "only the first")
  }
})

test_that("the slope of a rate along dates is per what is asked", {
  d <- data.frame(day = as.Date("2020-01-01") + 0:199, count = 5 * exp(0.01 * 0:199))
  week <- as.difftime(1, units = "weeks")
  model <- quietly(nearfit(count ~ day, d, family = poisson, span = 0.5, deriv = 1, per = week))
  expect_equal(predict(model, d[101L, ], type = "response")[[1L]], 0.07 * d$count[101L])
})
