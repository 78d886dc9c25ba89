test_that("geom_smooth draws each group and facet with its own intervals", {
  skip_if_not_installed("ggplot2")
  d <- transform(wave(800L), group = c("a", "b"), facet = z > 0.5)
  plot <- ggplot2::ggplot(d, ggplot2::aes(x, y, colour = group, weight = w)) +
    ggplot2::geom_smooth(method = nearfit, formula = y ~ x, level = 0.9) +
    ggplot2::facet_wrap(~facet)
  drawn <- quietly(ggplot2::layer_data(plot))
  expect_identical(nrow(drawn), 4L * 80L)
  drawn <- drawn[drawn$group == 2L & drawn$PANEL == 2L, ]
  rows <- d[d$group == "b" & d$facet, ]
  expected <- quietly(nearfit_xy(rows$x, rows$y, weights = rows$w, at = drawn$x, level = 0.9))
  expect_equal(drawn$y, expected$estimate)
  expect_equal(drawn$ymin, expected$lower)
  expect_equal(drawn$ymax, expected$upper)
})

test_that("geom_smooth takes options, dates and groups of two rows", {
  skip_if_not_installed("ggplot2")
  d <- transform(wave(), date = as.Date("2020-01-01") + 1000 * x, group = seq_along(x) > 2L)
  smooth <- function(...) {
    layer <- ggplot2::geom_smooth(method = "nearfit", formula = y ~ x, ...)
    quietly(ggplot2::layer_data(ggplot2::ggplot(d, ggplot2::aes(date, y, group = group)) + layer))
  }
  expect_identical(nrow(smooth()), 160L)
  drawn <- smooth(se = FALSE, method.args = list(span = 1, degree = 0))[81:160, ]
  expected <- nearfit_xy(as.double(d$date[-(1:2)]), d$y[-(1:2)], span = 1, degree = 0, grid = 80)
  expect_equal(drawn$y, expected$estimate)
})

test_that("tidy gives a row for each target and curve, and glance one row", {
  skip_if_not_installed("generics")
  d <- wave()
  model <- nearfit(y ~ x, d, span = 0.4, grid = 9)
  tidied <- generics::tidy(model)
  expect_identical(names(tidied)[1:5], c("x", "estimate", "std.error", "conf.low", "conf.high"))
  expect_identical(tidied$conf.low, model$curve$lower)
  narrow <- generics::tidy(model, conf.level = 0.5)
  expect_identical(narrow$conf.low, update(model, level = 0.5)$curve$lower)

  long <- generics::tidy(update(model, cbind(z, y) ~ .))
  expect_identical(long$response, rep(c("z", "y"), each = 9L))
  tidied$term <- paste0("response = y, ", tidied$term)
  expect_equal(long[10:18, names(tidied)], tidied, ignore_attr = TRUE)

  glanced <- generics::glance(update(model, intervals = "none"))
  expect_identical(nrow(glanced), 1L)
  expect_identical(
    unlist(glanced[c("nobs", "sigma", "df.residual")], use.names = FALSE),
    c(300, sigma(model), df.residual(model))
  )
})

test_that("augment lines its columns up with the data", {
  skip_if_not_installed("generics")
  d <- wave()
  d$y[4L] <- NA
  model <- nearfit(y ~ x, d, span = 0.4)
  expect_named(generics::augment(model), c("y", "x", ".fitted", ".resid", ".hat"))
  whole <- generics::augment(model, d)
  expect_equal(whole$.fitted + whole$.resid, d$y)
  expect_equal(whole$.hat[-4L], unname(hatvalues(model)))

  new <- data.frame(x = c(0.3, 0.7), label = c("a", "b"))
  added <- generics::augment(model, newdata = new, se_fit = TRUE, interval = "prediction")
  expected <- predict(model, new, se.fit = TRUE, interval = "prediction")
  expect_named(added, c("x", "label", ".fitted", ".lower", ".upper", ".se.fit"))
  expect_equal(as.matrix(added[3:6]), cbind(expected$fit, expected$se.fit), ignore_attr = TRUE)
})

test_that("geom_smooth honours or refuses what method.args says of the ribbon", {
  skip_if_not_installed("ggplot2")
  d <- wave()
  smooth <- function(arguments, ...) {
    layer <- ggplot2::geom_smooth(
      method = nearfit, formula = y ~ x, method.args = c(span = 0.5, arguments), ...
    )
    ggplot2::layer_data(ggplot2::ggplot(d, ggplot2::aes(x, y)) + layer)
  }
  direct <- function(...) nearfit_xy(d$x, d$y, span = 0.5, grid = 80, ...)
  expect_equal(smooth(list(level = 0.5))$ymin, direct(level = 0.5)$lower)
  expect_equal(smooth(list(level = 0.5), level = 0.5)$ymin, direct(level = 0.5)$lower)
  expect_equal(
    smooth(list(intervals = "prediction"), level = 0.8)$ymax,
    direct(intervals = "prediction", level = 0.8)$pred_upper
  )
  expect_equal(smooth(list(intervals = "band"))$ymax, direct(intervals = "band")$band_upper)
  bare <- smooth(list(intervals = "none"))
  expect_equal(bare$y, direct()$estimate)
  expect_null(bare$ymin)
  expect_equal(smooth(list(quantile = 0.9), se = FALSE)$y, direct(quantile = 0.9)$estimate)

  # ggplot2 makes a warning of an error, and draws nothing.
  refused <- function(message, ...) {
    expect_warning(drawn <- smooth(...), message)
    expect_identical(nrow(drawn), 0L)
  }
  refused("each quantile", list(quantile = c(0.1, 0.9)))
  refused("each quantile", list(quantile = c(0.1, 0.9)), se = FALSE)
  refused("one ribbon", list(intervals = c("confidence", "prediction")))
  refused("not both", list(level = 0.5), level = 0.8)
  refused("se = FALSE", list(level = 0.5), se = FALSE)
  refused("se = FALSE", list(intervals = "band"), se = FALSE)
  refused("xseq", list(grid = 7))
  refused("xseq", list(at = 0.5))
  refused("extras", list(extras = "corrected"))
})

test_that("geom_smooth hears method.args whichever package is loaded first", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  loads <- c("library(nearfit)", "library(ggplot2)")
  code <- c(
    "options <- list(span = 0.9, intervals = 'none')",
    "layer <- geom_smooth(method = nearfit, formula = y ~ x, method.args = options)",
    "cat(is.null(layer_data(ggplot(cars, aes(speed, dist)) + layer)$ymin))"
  )
  for (order in list(loads, rev(loads))) expect_identical(in_new_session(c(order, code)), "TRUE")
})

test_that("tidy gives the limits that are asked for, or says how to get them", {
  skip_if_not_installed("generics")
  d <- wave()
  model <- nearfit(y ~ x, d, span = 0.4, grid = 9)
  bare <- update(model, intervals = "none")
  expect_identical(generics::tidy(bare, conf.int = TRUE), generics::tidy(model))
  without <- generics::tidy(model, conf.int = FALSE)
  expect_named(without, setdiff(names(generics::tidy(model)), c("conf.low", "conf.high")))
  expect_error(generics::tidy(bare$curve, conf.int = TRUE), "fitted with intervals")
  expect_error(generics::tidy(model, exponentiate = TRUE), "exp()", fixed = TRUE)

  jump <- nearfit_rd(y ~ x, d, cutoff = 0.5, level = 0.9)
  expect_identical(generics::tidy(jump, conf.level = 0.9)$conf.low, jump$lower)
  expect_error(generics::tidy(jump, conf.level = 0.95), "fit again with level = 0.95")
})

test_that("augment takes the types of predict, and its residuals follow changed options", {
  skip_if_not_installed("generics")
  d <- transform(wave(), high = y > 2 * z - 1)
  model <- quietly(nearfit(high ~ x, d, span = 0.9, family = binomial))
  added <- function(...) quietly(generics::augment(model, ...))
  expect_identical(added(type.predict = "response", type.residuals = "response"), added())
  expect_equal(plogis(added(type.predict = "link")$.fitted), added()$.fitted)
  expect_equal(added(span = 0.5), quietly(generics::augment(update(model, span = 0.5))))
})
