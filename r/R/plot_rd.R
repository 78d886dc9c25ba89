# Drawing a discontinuity: binned means with the two fits, the manipulation test, tables of effects.

INK <- "grey15"

# Groups differ in these too, for print in grey.
SYMBOLS <- c(16L, 15L, 17L, 18L, 1L, 0L, 2L, 5L)

# The tables of effects: the column that varies, and its name on the axis.
VARIED <- list(
  sensitivity = c("multiple", "multiple of the bandwidth"),
  placebo = c("cutoff", NA),
  donut = c("radius", "radius left out")
)

# The result, if it has this table to draw.
drawable_rd <- function(result, table) {
  drawable <- c("stages", "density", names(VARIED))
  if (!is.null(table) && !(is.character(table) && length(table) == 1L && table %in% drawable)) {
    fail("option", "table must be one of ", paste(drawable, collapse = ", "))
  }
  if (!is.null(table) && is.null(result[[table]])) {
    needed <- if (table == "stages") "treatment" else table
    fail("option", "there is no table ", table, " to draw: give nearfit_rd() ", needed)
  }
  if (is.null(result$bins[["plotted"]])) { # as saved in format 1
    result$bins[c("plotted", "lower", "upper")] <- list(1L, NA_real_, NA_real_)
    result$curves[c("lower", "upper")] <- NA_real_
  }
  result
}

plot.nearfit_rd <- function(x, ..., table = NULL) {
  x <- drawable_rd(x, table)
  of_points <- if (!identical(table, "density")) c(POINT_PARAMETERS, "type")
  refuse_others(dot_names(...), "plot", c(FRAME_PARAMETERS, STROKE_PARAMETERS, "col", of_points))
  style <- list(...)
  if (is.null(table)) {
    plot_stages(x, style)
  } else if (table == "stages") {
    plot_stage(x, TRUE, style)
  } else if (table == "density") {
    plot_manipulation(x, style)
  } else {
    plot_effects(x, table, style)
  }
  invisible(x)
}

# A fuzzy design gets its first stage below, unless the page is already divided.
plot_stages <- function(result, style) {
  sharp <- is.null(result$bins[["treatment"]])
  if (sharp || is_grouped(result) || any(graphics::par("mfrow") > 1L)) {
    return(plot_stage(result, FALSE, style))
  }
  top <- if (is.null(style[["main"]])) 2.1 else 4.1
  before <- graphics::par(mfrow = c(2L, 1L), mar = c(4.1, 4.1, top, 1.1))
  on.exit(graphics::par(before))
  plot_stage(result, FALSE, style)
  plot_stage(result, TRUE, style[setdiff(names(style), c("main", "ylab", "ylim"))])
}

# For each group that has a result, or for all the rows: its look, and its part of each table.
rd_series <- function(result, style) {
  tables <- Filter(is.data.frame, unclass(result))
  tables$effect <- main_table(result)
  look <- function(i, colour) {
    list(col = colour, pch = SYMBOLS[(i - 1L) %% length(SYMBOLS) + 1L], lty = (i - 1L) %% 6L + 1L)
  }
  if (!is_grouped(result)) {
    tables$groups <- result$facts
    return(list(c(tables, look(1L, c(style[["col"]], COLOURS)[1L]))))
  }
  colours <- group_colours(result, style[["col"]])
  labels <- group_names(labels_in(result[["groups"]], result))
  own <- Filter(function(table) all(attr(result, "by") %in% names(table)), tables)
  members <- lapply(own, rows_by_group, result)
  shown <- Filter(function(i) length(members$curves[[i]]) > 0L, legend_order(result))
  Map(function(i, rank) {
    parts <- Map(function(table, rows) table[rows[[i]], , drop = FALSE], own, members)
    c(parts, look(rank, colours[i]), name = labels[i])
  }, shown, seq_along(shown))
}

# One note goes above the frame. Those of groups make a legend, in room that is kept free for it.
open_rd_frame <- function(x, heights, labels, series, notes, style) {
  keyed <- !is.null(series[[1L]][["name"]]) && length(series) <= MOST_IN_LEGEND
  share <- keyed * (length(series) + 0.5) * 0.8 * graphics::par("csi") / graphics::par("pin")[2L]
  share <- min(share, 0.5)
  heights[2L] <- heights[2L] + diff(heights) * share / (1 - share)
  frame <- list(
    x = x, y = rep_len(heights, length(x)), type = "n", xlab = labels[1L], ylab = labels[2L]
  )
  draw(graphics::plot, frame, style, FRAME_PARAMETERS)
  if (keyed) {
    each <- function(name) unlist(lapply(series, `[[`, name))
    key <- list(
      "topleft",
      legend = each("name"), col = each("col"), lty = each("lty"), pch = each("pch"), bty = "n",
      cex = 0.8
    )
    box <- draw(graphics::legend, key, style, c("lty", "pch"))
    if (length(notes)) {
      # The legend gives logarithms on such an axis.
      place <- function(at, axis) if (graphics::par(axis)) 10^at else at
      graphics::text(place(box$rect$left + box$rect$w, "xlog"), place(box$text$y, "ylog"), notes,
        adj = 0, cex = 0.8
      )
    }
  } else if (length(notes) == 1L && !isFALSE(style[["ann"]])) {
    fitting <- graphics::par("pin")[1L] / graphics::strwidth(notes, "inches")
    graphics::mtext(notes, line = 0.3, cex = min(0.9, 1.1 * fitting) * graphics::par("cex"))
  }
  list(top = if (keyed) heights[2L] - diff(heights) * share else graphics::grconvertY(1, "npc"))
}

mark_cutoff <- function(result, frame) {
  bottom <- graphics::grconvertY(0, "npc")
  graphics::segments(as.double(result$facts$cutoff), bottom, y1 = frame$top, lty = 2L, col = INK)
}

# `columns` are those of a value and its limits.
draw_fits <- function(one, curves, columns, style) {
  for (side in split(curves, curves$side)) {
    at <- as.double(side$x)
    ribbon(at, side[[columns[2L]]], side[[columns[3L]]], one$col, 0.28)
    fit <- list(at, side[[columns[1L]]], col = one$col, lty = one$lty, lwd = 2)
    draw(lines, fit, style, STROKE_PARAMETERS)
  }
}

describe_effect <- function(one, first_stage, level) {
  row <- if (first_stage) one$stages[2L, ] else one$effect
  name <- if (first_stage) "first stage" else "effect"
  if (!is.null(one[["name"]])) {
    return(sprintf("%s %.3g (%.3g, %.3g)", name, row$estimate, row$lower, row$upper))
  }
  text <- sprintf(
    "%s %.4g, %g%% interval %.4g to %.4g", name, row$estimate, 100 * level, row$lower, row$upper
  )
  fuzzy <- !first_stage && !is.null(one[["stages"]])
  if (fuzzy) sprintf("%s; reduced form %.4g", text, one$stages$estimate[1L]) else text
}

plot_stage <- function(result, first_stage, style) {
  limits <- paste0(if (first_stage) "treatment_", c("lower", "upper"))
  of_bins <- c(if (first_stage) "treatment" else "y", limits)
  of_curves <- c(if (first_stage) "treatment" else "estimate", limits)
  result$bins <- result$bins[result$bins$plotted == 1L, ]
  series <- rd_series(result, style)
  labels <- attr(result, "labels")
  frame <- open_rd_frame(
    c(result$bins$x, result$curves$x), finite_range(result$bins[of_bins], result$curves[of_curves]),
    c(labels[1L], if (first_stage) "treatment" else labels[2L]), series,
    vapply(series, describe_effect, "", first_stage, result$facts$level), style
  )
  alone <- !is_grouped(result)
  if (alone) {
    window <- as.double(range(result$curves$x))
    graphics::rect(window[1L], graphics::grconvertY(0, "npc"), window[2L], frame$top,
      col = grDevices::adjustcolor(series[[1L]]$col, 0.08), border = NA
    )
  }
  mark_cutoff(result, frame)
  size <- min(max(sqrt(8 * graphics::par("pin")[1L] / nrow(result$bins)), 0.5), 0.9)
  for (one in series) {
    at <- as.double(one$bins$x)
    faint <- grDevices::adjustcolor(if (alone) INK else one$col, 0.35)
    ends <- one$bins[limits]
    graphics::segments(at, ends[[1L]], y1 = ends[[2L]], col = faint, lwd = 0.7)
    means <- list(
      at, one$bins[[of_bins[1L]]],
      pch = one$pch, cex = size, col = if (alone && is.null(style[["col"]])) INK else one$col
    )
    draw(graphics::points, means, style, c(POINT_PARAMETERS, "type"))
  }
  for (one in series) draw_fits(one, one$curves, of_curves, style)
}

plot_manipulation <- function(result, style) {
  series <- rd_series(result, style)
  verdicts <- vapply(series, function(one) {
    p_value <- one$groups$density_p_value
    if (is.na(p_value)) "too little data" else p_value_text(p_value)
  }, "")
  half_width <- function(one) diff(as.double(one$density_bins$x[1:2])) / 2
  widest <- max(vapply(series, half_width, 0))
  frame <- open_rd_frame(
    c(result$density_bins$x - widest, result$density_bins$x + widest, result$density_curves$x),
    finite_range(0, result$density_bins$estimate, result$density_curves$upper),
    c(attr(result, "labels")[1L], "density"), series,
    if (is_grouped(result)) verdicts else paste("manipulation test:", verdicts), style
  )
  for (one in series) {
    left <- as.double(one$density_bins$x) - half_width(one)
    right <- left + 2 * half_width(one)
    heights <- one$density_bins$estimate
    if (is_grouped(result)) {
      lines(rbind(left, right)[TRUE], rep(heights, each = 2L), col = one$col, lwd = 0.7)
    } else {
      graphics::rect(left, 0, right, heights, col = "grey85", border = "white")
    }
    draw_fits(one, one$density_curves, c("estimate", "lower", "upper"), style)
  }
  mark_cutoff(result, frame)
}

# Of the two axes.
effect_labels <- function(result, table) {
  placebo <- table == "placebo"
  places <- result[[table]][[VARIED[[table]][1L]]]
  label <- if (placebo) attr(result, "labels")[1L] else VARIED[[table]][2L]
  c(
    if (inherits(places, "difftime")) sprintf("%s (%s)", label, units(places)) else label,
    sprintf("%s and %g%% interval", if (placebo) "jump" else "effect", 100 * result$facts$level)
  )
}

# The shift of the group with this `rank`, so that its bars hide no other's.
side_by_side <- function(places, rank, groups) {
  diff(range(as.double(places))) * min(0.015, 0.06 / groups) * (rank - (groups + 1) / 2)
}

plot_effects <- function(result, table, style) {
  series <- rd_series(result, style)
  column <- VARIED[[table]][1L]
  places <- result[[table]][[column]]
  places <- if (inherits(places, "difftime")) as.double(places) else places
  placebo <- table == "placebo"
  frame <- open_rd_frame(
    c(places, if (placebo) result$facts$cutoff),
    finite_range(0, result[[table]][c("estimate", "lower", "upper")]),
    effect_labels(result, table), series, NULL, style
  )
  graphics::abline(h = 0, col = POINT_COLOUR)
  if (placebo) mark_cutoff(result, frame)
  for (i in seq_along(series)) {
    one <- series[[i]]
    effects <- one[[table]]
    at <- as.double(effects[[column]]) + side_by_side(places, i, length(series))
    bars <- list(at, effects$lower, y1 = effects$upper, col = one$col, lwd = 1.5)
    draw(graphics::segments, bars, style, STROKE_PARAMETERS)
    dots <- list(at, effects$estimate, pch = one$pch, col = one$col)
    draw(graphics::points, dots, style, c(POINT_PARAMETERS, "type"))
  }
}
