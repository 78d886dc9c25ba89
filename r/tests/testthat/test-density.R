test_that("a density is right at a boundary, through a formula as through a vector", {
  set.seed(1)
  d <- data.frame(wait = rexp(4000), w = runif(4000), kind = c("a", "b"))
  found <- nearfit_density(~wait, d, bounds = c(0, NA), at = c(-1, 0))
  expect_equal(found$estimate, c(0, 1), tolerance = 0.06)
  expect_identical(found$facts$lower_bound, 0)
  grouped <- as.data.frame(nearfit_density(~ log(wait), d, weights = w, by = ~kind, grid = 9))
  b <- d[d$kind == "b", ]
  alone <- nearfit_density(log(b$wait), weights = b$w, grid = 9)
  expect_identical(grouped$upper[grouped$kind == "b"], alone$upper)
})

test_that("along dates, bounds are dates and the density is per day or per", {
  set.seed(2)
  start <- as.Date("2021-03-01")
  days <- start + 50 * rexp(3000)
  daily <- nearfit_density(days, c(start, NA), at = start)
  weekly <- nearfit_density(days, c(start, NA), at = start, per = as.difftime(1, units = "weeks"))
  expect_equal(50 * daily$estimate, 1, tolerance = 0.08)
  expect_equal(weekly$estimate, 7 * daily$estimate, tolerance = 1e-6)
  expect_identical(daily$facts$lower_bound, start)
})

test_that("a formula names one variable, and a row outside the bounds goes by its name", {
  expect_error(nearfit_density(mpg ~ wt, mtcars), "one variable", class = "nearfit_option_error")
  expect_error(nearfit_density(~ mpg + wt, mtcars), "by = ~g", class = "nearfit_option_error")
  expect_error(nearfit_density(~mpg, mtcars, c(12, NA)), "below the lower bound in row Cadillac")
})
