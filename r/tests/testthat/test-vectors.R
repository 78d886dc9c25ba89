test_that("the fit is the weighted least-squares line in each window", {
  d <- wave()
  at <- c(0.7, 0.05, 0.4)
  expected <- vapply(at, function(t) by_definition(d$x, d$y, t, 0.1, d$w), c(0, 0))
  fit <- function(...) nearfit_xy(d$x, d$y, weights = d$w, at = at, bandwidth = 0.1, ...)
  expect_equal(fit()$estimate, expected[1L, ], tolerance = 1e-9)
  expect_equal(fit(deriv = 1, degree = 1)$estimate, expected[2L, ], tolerance = 1e-9)
  expect_identical(fit()$x, at)
})

test_that("a result holds only what was asked for, and converts to a data frame", {
  d <- wave()
  fit <- nearfit_xy(d$x, d$y, span = 0.3, grid = 7, intervals = "none")
  expect_named(as.data.frame(fit), c("x", "estimate", "bandwidth", "count", "status"))
  expect_identical(nrow(as.data.frame(fit)), 7L)
  expect_null(fit$se)
  expect_identical(fit$facts$kernel, "tricube")
  expect_output(print(fit), "span: 0.3")

  more <- nearfit_xy(d$x, d$y, intervals = c("prediction", "band"), extras = "residuals")
  expect_true(all(more$pred_lower < more$lower & more$band_lower < more$lower))
  expect_equal(more$rows$fitted + more$rows$residual, d$y)
})

test_that("any numeric container gives the same fit, and is left unchanged", {
  x <- 1:50
  y <- as.double((x * 7L) %% 11L)
  estimate <- function(x, y) nearfit_xy(x, y, bandwidth = 8L, intervals = "none")$estimate
  expected <- estimate(as.double(x), y)
  expect_identical(estimate(x, as.integer(y)), expected)
  expect_identical(estimate(matrix(x), data.frame(y)), expected)
  expect_identical(estimate(I(x), ts(y)), expected)
  expect_identical(estimate(array(x), array(y)), expected)
  expect_identical(estimate(x, y > 5), estimate(x, as.double(y > 5)))
  expect_identical(y, as.double((x * 7L) %% 11L))
})

test_that("a missing value of any type drops its row, which keeps its place", {
  x <- c(1:20, NA, 22:30)
  y <- c(NaN, sqrt(2:30))
  fit <- quietly(nearfit_xy(x, y, at = "data", bandwidth = 5, intervals = "none"))
  expect_identical(fit$facts[c("rows", "dropped")], list(rows = 28, dropped = 2))
  expect_identical(which(is.na(fit$estimate)), 21L)
})

test_that("thin data give a status by name and one warning", {
  x <- c(1:10, 31:40)
  expect_warning(
    fit <- nearfit_xy(x, sqrt(x), at = c(5, 20, 42.5), bandwidth = 3, intervals = "none"),
    "2 of 3 targets",
    class = "nearfit_warning"
  )
  expect_identical(as.character(fit$status), c("ok", "empty", "reduced+extrapolated"))
})

test_that("several responses give named matrices", {
  d <- wave()
  both <- nearfit_xy(d$x, d[c("y", "z")], bandwidth = 0.2, grid = 5)
  expect_identical(colnames(both$lower), c("y", "z"))
  expect_identical(dim(both$status), c(5L, 2L))
  expect_equal(both$upper[, "z"], nearfit_xy(d$x, d$z, bandwidth = 0.2, grid = 5)$upper)
})

test_that("targets in several predictors are matched by name", {
  d <- wave()
  fit <- function(at) nearfit_xy(d[c("x", "z")], d$y, at = at, span = 0.5, intervals = "none")
  expected <- fit(cbind(c(0.3, 0.5), c(0.6, 0.4)))
  expect_identical(fit(data.frame(z = c(0.6, 0.4), x = c(0.3, 0.5))), expected)
  expect_equal(fit(c(0.3, 0.6))$estimate, expected$estimate[1L])
  expect_error(fit(c(0.3, 0.5, 0.6, 0.4)), "a column for each of the 2")
  expect_error(fit(data.frame(z = 0.6, other = 0.3)), "at needs the columns x, z")
})

test_that("clusters may be numbers, text, factors or dates", {
  d <- wave()
  id <- rep_len(1:30, nrow(d))
  id[3L] <- NA
  fit <- function(cluster) nearfit_xy(d$x, d$y, bandwidth = 0.2, grid = 5, cluster = cluster)
  expected <- fit(id)
  expect_identical(expected$facts$dropped, 1)
  for (labels in list(as.character(id), factor(id), as.Date("2020-01-01") + id, I(id))) {
    expect_equal(fit(labels), expected)
  }
})

test_that("bad input is refused by name, with a class", {
  d <- wave()
  refused <- function(code, message, kind) {
    expect_error(code, message, class = paste0("nearfit_", kind, "_error"), fixed = TRUE)
  }
  refused(nearfit_xy(d$x, d$y[-1L]), "x has 300 rows, but y has 299", "data")
  refused(nearfit_xy(d$x, factor(d$y)), "y must hold numbers, but its class is factor", "data")
  refused(nearfit_xy(as.character(d$x), d$y), "x must hold numbers", "data")
  refused(nearfit_xy(d$x, as.list(d$y)), "y must hold numbers", "data")
  refused(nearfit_xy(d$x, d$y, weights = cbind(d$w, d$w)), "weights must be one column", "data")
  refused(nearfit_xy(d$x, array(0, c(300, 2, 2))), "y must be a vector, or a matrix", "data")
  refused(nearfit_xy(replace(d$x, 9L, Inf), d$y), "x is infinite in row 9", "data")
  refused(nearfit_xy(numeric(), numeric()), "no rows", "data")
  refused(nearfit_xy(NULL, d$y), "x is missing", "data")
  refused(nearfit_xy(d$x, d$y, 0.3), "must have a name", "option")
  refused(nearfit_xy(d$x, d$y, spam = 0.3), "no option called \"spam\"", "option")
  refused(nearfit_xy(d$x, d$y, span = 0.3, span = 0.4), "span is given twice", "option")
  refused(nearfit_xy(d$x, d$y, span = NA), "span must be", "option")
  refused(nearfit_xy(d$x, d$y, kernel = dnorm), "kernel must", "option")
  refused(nearfit_xy(d$x, d$y, kernel = character()), "kernel must", "option")
  refused(nearfit_xy(d$x, d$y, cutoff = 1), "cutoff", "option")
  refused(nearfit(y ~ x, d, family = "symmetric"), "robust = 3", "option")
})
