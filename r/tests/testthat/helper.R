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
