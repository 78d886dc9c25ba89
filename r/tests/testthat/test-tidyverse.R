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
