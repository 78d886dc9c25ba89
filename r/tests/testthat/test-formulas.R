d <- transform(wave(), g = rep_len(c("a", "b", "c"), 300L), state = rep_len(1:25, 300L))
d$high <- d$y > 0

fit <- function(formula, ...) suppressWarnings(nearfit(formula, d, span = 0.6, grid = 4, ...))$curve
jump <- function(formula, ...) nearfit_rd(formula, d, cutoff = 0.5, bandwidth = 0.2, ...)

refused_by_all <- function(formula, message) {
  for (method in list(nearfit, nearfit_bandwidth, nearfit_rd)) {
    testthat::expect_error(method(formula, d), message,
      class = "nearfit_error", label = deparse1(formula)
    )
  }
}

test_that("each operator between two variables is honoured or refused", {
  operators <- c(
    "+", "-", "*", "/", ":", "^", "%in%", "|", "||", "~", "&", "<", ">=", "==", "%%", "%/%"
  )
  surface <- quietly(nearfit_xy(d[c("x", "z")], d$y, span = 0.6, grid = 4))
  for (operator in operators) {
    formula <- eval(call("~", quote(y), call(operator, quote(x), quote(z))))
    if (operator %in% c("+", "*")) {
      expect_same(fit(formula), surface)
    } else if (operator %in% c("&", "<", ">=", "==", "%%", "%/%")) {
      computed <- eval(formula[[3L]], d)
      made <- model_frame(quote(f()), formula, d, NULL, NULL, globalenv(), list())
      expect_identical(made[[2L]], computed)
    } else {
      refused_by_all(formula, "cannot be used in the formula")
    }
  }
  expect_same(fit(y ~ (x + z)^2), surface)
  expect_same(fit(y ~ x + z + x:z + 1), surface)
  expect_same(fit(y ~ . - w - g - state - high - y), surface)
  expect_same(fit("y ~ x + z"), surface)
})

test_that("arithmetic outside I() is refused", {
  formulas <- c(
    y ~ x^2, y ~ x^0.5, y ~ x + x^2, y ~ x * x, y ~ x:x, y ~ x - z, y ~ -z + x, y ~ x / 2,
    y ~ 1 / x, y ~ 2 * x, y ~ x + 2, y ~ x - 1, y ~ 0 + x, y ~ -1 + x, y ~ (x + z)^2 + (w - 1)
  )
  for (formula in formulas) refused_by_all(formula, "I\\(")
  expect_identical(fit(y ~ I(x^2))$estimate, fit(y ~ abs(x * x))$estimate)
})

test_that("the terms of other models are refused, with what to write", {
  refused_by_all(y ~ x + (1 | g), "by")
  refused_by_all(y ~ x + z | g, "by")
  refused_by_all(y | high ~ x, "by")
  refused_by_all(y ~ x | high ~ z, "one formula")
  refused_by_all(y ~ x + offset(z), "exposure")
  refused_by_all(y ~ x - offset(z), "exposure")
  refused_by_all(y ~ x + stats::offset(z), "I\\(y - z\\)")
  refused_by_all(y ~ x + survival::cluster(state), "as an argument")
  refused_by_all(y ~ s(x), "predictor alone")
  refused_by_all(y ~ poly(x, 2), "degree")
  refused_by_all(y ~ splines::ns(x, 2), "degree")
  refused_by_all(y ~ x + y, "both the response and a predictor")
  expect_error(nearfit(y ~ poly(x, 2), d, subset = z < 0.5), "degree")
  expect_error(fit(y ~ x * z - x:z), "always interact")
  expect_error(fit(y ~ x + x:z), "with \\+")
  either <- fit(high | z > 0.8 ~ x, family = "binomial")
  expect_identical(either, fit(I(high | z > 0.8) ~ x, family = "binomial"))
})

test_that("in a discontinuity, only the covariates may interact", {
  for (formula in c(y ~ x * g, y ~ g * x, y ~ x + x:z, y ~ x / g, y ~ (x + z)^2, y ~ z:w + x)) {
    expect_error(jump(formula), "running variable", class = "nearfit_option_error")
  }
  for (right in expression(z * g, z:w, g / z, poly(z, 2), (z + w + g)^2 - z:w)) {
    covariates <- model.matrix(eval(bquote(~ .(right))), d)[, -1L, drop = FALSE]
    expected <- nearfit_rd(d$x, d$y, cutoff = 0.5, bandwidth = 0.2, covariates = covariates)
    expect_equal(coef(jump(eval(bquote(y ~ x + (.(right)))))), coef(expected))
  }
})

test_that("a column may be named by a formula of one variable", {
  by_state <- ~state
  expected <- nearfit(y ~ x, d, span = 0.6, cluster = state, weights = w, subset = z < 0.9)$curve
  for (cluster in list(by_state, ~ factor(state), d["state"])) {
    model <- nearfit(y ~ x, d, span = 0.6, cluster = cluster, weights = ~w, subset = ~ z < 0.9)
    expect_equal(model$curve, expected)
  }
  expect_identical(fit(y ~ x, cluster = by_state), fit(y ~ x, cluster = d$state))
  expected <- nearfit_rd(y ~ x, d, cutoff = 0.5, cluster = state)
  expect_same(nearfit_rd(y ~ x, d, cutoff = 0.5, cluster = ~state), expected)
  expect_same(
    nearfit_bandwidth(y ~ x, d, cluster = ~state), nearfit_bandwidth(y ~ x, d, cluster = state)
  )
  for (cluster in c(~ state * g, ~ state^g, y ~ state)) {
    expect_error(nearfit(y ~ x, d, cluster = cluster), "cluster takes variables joined by")
  }
  expect_error(nearfit(y ~ x, d, cluster = "state"), "without quotes")
  expect_error(nearfit(y ~ x, d, weights = 1:3), "weights must have a value for each of the 300")
})

test_that("the user's own na.action is applied even if nothing is missing", {
  positive <- function(frame) frame[frame$y > 0, ]
  expect_identical(nobs(nearfit(y ~ x, d, span = 0.6, na.action = positive)), sum(d$high))
})

test_that("the data may be a list, an environment, a series or the workspace", {
  expected <- fit(y ~ log(x))
  for (data in list(as.list(d), list2env(d), ts(d[c("x", "y")]))) {
    expect_identical(quietly(nearfit(y ~ log(x), data, span = 0.6, grid = 4))$curve, expected)
  }
  with_absent_x <- function(d, x) nearfit(d$y ~ log(d$x), span = 0.6, grid = 4)
  expect_identical(quietly(with_absent_x(d))$curve, expected)
  expect_error(nearfit(y ~ x, as.matrix(d)), "data must be a data frame")
})

test_that("the frame of bare columns is the one that model.frame gives", {
  d <- cbind(wave(), `a b` = 1:300)
  z <- d$z
  for (data in list(d, d[300:2, ], `row.names<-`(d, paste0("r", 1:300)))) {
    for (formula in list(y ~ x, y ~ `a b` + z, y ~ . - w - z)) {
      model <- quietly(nearfit(formula, data, span = 0.9, grid = 2))
      expect_identical(model.frame(model), model.frame(formula, data))
    }
  }
  expect_identical(model.frame(nearfit(z ~ x, d["x"])), model.frame(z ~ x, d["x"]))
})
