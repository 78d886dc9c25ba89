is_built <- function(model) .Call(C_is_built, model$handle)

test_that("a model is built by the fit if that pays, and else by the first prediction", {
  d <- wave()
  expect_true(is_built(nearfit(y ~ x, d)))
  plain <- nearfit(y ~ x, d, bandwidth = 0.2, intervals = "none")
  expect_false(is_built(plain))
  expected <- nearfit_xy(d$x, d$y, at = 0.3, bandwidth = 0.2)$estimate
  expect_equal(predict(plain, 0.3)[[1L]], expected)
  expect_true(is_built(plain))
})

test_that("a model that was serialised is built again once, for all its copies", {
  # Long columns are not copied, but viewed in the library's model.
  for (rows in c(300L, 300000L)) {
    d <- transform(wave(rows), g = c("a", "b"), day = as.Date("2020-01-01") + 1000 * x)
    for (model in list(nearfit(y ~ x, d, weights = w), nearfit(y ~ day, d, by = g, deriv = 1))) {
      bounded <- function(model) predict(model, d[1:3, ], se.fit = TRUE, interval = "band")
      loaded <- unserialize(serialize(model, NULL))
      copy <- loaded
      expect_false(is_built(loaded))
      expect_identical(loaded$model, model$model, ignore_attr = "terms")
      expect_identical(bounded(copy), bounded(model))
      expect_true(is_built(loaded))
    }
  }
})

test_that("a model's columns outlast it, and are not changed through a copy", {
  d <- wave(300000L)
  model <- nearfit(y ~ x, d, span = 0.2)
  expected <- predict(model, 0.5)
  other <- model
  other$model$y[] <- 0
  expect_identical(list(model$model$y, predict(model, 0.5)), list(d$y, expected))
  x <- model$model$x
  rm(model, other)
  gc()
  gc()
  expect_identical(x, d$x)
})

test_that("workers predict from a model that is sent to them", {
  skip_on_os("windows")
  skip_on_cran()
  model <- nearfit(y ~ x, wave())
  expected <- lapply(c(0.2, 0.7), predict, object = model)
  forked <- parallel::mclapply(c(0.2, 0.7), predict, object = model, mc.cores = 2L)
  expect_identical(forked, expected)
  returned <- parallel::mclapply(1:2, function(i) nearfit(y ~ x, wave()), mc.cores = 2L)
  expect_identical(predict(returned[[2L]], 0.7), expected[[2L]])
})

test_that("fitted values from the model are those of the table of rows", {
  d <- transform(wave(), k = round(3 * w), tied = round(x, 1L))
  models <- quietly(list(
    nearfit(y ~ x, d), nearfit(pmax(y, 0) ~ x, d), nearfit(y ~ tied, d, bandwidth = "cv"),
    nearfit(y ~ x, d, robust = 2, weights = w), nearfit(y ~ x, d, weights = k - 2),
    nearfit(k ~ x, d, family = poisson, exposure = w), nearfit(cbind(y, z) ~ x, d, span = 0.4),
    nearfit(y ~ x + z, d, grid = 2), nearfit(y ~ x + z, d, span = 0.5, tolerance = 0.05, grid = 2)
  ))
  for (model in models) {
    rows <- quietly(update(model, extras = "residuals"))
    expect_equal(fitted(model), fitted(rows))
    expect_equal(residuals(model), residuals(rows))
  }
})

test_that("a surface takes a grid for each axis", {
  model <- quietly(nearfit(y ~ x + z, wave(), span = 0.6, grid = c(3, 5)))
  table <- as.data.frame(model)
  expect_identical(lengths(lapply(table[1:2], unique)), c(x = 3L, z = 5L))
  expect_equal(unname(quietly(predict(model, table))), table$estimate)
  expect_gt(length(picture(plot(model))), length(picture(graphics::plot.new())))
})

test_that("a surface's degrees of freedom are found once, and follow changed options", {
  model <- quietly(nearfit(y ~ x + z, wave(), span = 0.6, grid = 2))
  df <- function(...) predict(model, cbind(0.5, 0.5), se.fit = TRUE, ...)$df
  expect_identical(df(), df.residual(model))
  expect_false(is.null(attr(model$handle, "facts")))
  expect_identical(df(span = 0.9), df.residual(quietly(update(model, span = 0.9))))
  expect_identical(df(), df.residual(model))
})

test_that("conditions carry the library's codes", {
  d <- wave()
  warning <- expect_warning(model <- nearfit(y ~ x, d, bandwidth = 0.2, at = 3))
  expect_identical(list(warning$codes, model$notice_codes), list("flagged", "flagged"))
  cause <- function(...) tryCatch(nearfit_xy(d$x, d$y, ...), nearfit_error = function(e) e$cause)
  expect_identical(
    c(cause(spam = 1), cause(span = 7), cause(span = 1, bandwidth = 1), cause(weights = 0 * d$w)),
    c("unknown", "value", "conflict", "no_rows")
  )
  d$x[10L] <- Inf
  error <- expect_error(nearfit_xy(d$x, d$y))
  expect_identical(list(error$cause, error$row), list("row", 10L))
  expect_identical(expect_error(nearfit(y ~ x, d, subset = -1L))$row, "10")
})
