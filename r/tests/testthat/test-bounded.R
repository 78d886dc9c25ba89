test_that("a bounded fit widens the intervals by its worst bias, in predictions too", {
  d <- wave()
  at <- c(0.2, 0.6)
  plain <- nearfit_xy(d$x, d$y, at = at, bandwidth = 0.2, bias = "ignored")
  bounded <- nearfit_xy(d$x, d$y, at = at, bandwidth = 0.2, bias = "bounded", curvature = 36)
  expect_identical(bounded$estimate, plain$estimate)
  expect_true(all(bounded$upper > plain$upper & bounded$upper < plain$upper + bounded$max_bias))

  model <- nearfit(y ~ x, d, bias = "bounded")
  direct <- nearfit_xy(d$x, d$y, at = at, bias = "bounded")
  expect_equal(unname(predict(model, data.frame(x = at))), direct$estimate)
  limits <- predict(model, data.frame(x = at), interval = "confidence")
  expect_equal(unname(limits[, "lwr"]), direct$lower)
  expect_output(print(summary(model)), "shortest")
})

test_that("along times, the curvature is per day squared", {
  d <- wave()
  times <- as.POSIXct("2020-01-01", tz = "UTC") + 86400 * d$x
  expect_equal(
    nearfit_xy(times, d$y, bias = "bounded", curvature = 36)$upper,
    nearfit_xy(d$x, d$y, bias = "bounded", curvature = 36)$upper,
    tolerance = 1e-5
  )
})
