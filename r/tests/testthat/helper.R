wave <- function(rows = 300L, seed = 1L) {
  set.seed(seed)
  x <- stats::runif(rows)
  data.frame(
    x = x, z = stats::runif(rows), w = stats::runif(rows, 0.5, 2),
    y = sin(6 * x) + stats::rnorm(rows, sd = 0.2)
  )
}

# For tests that are not about notices.
quietly <- function(code) {
  suppressWarnings(code, classes = "nearfit_warning")
}

# For results of different calls.
expect_same <- function(actual, expected) {
  testthat::expect_identical(actual, expected, ignore_attr = "call")
}

expect_alike <- function(actual, expected) {
  testthat::expect_equal(actual, expected, ignore_attr = "call")
}

# The local linear fit with the Epanechnikov kernel, by its definition: the level and the slope.
by_definition <- function(x, y, at, bandwidth, weights = 1) {
  kernel <- pmax(0, 1 - ((x - at) / bandwidth)^2)
  unname(stats::lm.wfit(cbind(1, x - at), y, weights * kernel)$coefficients)
}

exact_loess <- function(formula, data, ...) {
  stats::loess(formula, data, ..., control = stats::loess.control(surface = "direct"))
}

# k successes in n trials.
grouped <- function() {
  d <- wave(120L)
  d$n <- rep_len(c(7L, 49L, 23L), nrow(d))
  d$k <- stats::rbinom(nrow(d), d$n, stats::plogis(2 * d$x - 1))
  d
}

panel <- function(rows = 600L) {
  d <- wave(rows)
  d$kind <- factor(sample(c("a", "b", "c"), rows, TRUE))
  d$state <- sample(month.name, rows, TRUE)
  d$year <- as.Date("2000-01-01") + 365 * sample(10L, rows, TRUE)
  d$z <- d$z + d$x
  d$y <- d$y + 2 * d$z + (d$kind == "b") + nchar(d$state)
  d
}

arms <- function() {
  d <- wave(600L)
  d$arm <- rep_len(c("treated", "placebo", "active"), nrow(d))
  d$y <- d$y + d$z + (d$arm == "treated")
  d$date <- as.Date("2020-01-01") + round(1000 * d$x)
  d
}

in_new_session <- function(code) {
  script <- tempfile(fileext = ".R")
  on.exit(unlink(script))
  writeLines(c(sprintf(".libPaths(%s)", deparse1(.libPaths())), code), script)
  system2(file.path(R.home("bin"), "Rscript"), c("--vanilla", shQuote(script)), stdout = TRUE)
}

# All that a picture looks like: the lines of its PDF, less the dates.
picture <- function(code) {
  file <- tempfile(fileext = ".pdf")
  on.exit(unlink(file))
  grDevices::pdf(file, compress = FALSE)
  tryCatch(force(code), finally = grDevices::dev.off())
  grep("Date", readLines(file, warn = FALSE), value = TRUE, invert = TRUE, useBytes = TRUE)
}

# The limits of the plot, and the names of the graphics routines that drew it.
drawing <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  force(code)
  recorded <- grDevices::recordPlot()[[1L]]
  steps <- vapply(recorded, function(step) c(step[[2L]][[1L]]$name, "")[1L], "")
  list(limits = graphics::par("usr"), steps = steps)
}

# The value of each expression, in a session of its own in which `d` has only been read from a file.
after_reading <- function(d, calls) {
  file <- tempfile(fileext = ".rds")
  on.exit(unlink(file))
  lapply(calls, function(call) {
    saveRDS(d, file)
    value <- bquote(with(list(d = readRDS(.(file))), suppressWarnings(.(call))))
    code <- bquote(saveRDS(tryCatch(.(value), nearfit_error = conditionMessage), .(file)))
    in_new_session(c("library(nearfit)", deparse(code)))
    readRDS(file)
  })
}

expect_read_as <- function(stored, plain, calls) {
  values_for <- function(d) lapply(calls, function(call) quietly(eval(call, list(d = d))))
  expected <- values_for(plain)
  testthat::expect_equal(after_reading(stored, calls), expected)
  testthat::expect_equal(values_for(stored), expected)
}

whole_numbers <- function() {
  d <- wave()
  d[c("x", "y", "w")] <- ceiling(cbind(1000 * d$x, 100 * d$y, 10 * d$w - 5))
  d$y[c(3L, 8L)] <- NA
  d$id <- rep_len(1:30, nrow(d))
  d
}

# The call for each kind of result, on the data `d`, which every_kind_of_data() gives.
KINDS <- alist(
  curve = nearfit(y ~ x, d, grid = 9),
  window = nearfit(y ~ x, d, span = 0.5, at = c(0.7, 0.2, 0.25)),
  slope = nearfit(y ~ x, d, deriv = 1, grid = 9),
  dates = nearfit(y ~ date, d, grid = 9),
  groups = nearfit(y ~ x, d, by = ~g, grid = 9),
  controls = nearfit(y ~ x, d, covariates = ~ z + g, absorb = ~site, grid = 9),
  grouped_controls = nearfit(y ~ x, d, covariates = ~ z + w, by = ~g, grid = 9),
  responses = nearfit(cbind(y, z) ~ x, d, grid = 9),
  surface = nearfit(y ~ x + z, d, span = 0.5, grid = 5),
  gradient = nearfit(y ~ x + z, d, span = 0.5, grid = 5, deriv = 1),
  grouped_surface = nearfit(y ~ x + z, d, span = 0.7, grid = 5, by = ~g),
  binomial = nearfit(took ~ x, d, family = binomial, grid = 9),
  poisson = nearfit(count ~ x, d, family = poisson, covariates = ~z, grid = 9),
  quantile = nearfit(y ~ x, d, quantile = 0.5, grid = 9),
  quantiles = nearfit(y ~ x, d, quantile = c(0.25, 0.75), by = ~g, grid = 9),
  robust = nearfit(y ~ x, d, robust = 2, span = 0.4, grid = 9),
  vectors = nearfit_xy(d$x, d$y, grid = 9),
  rd = nearfit_rd(y ~ x, d,
    cutoff = 0.5, treatment = took, balance = ~ z + w, density = TRUE, placebo = TRUE, donut = TRUE,
    sensitivity = TRUE
  ),
  grouped_rd = nearfit_rd(y ~ x + z, d, cutoff = 0.5, by = ~g, placebo = TRUE, balance = ~w),
  dated_rd = nearfit_rd(y ~ date, d, cutoff = as.Date("2021-05-01"), donut = TRUE),
  density = nearfit_density(~y, d, grid = 9),
  densities = nearfit_density(d$y, by = d$g),
  contrast = nearfit_contrast(y ~ x, d, by = ~g, grid = 9),
  ratio = nearfit_contrast(count ~ x, d,
    family = poisson, reference = 0.5, measure = "ratio", at = 1:9 / 10, by = ~g
  ),
  shape = nearfit_shape(y ~ x, d),
  shapes = nearfit_shape(y ~ date, d, "linear", by = ~g),
  decomposition = nearfit_decompose(y ~ x, d, period = 0.1),
  stl = nearfit_stl(stats::ts(d$y, frequency = 12), 7),
  bandwidth = nearfit_bandwidth(y ~ x, d, method = "gcv"),
  bandwidths = nearfit_bandwidth(y ~ date, d, by = ~g),
  kernel = nearfit_kernel("triangular")
)

every_kind_of_data <- function(seed = 1L) {
  d <- wave(600L, seed)
  d$g <- rep_len(c("b", "a"), nrow(d))
  d$site <- rep(1:20, each = 30L)
  d$date <- as.Date("2020-01-01") + round(1000 * d$x)
  d$took <- stats::rbinom(nrow(d), 1L, 0.2 + 0.6 * (d$x > 0.5))
  d$count <- stats::rpois(nrow(d), exp(1 + d$x + d$z))
  d
}
