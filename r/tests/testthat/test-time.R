day <- function(count) as.difftime(count, units = "days")

test_that("dates fit as days, and come back as dates", {
  d <- transform(wave(), date = as.Date("2020-01-01") + round(1000 * x))
  at <- as.Date(c("2021-03-01", "2020-06-15"))
  expected <- nearfit_xy(as.double(d$date), d$y, at = as.double(at), bandwidth = 70)
  for (bandwidth in list(70, as.difftime(10, units = "weeks"))) {
    fit <- nearfit_xy(d$date, d$y, at = at, bandwidth = bandwidth)
    expect_identical(fit$estimate, expected$estimate)
    expect_identical(fit$x, at)
    expect_identical(fit$bandwidth, day(c(70, 70)))
  }
  model <- nearfit(y ~ date, d, bandwidth = 70)
  expect_equal(unname(predict(model, data.frame(date = at))), expected$estimate)
  expect_equal(unname(predict(model, at)), expected$estimate)
  expect_s3_class(as.data.frame(model)$date, "Date")
  expect_error(predict(model, data.frame(date = 18500)), "must be of class Date")
  expect_error(predict(model, data.frame(date = Sys.time())), "must be of class Date")

  chosen <- nearfit_bandwidth(y ~ date, d, method = "plugin")$value
  expect_identical(chosen, day(nearfit_bandwidth(as.double(d$date), d$y, method = "plugin")$value))
  expect_type(nearfit_bandwidth(y ~ date, d, span = "gcv")$value, "double")
  expect_false(is.object(nearfit_bandwidth(y ~ date, d, span = "gcv")$value))
})

test_that("a slope in time is per day, or per what is asked", {
  time <- as.POSIXct("2024-03-01", tz = "Europe/Paris") + 3600 * (0:999)
  hours <- 0:999
  at <- time[c(101L, 577L)]
  slope <- function(x, ...) nearfit_xy(x, hours, deriv = 1, intervals = "none", ...)
  fit <- slope(time, at = at, bandwidth = day(2))
  expect_equal(fit$estimate, c(24, 24))
  expect_identical(fit$x, at)
  expect_equal(as.double(fit$facts$bandwidth, units = "days"), 2)
  expect_equal(slope(as.POSIXlt(time), at = at, span = 0.2, per = day(7))$estimate, c(168, 168))
  expect_equal(slope(as.difftime(hours, units = "hours"), at = day(9), span = 0.2)$estimate, 24)
  expect_error(slope(time, per = 7), "per must be one positive difftime")
  expect_error(slope(hours, per = day(1)), "per applies only")
  expect_error(slope(hours, bandwidth = day(1)), "bandwidth must hold numbers")
})

test_that("a date may be one of several predictors", {
  d <- transform(wave(), date = as.Date("2020-01-01") + round(1000 * x))
  fit <- function(data) quietly(nearfit(y ~ date + z, data, span = 0.5, intervals = "none"))
  numbers <- transform(d, date = as.double(date))
  expect_identical(predict(fit(d), d[1:3, ]), predict(fit(numbers), numbers[1:3, ]))
  expect_error(predict(fit(d), numbers), "date must be of class Date")
})

test_that("a discontinuity in time needs its cutoff", {
  d <- transform(wave(), date = as.Date("2020-01-01") + round(1000 * x))
  cutoff <- as.Date("2021-06-01")
  jump <- nearfit_rd(y ~ date, d, cutoff = cutoff)
  expect_equal(jump$estimate, nearfit_rd(as.double(d$date - cutoff), d$y)$estimate)
  expect_identical(jump$facts$cutoff, cutoff)
  expect_error(nearfit_rd(y ~ date, d), "needs a cutoff")
  expect_error(nearfit_rd(y ~ date, d, cutoff = cutoff + 3653), "2031-06-02 .* from 2020-01")
})
