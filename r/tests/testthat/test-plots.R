test_that("a plot shows the rows, and a ribbon for each interval", {
  d <- wave()
  model <- nearfit(y ~ x, d, intervals = c("confidence", "prediction"))
  drawn <- drawing(plot(model, main = "Title", col = "red"))
  expect_identical(sum(drawn$steps == "C_polygon"), 2L)
  expect_true(drawn$limits[3L] < min(d$y) && drawn$limits[4L] > max(d$y))
  expect_equal(drawing(plot(model, ylim = c(0, 1), yaxs = "i"))$limits[3:4], c(0, 1))
  added <- drawing({
    plot(d$x, d$y)
    lines(model, intervals = FALSE)
  })
  expect_false("C_polygon" %in% added$steps)
})

test_that("a gap in the fit is a gap in the ribbon", {
  d <- subset(wave(), abs(x - 0.5) > 0.2)
  fit <- quietly(nearfit_xy(d$x, d$y, bandwidth = 0.1))
  expect_identical(sum(drawing(plot(fit))$steps == "C_polygon"), 2L)
})

test_that("dates, several curves, surfaces, criteria and discontinuities are drawn", {
  d <- transform(wave(), date = as.Date("2020-01-01") + 1000 * x)
  expect_gt(drawing(plot(nearfit(y ~ date, d, deriv = 1)))$limits[1L], 18000)
  expect_identical(sum(drawing(plot(nearfit(cbind(y, z) ~ x, d)))$steps == "C_polygon"), 2L)
  surface <- quietly(nearfit(y ~ x + z, d, span = 0.5, grid = 10, intervals = "none"))
  expect_true("C_contour" %in% drawing(plot(surface))$steps)
  slopes <- drawing(plot(quietly(update(surface, deriv = 1))))
  expect_identical(sum(slopes$steps == "C_contour"), 2L)
  expect_error(plot(update(surface, at = c(0.5, 0.5), grid = NULL)), "two on a grid")
  expect_true("C_abline" %in% drawing(plot(nearfit_bandwidth(y ~ date, d, method = "gcv")))$steps)
  expect_gt(drawing(plot(nearfit_bandwidth(y ~ date, d)))$limits[1L], 18000)
  expect_true("C_segments" %in% drawing(plot(nearfit_rd(y ~ x, d, cutoff = 0.5)))$steps)
})

test_that("a derivative is drawn without the rows", {
  slope <- nearfit(y ~ x, wave(), span = 0.5, deriv = 1)
  expect_identical(picture(plot(slope)), picture(plot(slope, points = FALSE)))
  expect_error(plot(slope, points = TRUE), "derivative")
  expect_error(plot(slope, pch = 1), "pch")
})

test_that("a plot resolves what the default grid aliases", {
  set.seed(1L)
  d <- data.frame(x = 1:8760, y = sin(1:8760 * pi / 12) + stats::rnorm(8760L, sd = 0.3))
  expect_warning(model <- nearfit(y ~ x, d), "detail that falls between")
  finer <- nearfit(y ~ x, d, grid = model$facts$resolving_grid)
  expect_identical(picture(plot(model)), picture(plot(finer)))
  skip_if_not_installed("ggplot2")
  layer <- ggplot2::geom_smooth(method = nearfit, formula = y ~ x)
  drawn <- quietly(ggplot2::layer_data(ggplot2::ggplot(d, ggplot2::aes(x, y)) + layer))
  expect_gte(sum(diff(sign(drawn$y)) != 0), 2 * 365 - 2)
})

test_that("a discontinuity is drawn with its intervals, its first stage and its tables", {
  set.seed(1L)
  d <- data.frame(x = stats::runif(1000L, -1, 1), g = c("a", "b"))
  d$took <- as.double(stats::runif(1000L) < 0.2 + 0.6 * (d$x > 0))
  d$y <- d$x + d$took + stats::rnorm(1000L)
  sharp <- nearfit_rd(y ~ x, d, bins = 8L, sensitivity = TRUE)
  drawn <- drawing(plot(sharp))
  expect_identical(sum(drawn$steps == "C_polygon"), 2L)
  expect_lt(drawn$limits[3L], min(sharp$bins$lower))
  expect_gt(drawn$limits[4L], max(sharp$bins$upper))
  expect_gt(drawing(plot(sharp, table = "sensitivity"))$limits[4L], max(sharp$sensitivity$upper))
  fuzzy <- nearfit_rd(y ~ x, d, treatment = took)
  expect_identical(sum(drawing(plot(fuzzy))$steps == "C_polygon"), 4L)
  expect_identical(sum(drawing(plot(nearfit_rd(y ~ x, d, by = g)))$steps == "C_polygon"), 4L)
  for (table in c("density", "placebo", "donut")) {
    checked <- do.call(nearfit_rd, c(list(d$x, d$y, by = d$g), stats::setNames(list(TRUE), table)))
    top <- max(checked[[table]]$upper, na.rm = TRUE)
    expect_gt(drawing(plot(checked, table = table))$limits[4L], top)
  }
  expect_error(plot(sharp, table = "stages"), "treatment")
  expect_error(plot(sharp, table = "bins"), "table must be")
})

test_that("many rows are drawn small and faint, under a curve with a white edge", {
  skip_if_not_installed("ggplot2")
  layers_of <- function(rows) {
    ggplot2::ggplot_build(ggplot2::autoplot(nearfit(y ~ x, wave(rows), span = 0.3)))$data
  }
  few <- layers_of(100L)
  many <- layers_of(30000L)
  expect_identical(c(nrow(few[[1L]]), nrow(many[[1L]])), c(100L, 20000L))
  expect_lt(many[[1L]]$alpha[1L] * many[[1L]]$size[1L]^2, few[[1L]]$size[1L]^2 / 20)
  expect_identical(c(many[[2L]]$colour[1L], many[[4L]]$colour[1L]), c("white", "#0072B2"))

  lines_in <- function(rows) sum(drawing(plot(nearfit(y ~ x, wave(rows))))$steps == "C_plotXY")
  expect_gt(lines_in(30000L), lines_in(100L))
  opacities <- grep("/ca 0[.]2[0-9]", picture(plot(nearfit(y ~ x, wave(30000L)))), useBytes = TRUE)
  expect_length(opacities, 1L)
})
