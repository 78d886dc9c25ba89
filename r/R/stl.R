# A drop-in for stats::stl.

STL_PARTS <- c("seasonal", "trend", "remainder")

nearfit_stl <- function(x, s.window, s.degree = 0, t.window = NULL, t.degree = 1, l.window = NULL,
                        l.degree = t.degree, s.jump = 1, t.jump = 1, l.jump = 1, robust = FALSE,
                        inner = if (robust) 1 else 2, outer = if (robust) 15 else 0,
                        na.action = NULL) {
  x <- as_seasonal_series(x, na.action)
  period <- attr(x, "tsp")[3L]
  periodic <- is.character(s.window)
  if (periodic) {
    one_of(s.window, "periodic", "s.window")
    s.window <- 10 * length(x) + 1
    s.degree <- 0
  }
  if (is.null(t.window)) t.window <- next_odd(ceiling(1.5 * period / (1 - 1.5 / s.window)))
  if (is.null(l.window)) l.window <- next_odd(period)
  windows <- c(s = s.window, t = t.window, l = l.window)
  degrees <- c(s = as.integer(s.degree), t = as.integer(t.degree), l = as.integer(l.degree))
  jumps <- c(s = s.jump, t = t.jump, l = l.jump)
  y <- as.double(x)
  parts <- compute("stl", list(
    y = y, period = trunc(period), windows = trunc(windows), degrees = degrees,
    jumps = trunc(jumps), inner = inner, robust = outer
  ))$rows
  parts <- unclass(parts)
  if (periodic) {
    parts$seasonal <- cycle_means(parts$seasonal, trunc(period))
    parts$remainder <- y - parts$seasonal - parts$trend
  }
  series <- c(parts$seasonal, parts$trend, parts$remainder)
  attributes(series) <- list(
    dim = c(length(y), 3L), dimnames = list(NULL, STL_PARTS), tsp = attr(x, "tsp"),
    class = class_of_several_series()
  )
  result <- list(
    time.series = series, weights = parts$weight, call = match.call(), win = windows,
    deg = degrees, jump = jumps, inner = as.integer(inner), outer = as.integer(outer)
  )
  `class<-`(result, c("nearfit_stl", "stl"))
}

stl_table <- function(result) {
  series <- result$time.series
  parts <- lapply(stats::setNames(nm = STL_PARTS), function(part) as.double(series[, part]))
  frame_of(c(list(x = as.double(stats::time(series))), parts, list(weight = result$weights)))
}

refuse_stl_errors <- function(object, ...) {
  fail("option", "STL has no standard errors or intervals; nearfit_decompose() bounds its trend")
}

as_seasonal_series <- function(x, na.action) {
  x <- if (inherits(x, "ts")) x else stats::as.ts(x)
  x <- if (is.null(na.action)) x else match.fun(na.action)(x)
  if (is.matrix(x)) {
    fail("data", "x must be one series")
  }
  period <- attr(x, "tsp")[3L]
  if (!isTRUE(period >= 2 && length(x) > 2 * period)) {
    fail("data", "x must have a frequency from 2 up, and more than two periods")
  }
  x
}

next_odd <- function(value) {
  value <- as.integer(round(value))
  value + (value %% 2L == 0L)
}

cycle_means <- function(values, period) {
  cycles <- ceiling(length(values) / period)
  padded <- c(values, rep(NA, cycles * period - length(values)))
  rep_len(.rowMeans(padded, period, cycles, na.rm = TRUE), length(values))
}

# It differs between versions of R.
class_of_several_series <- once(function() class(stats::ts(diag(2L))))
