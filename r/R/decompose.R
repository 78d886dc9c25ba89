# Trend, seasons and remainder.

SLOPES <- c("slope", "slope_lower", "slope_upper")

nearfit_decompose <- function(x, ...) {
  UseMethod("nearfit_decompose")
}

nearfit_decompose.default <- function(x, y, ...) {
  split_series(match.call(), list(x = x, y = y, ...), c("x", "y"))
}

nearfit_decompose.ts <- function(x, ..., period = NULL) {
  if (NCOL(x) != 1L) {
    fail("data", "x must be one series")
  }
  if (is.null(period) && stats::frequency(x) > 1) {
    period <- if (inherits(x, "msts")) attr(x, "msts") / stats::frequency(x) else 1
  }
  arguments <- list(x = as.double(stats::time(x)), y = as.double(x), period = period, ...)
  split_series(match.call(), arguments, c("time", deparse1(substitute(x))))
}

nearfit_decompose.formula <- function(formula, data, weights, subset, na.action = stats::na.pass,
                                      ..., by) {
  frame <- model_frame(match.call(), formula, data, "weights", na.action, parent.frame(), list(...))
  arguments <- frame_arguments(frame, "weights", list(...))
  split_series(match.call(), arguments, names(frame)[2:1], row_names = row.names(frame))
}

split_series <- function(call, arguments, labels, ...) {
  x <- only_column(arguments[["x"]])
  per <- arguments[["per"]]
  if (!is.null(per) && !is_time(x)) {
    fail("option", "per applies only along dates or times")
  }
  size <- if (is_time(x)) size_of_per(per, time_units(x)) else 1
  arguments[["per"]] <- NULL
  answer <- compute("decompose", arguments, ...)
  slopes <- intersect(SLOPES, names(answer$rows))
  answer$rows[slopes] <- answer$rows[slopes] * size
  if (is.matrix(answer$rows$seasonal)) {
    periods <- answer$seasons$period[seq_len(ncol(answer$rows$seasonal))]
    colnames(answer$rows$seasonal) <- trimws(format(periods))
  }
  result <- new_result(answer, c("nearfit_decomposition", "nearfit_result"))
  result <- with_call(result, "nearfit_decompose", call)
  structure(result, labels = labels, level = arguments[["level"]])
}

# A named column for each period.
seasons_in <- function(rows) {
  stats::setNames(columns_of(rows$seasonal), trimws(paste("seasonal", colnames(rows$seasonal))))
}

plot.nearfit_decomposition <- function(x, col = NULL, ...) {
  refuse_others(dot_names(...), "plot")
  rows <- main_table(x)
  rows <- rows[order(rows$x), , drop = FALSE]
  seasons <- seasons_in(rows)
  old <- graphics::par(
    mfrow = c(3L + length(seasons), 1L), mar = c(0.5, 4.5, 0.5, 1), oma = c(4, 0, 0.5, 0)
  )
  on.exit(graphics::par(old))
  panel <- function(values, name, type, lower = NULL, upper = NULL, xaxt = "n") {
    ylim <- finite_range(values, lower, upper)
    plot(rows$x, values, type = "n", xaxt = xaxt, xlab = "", ylab = name, ylim = ylim)
    rows[c("shown", "from", "to")] <- list(values, if (is.null(lower)) NA else lower,
                                           if (is.null(upper)) NA else upper)
    for_each_group(rows, x, col, function(part, colour) draw_part(part, colour, type))
  }
  panel(rows$y, attr(x, "labels")[2L], "l")
  if (is_grouped(x)) group_legend(x, list(col = col))
  panel(rows$trend, "trend", "l", rows[["trend_lower"]], rows[["trend_upper"]])
  for (k in seq_along(seasons)) panel(seasons[[k]], names(seasons)[k], "l")
  panel(rows$remainder, "remainder", "p", xaxt = "s")
  graphics::abline(h = as.integer(x$facts$form == "multiplicative"))
  graphics::mtext(attr(x, "labels")[1L], side = 1L, line = 2.5, cex = graphics::par("cex"))
  invisible(x)
}

draw_part <- function(part, colour, type) {
  known <- part[!is.na(part$from), , drop = FALSE]
  graphics::polygon(c(known$x, rev(known$x)), c(known$from, rev(known$to)),
    col = grDevices::adjustcolor(colour, 0.25), border = NA
  )
  lines(part$x, part$shown, type = type, col = colour, pch = 20L, cex = 0.4)
}
