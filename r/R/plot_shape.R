# Drawing a contrast, and a curve with its peak.

# A table of x, estimate and limits as a curve that can be drawn, whose groups are `by` these.
as_drawable <- function(table, by, groups = unique(table[seq_along(by)])) {
  curve <- c(table, list(groups = if (length(by)) groups, facts = list(deriv = 0)))
  structure(curve, class = "nearfit_curve", by = by)
}

p_value_text <- function(p_value) {
  shown <- format.pval(p_value, digits = 2L, eps = 1e-4, scientific = FALSE)
  paste0("p ", if (!startsWith(shown, "<")) "= ", sub("< *", "< ", shown))
}

note_p_value <- function(hypothesis, p_value, style) {
  if (length(p_value) == 1L && !isFALSE(style[["ann"]])) {
    text <- paste0(hypothesis, ": ", p_value_text(p_value))
    graphics::mtext(text, adj = 1, line = 0.25, cex = 0.8 * graphics::par("cex"))
  }
}

plot.nearfit_contrast <- function(x, ..., intervals = TRUE) {
  style <- plot_style(x, NULL, dot_names(...), list(...))
  by <- c(attr(x, "by"), attr(x, "compared"))
  curve <- as_drawable(main_table(x), by)
  is_ratio <- x$facts$measure != "difference"
  no_difference <- as.double(is_ratio)
  limited <- if (check_flag(intervals, "intervals")) curve else curve["estimate"]
  heights <- range(vertical_range(limited, NULL), no_difference)
  ours <- list(ylim = heights, log = if (is_ratio) "y" else "")
  against <- if (is.null(attr(x, "compared"))) x$facts$reference else x$facts$baseline
  labels <- attr(x, "labels")
  response <- paste0(labels[2L], ": ", sub("_", " ", x$facts$measure), " against ", format(against))
  plot_curve(curve, labels[1L], response, NULL, intervals, utils::modifyList(ours, style))
  graphics::abline(h = no_difference, col = POINT_COLOUR)
  note_p_value("no difference", x$p_value, style)
  invisible(x)
}

# A bar through the top of each curve spans the interval for its peak.
plot.nearfit_shape <- function(x, ..., intervals = TRUE) {
  if (is.null(x[["curve"]])) {
    fail("option", "plot() draws the shape of one response")
  }
  style <- plot_style(x, NULL, dot_names(...), list(...))
  curve <- as_drawable(x$curve, attr(x, "by"), x[["groups"]])
  labels <- attr(x, "labels")
  plot_curve(curve, labels[1L], labels[2L], NULL, intervals, style)
  members <- if (is_grouped(x)) rows_by_group(x$curve, x)[groups_in(x)] else list(TRUE)
  tops <- vapply(members, function(rows) finite_range(curve$estimate[rows])[2L], 0)
  colours <- if (is_grouped(x)) group_colours(x, style[["col"]])[groups_in(x)] else COLOURS[2L]
  graphics::segments(as.double(x$peak_lower), tops, as.double(x$peak_upper), col = colours, lwd = 2)
  graphics::points(as.double(x$peak), tops, pch = 16L, col = colours)
  note_p_value(x$facts$null, x$p_value, style)
  invisible(x)
}
