test_that("a model, a formula and vectors give the same contrast and shape", {
  d <- arms()
  model <- nearfit(y ~ x, d, w, by = ~arm, covariates = ~z, span = 0.5, level = 0.9, grid = 3)
  for (test in list(nearfit_contrast, nearfit_shape)) {
    expected <- test(model)
    expect_same(
      test(y ~ x, d, weights = w, by = ~arm, covariates = ~z, span = 0.5, level = 0.9), expected
    )
    vectors <- test(d$x, d$y,
      weights = d$w, by = d["arm"], covariates = d["z"], span = 0.5, level = 0.9
    )
    expect_same(vectors, expected)
    narrower <- update(model, span = NULL, bandwidth = 0.2)
    expect_same(test(model, bandwidth = 0.2), test(narrower))
  }
})

test_that("the baseline is the first level, or the label that sorts first", {
  d <- arms()
  contrast <- function(by, ...) nearfit_contrast(d$x, d$y, by = by, at = 0.5, ...)
  sorted <- contrast(d$arm, covariates = d["z"])
  expect_identical(sorted$facts$baseline, "active")
  expect_identical(sorted$group, c("placebo", "treated"))
  expect_equal(sorted$estimate, c(0, 1), tolerance = 0.2)
  expect_named(coef(sorted), "z")
  expect_lt(sorted$p_value, 1e-10)
  levelled <- contrast(factor(d$arm, c("none", "treated", "placebo", "active")))
  expect_identical(as.character(levelled$facts$baseline), "treated")
  expect_true(all(levelled$estimate < -0.5))
  expect_output(print(levelled), "baseline: treated")
  expect_identical(contrast(list(d$arm, d$w < 1))$facts$baseline, "active, FALSE")
})

test_that("with a reference, each group is on its own", {
  d <- arms()
  apart <- nearfit_contrast(y ~ x, d, by = ~arm, reference = 0.5, at = 0.2)
  alone <- nearfit_contrast(y ~ x, d, subset = arm == "placebo", reference = 0.5, at = 0.2)
  expect_identical(apart$estimate[apart$arm == "placebo"], alone$estimate)
  expect_identical(apart$p_value[["placebo"]], alone$p_value)
  expect_error(nearfit_contrast(y ~ x, d), "by, or a reference")
})

test_that("the reference and the peak are dates, and the slope is per day", {
  d <- arms()
  day <- as.Date("2021-01-01")
  dated <- nearfit_contrast(y ~ date, d, reference = day, at = day + 0:1)
  expect_identical(c(dated$facts$reference, dated$x), day + c(0, 0, 1))
  expect_identical(dated$estimate[1L], 0)
  expect_error(nearfit_contrast(y ~ date, d, reference = 5), "reference must be of class Date")
  plain <- nearfit_shape(as.double(d$date), d$y)
  shape <- nearfit_shape(y ~ date, d)
  expect_identical(shape$peak_lower, .Date(plain$peak_lower))
  timed <- nearfit_shape(y ~ as.POSIXct(date), d)
  expect_s3_class(timed$peak, "POSIXct")
  expect_equal(timed$average_slope, plain$average_slope)
  weekly <- nearfit_shape(y ~ date, d, per = as.difftime(1, units = "weeks"))
  expect_equal(weekly$average_slope, 7 * plain$average_slope, tolerance = 1e-3)
})

test_that("a matrix has a row for each column, by name", {
  d <- arms()
  genes <- cbind(wavy = d$y, flat = d$w, lost = NA)
  expect_warning(shapes <- nearfit_shape(d$x, genes, "linear"), "no result")
  table <- as.data.frame(shapes)
  expect_identical(table$response, colnames(genes))
  expect_identical(table$p_value[2L], nearfit_shape(w ~ x, d, "linear")$p_linear)
  apart <- nearfit_shape(cbind(y, w) ~ x, d, by = ~arm)
  expect_identical(
    apart$p_value[apart$arm == "active" & apart$response == "w"],
    nearfit_shape(w ~ x, d, subset = arm == "active")$p_value
  )
  expect_error(plot(shapes), "one response")
})

test_that("what a model has and a test cannot honour is refused", {
  model <- nearfit(y ~ x, arms(), span = 0.5)
  changes <- list(robust = 2, deriv = 1, quantile = 0.5, bias = "ignored", variance = "hc1")
  for (name in names(changes)) {
    changed <- quietly(do.call(update, c(list(model), changes[name])))
    expect_error(nearfit_shape(changed), paste("cannot honour the model's", name))
    expect_error(nearfit_contrast(changed, reference = 0.5), paste("model's", name))
    without <- do.call(nearfit_shape, c(list(changed), stats::setNames(list(NULL), name)))
    expect_same(without, nearfit_shape(model))
  }
  expect_same(nearfit_shape(update(model, deriv = 0, robust = 0)), nearfit_shape(model))
})

test_that("a contrast is drawn with both ribbons, and a ratio on a log axis", {
  d <- arms()
  drawn <- drawing(plot(nearfit_contrast(y ~ date, d, by = ~arm)))
  expect_identical(sum(drawn$steps == "C_polygon"), 4L)
  expect_true("C_abline" %in% drawn$steps)
  ratio <- nearfit_contrast(y + 5 ~ x, d, reference = 0.25, measure = "ratio")
  expect_lt(drawing(plot(ratio))$limits[3L], log10(min(ratio$lower)))
  expect_true("C_segments" %in% drawing(plot(nearfit_shape(y ~ date, d, by = ~arm)))$steps)
})
