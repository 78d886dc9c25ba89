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

as_contrast_curve <- function(result) {
  as_drawable(main_table(result), c(attr(result, "by"), attr(result, "compared")))
}

contrast_label <- function(result) {
  facts <- result$facts
  against <- if (is.null(attr(result, "compared"))) facts$reference else facts$baseline
  measure <- sub("_", " ", facts$measure)
  paste0(attr(result, "labels")[2L], ": ", measure, " against ", format(against))
}

plot.nearfit_contrast <- function(x, ..., intervals = TRUE) {
  style <- plot_style(x, NULL, dot_names(...), list(...))
  curve <- as_contrast_curve(x)
  is_ratio <- x$facts$measure != "difference"
  no_difference <- as.double(is_ratio)
  limited <- if (check_flag(intervals, "intervals")) curve else curve["estimate"]
  heights <- range(vertical_range(limited, NULL), no_difference)
  ours <- list(ylim = heights, log = if (is_ratio) "y" else "")
  ours <- utils::modifyList(ours, style)
  plot_curve(curve, attr(x, "labels")[1L], contrast_label(x), NULL, intervals, ours)
  graphics::abline(h = no_difference, col = POINT_COLOUR)
  note_p_value("no difference", x$p_value, style)
  invisible(x)
}

as_shape_curve <- function(result) {
  if (is.null(result[["curve"]])) {
    fail("option", "a picture takes the shape of one response")
  }
  as_drawable(result$curve, attr(result, "by"), result[["groups"]])
}

# For each row of the main table.
curve_tops <- function(result) {
  members <- group_members(result$curve, result)[if (is_grouped(result)) groups_in(result) else 1L]
  vapply(members, function(rows) finite_range(result$curve$estimate[rows])[2L], 0)
}

# A bar through the top of each curve spans the interval for its peak.
plot.nearfit_shape <- function(x, ..., intervals = TRUE) {
  curve <- as_shape_curve(x)
  style <- plot_style(x, NULL, dot_names(...), list(...))
  labels <- attr(x, "labels")
  plot_curve(curve, labels[1L], labels[2L], NULL, intervals, style)
  tops <- curve_tops(x)
  colours <- if (is_grouped(x)) group_colours(x, style[["col"]])[groups_in(x)] else COLOURS[2L]
  graphics::segments(as.double(x$peak_lower), tops, as.double(x$peak_upper), col = colours, lwd = 2)
  graphics::points(as.double(x$peak), tops, pch = 16L, col = colours)
  note_p_value(x$facts$null, x$p_value, style)
  invisible(x)
}
