CALLS <- expression(
  nearfit(y ~ x, d, span = 0.5, weights = w, cluster = id)$curve,
  nearfit(cbind(y, z) ~ I(0.3 * x), d, span = 0.5, subset = w > 1)$curve,
  nearfit(d$y > 0 ~ log(d$x), span = 0.5)$curve,
  nearfit_xy(d$x, d$y, weights = d$w, cluster = d$id, at = "data", span = 0.5),
  nearfit_xy(d[c("x", "z")], d$y, at = d[c("x", "z")], span = 0.5, intervals = "none"),
  nearfit_rd(z ~ x + y, d, cutoff = 500, cluster = ~id),
  predict(nearfit(dist ~ sqrt(speed), cars, span = 0.9), list(speed = d$w)),
  predict(nearfit(dist ~ speed, cars, span = 0.9), d$w)
)

test_that("integer64 is read as integers, whether or not bit64 is loaded", {
  skip_on_cran()
  skip_if_not_installed("bit64")
  plain <- stored <- whole_numbers()
  stored[c("x", "y", "w", "id")] <- lapply(plain[c("x", "y", "w", "id")], bit64::as.integer64)
  # Doubles could not tell these labels apart.
  stored$id <- stored$id + bit64::as.integer64("9000000000000000000")
  expect_read_as(stored, plain, CALLS)
})

test_that("SPSS's codes for missing values are missing, whether or not haven is loaded", {
  skip_on_cran()
  skip_if_not_installed("haven")
  plain <- stored <- whole_numbers()
  plain$id[5L] <- NA
  coded <- function(values) {
    haven::labelled_spss(replace(as.double(values), is.na(values), 9999), na_values = 9999)
  }
  stored[c("y", "id")] <- lapply(plain[c("y", "id")], coded)
  calls <- c(CALLS[c(1L, 2L, 4L, 6L)], quote(nearfit(I(y / 10) ~ x, d, span = 0.5)$curve))
  expect_read_as(stored, plain, calls)
})

test_that("censored times are refused, whether or not survival is loaded", {
  skip_on_cran()
  skip_if_not_installed("survival")
  d <- wave()
  d$lasted <- survival::Surv(d$w, d$z > 0.3)
  calls <- expression(
    nearfit(lasted ~ x, d, subset = z < 0.9), nearfit(lasted ~ x, d, family = binomial),
    nearfit(y ~ lasted, d), nearfit_xy(d$x, d$lasted), nearfit_xy(d$x, d["lasted"]),
    nearfit_bandwidth(lasted ~ x, d), nearfit_rd(lasted ~ x, d, cutoff = 0.5)
  )
  for (call in calls) expect_error(eval(call), "censored", class = "nearfit_data_error")
  expect_match(after_reading(d, calls[1L])[[1L]], "censored")
})

test_that("a matrix of a class is several responses only if it is a table of them", {
  d <- wave()
  both <- cbind(y = d$y, z = d$z)
  estimate <- function(y) nearfit_xy(d$x, y, span = 0.5)$estimate
  expect_identical(estimate(ts(both)), estimate(both))
  expect_identical(estimate(I(both)), estimate(both))
  expect_error(estimate(structure(both, class = "interval")), "class interval")
})
