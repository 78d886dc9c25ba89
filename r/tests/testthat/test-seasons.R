exact_stl <- function(...) stats::stl(..., s.jump = 1, t.jump = 1, l.jump = 1)

expect_same_stl <- function(ours, theirs) {
  ours$call <- theirs$call
  testthat::expect_s3_class(ours, "stl")
  testthat::expect_equal(unclass(ours), unclass(theirs), tolerance = 1e-9)
}

test_that("nearfit_stl gives the result of stl", {
  odd <- window(log(co2), end = c(1997, 11))
  expect_same_stl(nearfit_stl(nottem, 7), exact_stl(nottem, 7))
  expect_same_stl(nearfit_stl(odd, "per"), exact_stl(odd, "per"))
  expect_same_stl(nearfit_stl(odd, 11, robust = TRUE), exact_stl(odd, 11, robust = TRUE))
  expect_same_stl(nearfit_stl(UKgas, 8, 1, 20, 0), exact_stl(UKgas, 8, 1, 20, 0))
  expect_same_stl(nearfit_stl(co2, 21, s.jump = 3, t.jump = 3, l.jump = 2), stats::stl(co2, 21))
})

test_that("its result works with the methods of stl", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  parts <- nearfit_stl(nottem, "periodic")
  expect_output(summary(parts), "IQR")
  expect_no_error(plot(parts))
  expect_no_error(monthplot(parts))
})

test_that("nearfit_stl refuses what stl does", {
  expect_error(nearfit_stl(presidents, 7), "missing in row 1")
  expect_error(nearfit_stl(Nile, 7), "frequency")
  expect_error(nearfit_stl(nottem, "monthly"), "periodic")
  expect_error(nearfit_stl(nottem, 7, s.degree = 2), "0 or 1")
})

test_that("a time series is decomposed by its frequency", {
  parts <- nearfit_decompose(AirPassengers, multiplicative = TRUE)
  expect_equal(parts$trend * parts$seasonal * parts$remainder, as.double(AirPassengers))
  expect_equal(parts$facts$period, 1)
  expect_equal(mean(parts$slope), 0.12, tolerance = 0.1)
})

test_that("a formula keeps missing rows, and takes dates and groups", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  day <- 0:399
  d <- data.frame(date = as.Date("2020-01-01") + day, shop = rep(c("a", "b"), each = 400L))
  d$units <- day / 7 + sin(day * 2 * pi / 7) + sin(day * 2 * pi / 30) + sin(day^2) / 10
  d$units[50L] <- NA
  parts <- nearfit_decompose(units ~ date, d,
    by = shop, period = c(7, 30), per = as.difftime(1, units = "weeks")
  )
  expect_equal(parts$x, d$date)
  expect_equal(parts$slope, rep(1, 800L), tolerance = 0.01)
  expect_equal(colnames(parts$seasonal), c("7 days", "30 days"))
  expect_equal(which(is.na(parts$remainder)), 50L)
  expect_no_error(plot(parts))
  expect_output(print(parts), "seasons")
})

test_that("a fit wraps around with a period", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  d <- data.frame(date = as.Date("2020-01-01") + 0:699, y = sin(0:699 * pi / 50) + sin((0:699)^2))
  model <- nearfit(y ~ date, d, period = as.difftime(100, units = "days"))
  expect_equal(unname(fitted(model)[1:100]), unname(fitted(model)[601:700]))
  expect_equal(unname(predict(model, data.frame(date = d$date[1L] - 100))), fitted(model)[[1L]])
  plot(model)
  expect_lt(diff(graphics::par("usr")[1:2]), 120)
})
