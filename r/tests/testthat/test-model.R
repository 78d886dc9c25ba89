test_that("a span gives loess's exact fit, residuals and leverages", {
  d <- wave()
  model <- nearfit(y ~ x, d, weights = w, span = 0.4, degree = 2)
  peer <- stats::loess(y ~ x, d, weights = w, span = 0.4, surface = "direct")
  expect_equal(unname(fitted(model)), fitted(peer), tolerance = 1e-9)
  expect_equal(residuals(model), residuals(peer), tolerance = 1e-9)
  expect_equal(sum(hatvalues(model)), peer$trace.hat, tolerance = 1e-9)
  expect_equal(df.residual(model), 300 - peer$trace.hat, tolerance = 1e-9)
  expect_equal(predict(model, c(0.2, 0.9)), predict(peer, c(0.2, 0.9)), ignore_attr = TRUE)
  expect_identical(model$fitted, fitted(model))
  expect_identical(model$residuals, residuals(model))
  expect_identical(list(model$x, model$y, weights(model)), list(d$x, d$y, d$w))
})

test_that("two predictors give loess's exact surface", {
  d <- wave()
  model <- quietly(nearfit(y ~ x * z, d, span = 0.4, degree = 2, intervals = "none", grid = 3))
  peer <- exact_loess(y ~ x * z, d, span = 0.4)
  new <- data.frame(z = c(0.3, 0.6), x = c(0.5, 0.2))
  expect_equal(unname(predict(model, new)), predict(peer, new), tolerance = 1e-9)
  expect_equal(unname(fitted(model)), fitted(peer), tolerance = 1e-9)
  expect_equal(predict(model, new, se.fit = TRUE)$df, 300 - peer$trace.hat, tolerance = 1e-9)
  expect_identical(names(as.data.frame(model))[1:2], c("x", "z"))
})

test_that("predictions have the shape of lm's", {
  d <- wave()
  new <- data.frame(x = c(0.2, NA, 0.6), row.names = c("a", "b", "c"))
  shape <- function(value) if (is.list(value)) lapply(value, attributes) else attributes(value)
  model <- nearfit(y ~ x, d)
  line <- lm(y ~ x, d)
  for (interval in c("none", "confidence", "prediction")) {
    for (se in c(FALSE, TRUE)) {
      ours <- expect_silent(predict(model, new, se.fit = se, interval = interval, level = 0.9))
      expect_identical(shape(ours), shape(predict(line, new, se.fit = se, interval = interval)))
    }
  }
  expect_identical(dim(predict(model, new[1L, , drop = FALSE], interval = "band")), c(1L, 3L))
  expect_identical(dim(predict(model, new[0L, , drop = FALSE], interval = "conf")), c(0L, 3L))
  expect_equal(predict(model), fitted(model))
})

test_that("predictions are the library's fit at the new targets", {
  d <- transform(wave(), group = rep_len(letters, 300L))
  at <- c(0.8, 0.1)
  direct <- nearfit_xy(d$x, d$y, at = at, intervals = "prediction", level = 0.8)
  ours <- predict(nearfit(y ~ x, d, level = 0.8), at, se.fit = TRUE, interval = "prediction")
  expect_equal(unname(ours$fit), with(direct, unname(cbind(estimate, pred_lower, pred_upper))))
  expect_equal(unname(ours$se.fit), direct$se)
  expect_identical(ours$residual.scale, direct$facts$residual_sd)

  for (window in list("auto", 0.2)) {
    model <- nearfit(y ~ x, d, cluster = group, bandwidth = window)
    direct <- nearfit_xy(d$x, d$y, at = at, cluster = d$group, bandwidth = window)
    expect_equal(unname(predict(model, at)), direct$estimate)
    expect_equal(unname(predict(model, at, interval = "confidence")[, "lwr"]), direct$lower)
  }
  model <- nearfit(y ~ x, d, span = 0.3, intervals = "none", extras = "corrected", variance = "hc1")
  expect_equal(predict(model), fitted(model))
  slope <- nearfit_xy(d$x, d$y, at = at, deriv = 1, span = 0.5)$estimate
  model <- nearfit(y ~ x, d, bandwidth = 0.2)
  expect_equal(unname(predict(model, at, deriv = 1, span = 0.5)), slope)
})

test_that("a prediction warns of what the model has not", {
  expect_warning(wide <- nearfit(y ~ x, wave(), bandwidth = 2), "as wide")
  expect_silent(predict(wide, 0.5, interval = "confidence"))
  expect_warning(predict(update(wide, intervals = "none"), 0.5, interval = "confidence"), "as wide")
  model <- nearfit(y ~ x, wave(), bandwidth = 0.3)
  expect_warning(predict(model, 1.05), "extrapolated", class = "nearfit_warning")
})

test_that("new data go through the formula's transformations", {
  d <- wave()
  expected <- nearfit_xy(log(d$x + 1), d$y, at = log(1.5), span = 0.5)$estimate
  expect_equal(predict(nearfit(y ~ log(x + 1), d, span = 0.5), d[1L, ] * 0 + 0.5)[[1L]], expected)
  plain <- predict(nearfit(y ~ x, d, span = 0.5), data.frame(x = 0.5))
  expect_equal(predict(nearfit(y ~ scale(x), d, span = 0.5), data.frame(x = 0.5)), plain)
  expect_equal(predict(nearfit(y ~ . - z - w, d, span = 0.5), list(x = 0.5)), plain)
  expect_error(predict(nearfit(d$y ~ d$x), data.frame(x = 0.5)), "does not hold the predictor")
  expect_error(predict(nearfit(y ~ x, d), data.frame(x = "a")), "must hold numbers")
})

test_that("subset and na.action work as in lm", {
  d <- wave()
  d$y[c(2L, 5L)] <- NA
  omitted <- nearfit(y ~ x, d, subset = z < 0.9, span = 0.5)
  expect_named(fitted(omitted), names(fitted(lm(y ~ x, d, subset = z < 0.9))))
  expect_identical(nobs(omitted), sum(d$z < 0.9 & !is.na(d$y)))

  excluded <- nearfit(y ~ x, d, na.action = "na.exclude", span = 0.5)
  for (values in list(fitted(excluded), residuals(excluded), predict(excluded))) {
    expect_identical(which(is.na(values)), c("2" = 2L, "5" = 5L))
  }
  expect_length(hatvalues(excluded), 300L)
  expect_identical(dim(predict(excluded, interval = "confidence")), c(300L, 3L))
  expect_output(print(excluded), "2 observations deleted")
  expect_error(nearfit(y ~ x, d, na.action = na.fail), "missing values")
})

test_that("an error names the row as the data do", {
  d <- wave()
  d$y[1:3] <- NA
  d$x[10L] <- Inf
  expect_error(nearfit(y ~ x, d), "infinite in row 10$")
})

test_that("update changes options, formulas and data", {
  d <- wave()
  model <- nearfit(y ~ x, d, span = 0.3)
  expect_identical(update(model, span = 0.6)$curve, nearfit(y ~ x, d, span = 0.6)$curve)
  expect_identical(update(model, . ~ z)$curve, nearfit(y ~ z, d, span = 0.3)$curve)
  expect_identical(nobs(update(model, data = d[1:100, ])), 100L)
  expect_identical(model.frame(model), model.frame(y ~ x, d))
})

test_that("several responses give a column each", {
  d <- wave()
  both <- nearfit(cbind(y, z) ~ x, d, span = 0.4)
  alone <- nearfit(z ~ x, d, span = 0.4)
  expect_equal(residuals(both)[, "z"], residuals(alone))
  expect_equal(predict(both, 0.5)[, "z"], predict(alone, 0.5)[[1L]])
  expect_equal(
    predict(both, c(0.2, 0.5), interval = "confidence")[, , "z"],
    predict(alone, c(0.2, 0.5), interval = "confidence")
  )
  expect_output(print(summary(both)), "estimate.z")
})

test_that("a summary adds the residuals", {
  d <- wave()
  model <- nearfit(y ~ x, d, span = 0.4, intervals = "none")
  expect_identical(sigma(model), nearfit_xy(d$x, d$y, span = 0.4)$facts$residual_sd)
  expect_output(print(summary(model)), "effective_df.*Residuals.*Median.*ok")
})

test_that("what cannot be honoured is refused", {
  d <- wave()
  expect_error(nearfit(d$x, d$y), "nearfit_xy")
  expect_error(nearfit(y ~ 1, d), "a response and a predictor")
  expect_error(nearfit(~x, d), "a response and a predictor")
  expect_error(nearfit(y ~ factor(x), d), "predictor factor(x) must hold", fixed = TRUE)
  expect_error(nearfit(y ~ x + offset(z), d), "offset")
  expect_error(predict(nearfit(y ~ x, d), type = "terms"), "type must be")
  own <- nearfit(y ~ x, d, at = c(0.3, 0.6), bandwidth = c(0.1, 0.2))
  expect_error(predict(own, c(0.1, 0.2)), "its own bandwidth")
})

test_that("na.action in predict says what becomes of missing targets", {
  d <- wave()
  d$y[2L] <- NA
  model <- nearfit(y ~ x, d, span = 0.5)
  new <- data.frame(x = c(0.2, NA, 0.6), other = NA, row.names = c("a", "b", "c"))
  bounded <- function(...) predict(model, ..., interval = "confidence")
  expect_identical(bounded(new, na.action = na.pass), bounded(new))
  expect_equal(bounded(new, na.action = na.exclude), bounded(new))
  expect_equal(bounded(new, na.action = "na.omit"), bounded(new)[c("a", "c"), ])
  expect_length(predict(model, new[2L, ], na.action = na.omit), 0L)
  expect_error(predict(model, new, na.action = na.fail), "missing values")

  excluded <- update(model, na.action = na.exclude)
  expect_equal(predict(model, na.action = na.exclude), predict(excluded))
  expect_equal(predict(excluded, na.action = na.omit), predict(model))
})

test_that("a predictor that newdata lacks is not taken from the workspace", {
  model <- quietly(nearfit(y ~ x + z, wave(), span = 0.5, grid = 2))
  z <- 0.5
  expect_error(predict(model, data.frame(x = z)), "does not hold the predictor z")
})

test_that("a model with a bias still gives what needs no interval", {
  d <- wave()
  model <- nearfit(y ~ x, d, span = 0.4, bias = "ignored")
  plain <- nearfit(y ~ x, d, span = 0.4)
  expect_equal(fitted(model), fitted(plain))
  at <- data.frame(x = 0.5)
  expect_equal(nearfit_weights(model, at), nearfit_weights(plain, at))
  limits <- predict(model, at, se.fit = TRUE, interval = "confidence")
  margin <- unname(diff(limits$fit[1L, c("fit", "upr")]))
  expect_equal(margin / unname(limits$se.fit), 1.98, tolerance = 0.01)
})
