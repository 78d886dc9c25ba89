# Base graphics.

COLOURS <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
POINT_COLOUR <- "grey55"

# Past this, a scatter is a blot and slow to draw.
MOST_POINTS <- 20000L
MOST_ON_MAP <- 1000L

# Up to this, each point can be seen by itself.
FEW_POINTS <- 300L

# The graphical parameters, by what they change.
TEXT_PARAMETERS <- outer(c("cex", "col", "font"), c("axis", "lab", "main", "sub"), paste, sep = ".")
FRAME_PARAMETERS <- c(
  TEXT_PARAMETERS, "adj", "ann", "asp", "axes", "bty", "family", "fg", "frame.plot", "lab", "las",
  "log", "main", "mgp", "sub", "tck", "tcl", "xpd",
  outer(c("x", "y"), c("axp", "axs", "axt", "gap.axis", "lab", "lim"), paste0)
)
STROKE_PARAMETERS <- c("lend", "ljoin", "lmitre", "lty", "lwd")
LINE_PARAMETERS <- c(STROKE_PARAMETERS, "col", "type", "xpd")
POINT_PARAMETERS <- c("bg", "cex", "pch")
MAP_PARAMETERS <- c("add", "breaks", "col", "useRaster", "zlim")
CONTOUR_PARAMETERS <- c("lty", "lwd")

# Those of the user's parameters that apply override ours.
draw <- function(with, ours, style, applying) {
  do.call(with, utils::modifyList(ours, style[names(style) %in% applying]), quote = TRUE)
}

finite_range <- function(...) {
  values <- unlist(list(...), use.names = FALSE)
  if (any(is.finite(values))) range(values, finite = TRUE) else c(0, 1)
}

# A few wide intervals in thin data should not flatten the picture.
vertical_range <- function(curve, rows) {
  limits <- as.double(unlist(unclass(curve)[unlist(LIMITS)], use.names = FALSE))
  usual <- finite_range(curve$estimate, rows$y, stats::quantile(limits, c(0.1, 0.9), na.rm = TRUE))
  furthest <- grDevices::extendrange(r = usual, f = 0.25)
  pmin(pmax(finite_range(usual, limits), furthest[1L]), furthest[2L])
}

is_sound <- function(status) {
  status %in% c("ok", "widened")
}

thinned <- function(rows, most = MOST_POINTS) {
  unique(round(seq(1L, rows, length.out = min(rows, most))))
}

# The model's curve, on a finer grid if it has detail between the default targets.
resolved_curve <- function(model) {
  grid <- facts_of(model$curve)[["resolving_grid"]]
  if (is.null(grid)) {
    return(model$curve)
  }
  curve_at(model, list(grid = min(max(grid, na.rm = TRUE), MOST_POINTS)), list())
}

# NULL if there are none, which is an error if they were `asked` for.
rows_to_draw <- function(model, points, asked) {
  drawable <- model$facts$deriv == 0 || is.matrix(model$curve$x)
  if (check_flag(points, "points") && asked && !drawable) {
    fail("option", "points cannot be drawn on the scale of a derivative")
  }
  adjusted <- has_controls(model$arguments)
  if (points && asked && adjusted && is.null(model$bins)) {
    fail("option", "points cannot be drawn for several responses with controls")
  }
  if (points && drawable) if (adjusted) binned_rows(model$curve) else observed_rows(model$arguments)
}

# Points shrink and fade as they grow in number, so that their cloud stays paler than the curve.
point_look <- function(count, coloured = FALSE) {
  list(
    size = min(0.8, max(0.3, 0.8 * (FEW_POINTS / count)^0.25)), crowded = count > FEW_POINTS,
    opacity = (if (coloured) 0.45 else 1) * min(1, (FEW_POINTS / count)^0.3)
  )
}

plot.nearfit <- function(x, points = TRUE, ..., intervals = TRUE) {
  rows <- rows_to_draw(x, points, !missing(points))
  style <- plot_style(x$curve, rows, dot_names(...), list(...))
  plot_curve(resolved_curve(x), predictor_names(x), names(x$model)[1L], rows, intervals, style)
  invisible(x)
}

plot.nearfit_curve <- function(x, ..., intervals = TRUE) {
  rows <- if (x$facts$deriv == 0) binned_rows(x)
  style <- plot_style(x, rows, dot_names(...), list(...))
  plot_curve(x, column_names(x$x, "x"), "y", rows, intervals, style)
  invisible(x)
}

in_first_turn <- function(x, period) {
  x <- only_column(x)
  period <- if (inherits(period, "difftime")) as.double(period, units = time_units(x)) else period
  least <- min(x, na.rm = TRUE)
  least + (as.double(x) - as.double(least)) %% period
}

# The rows themselves would not scatter around an adjusted curve, but its binned means do.
binned_rows <- function(curve) {
  bins <- curve[["bins"]]
  if (!is.null(bins)) {
    list(x = bins$x, y = as.matrix(bins$y), labels = labels_in(bins, curve))
  }
}

observed_rows <- function(arguments) {
  y <- observed(arguments)
  shown <- thinned(nrow(y))
  x <- arguments[["x"]]
  groups <- arguments[["by"]]
  x <- if (is.null(arguments[["period"]])) x else in_first_turn(x, arguments[["period"]])
  list(
    x = if (is.data.frame(x)) x[shown, ] else x[shown], y = y[shown, , drop = FALSE],
    labels = lapply(attr(groups, "labels"), `[`, .subset(groups, shown))
  )
}

# The graphical parameters that plot() was given, if each has something to change.
plot_style <- function(curve, rows, given, style) {
  if (is.matrix(curve$x) && is_grouped(curve)) {
    fail("option", "plot() draws one surface, and by gives several; fit one with subset")
  }
  marks <- if (is.matrix(curve$x)) c(MAP_PARAMETERS, CONTOUR_PARAMETERS) else LINE_PARAMETERS
  refuse_others(given, "plot", c(FRAME_PARAMETERS, marks, if (!is.null(rows)) POINT_PARAMETERS))
  style
}

estimate_label <- function(curve, response) {
  deriv <- curve$facts$deriv
  of <- if (deriv == 1) "slope of" else if (deriv > 1) paste("derivative", deriv, "of")
  paste(c(of, response), collapse = " ")
}

plot_curve <- function(curve, predictors, response, rows, intervals, style) {
  response <- estimate_label(curve, response)
  if (!check_flag(intervals, "intervals")) {
    curve[unlist(LIMITS)] <- NULL
  }
  if (length(predictors) > 1L) {
    return(plot_surface(curve, predictors, response, rows, style))
  }
  frame <- list(
    x = range(c(curve$x, rows$x), finite = TRUE), y = vertical_range(curve, rows),
    type = "n", xlab = predictors, ylab = response
  )
  draw(graphics::plot, frame, style, FRAME_PARAMETERS)
  if (!is.null(rows)) plot_rows(rows, curve, style)
  draw(lines, list(curve), style, LINE_PARAMETERS)
  if (is_grouped(curve)) {
    group_legend(curve, style, colnames(curve$estimate))
  } else if (is.matrix(curve$estimate)) {
    key <- list("topleft", legend = colnames(curve$estimate), col = COLOURS, lwd = 2, bty = "n")
    draw(graphics::legend, key, style, c("col", "lty", "lwd"))
  }
}

# Among many rows, the curve gets a white edge.
plot_rows <- function(rows, curve, style) {
  several <- ncol(rows$y) > 1L
  look <- point_look(length(rows$y), several || is_grouped(curve))
  colours <- if (is_grouped(curve)) {
    point_colours(rows$labels, curve, style[["col"]], look$opacity)
  } else {
    grDevices::adjustcolor(if (several) COLOURS else POINT_COLOUR, look$opacity)
  }
  scatter <- list(x = as.double(rows$x), y = rows$y, pch = 16L, cex = look$size, col = colours)
  if (is_grouped(curve)) scatter$x <- rep_len(scatter$x, length(rows$y))
  dots <- if (is_grouped(curve)) graphics::points else graphics::matpoints
  draw(dots, scatter, style, POINT_PARAMETERS)
  if (look$crowded && is.null(style[["type"]])) {
    width <- c(style[["lwd"]], 2)[1L] + 2.5
    lines(curve, col = "white", lwd = width, intervals = FALSE, lty = 1L)
  }
}

lines.nearfit <- function(x, ...) {
  lines(resolved_curve(x), ...)
  invisible(x)
}

lines.nearfit_curve <- function(x, col = NULL, lwd = 2, intervals = TRUE, ...) {
  marked <- "type" %in% dot_names(...)
  refuse_others(dot_names(...), "lines", c(LINE_PARAMETERS, if (marked) POINT_PARAMETERS))
  intervals <- check_flag(intervals, "intervals")
  if (is.matrix(x$x)) {
    fail("option", "lines() draws a fit with one predictor")
  }
  if (is_grouped(x)) {
    group_lines(x, col, intervals, lwd = lwd, ...)
    return(invisible(x))
  }
  col <- rep_len(if (is.null(col)) COLOURS else col, NCOL(x$estimate))
  for (j in seq_along(col)) {
    curve_line(x, seq_along(x$x), j, col[j], intervals, lwd = lwd, ...)
  }
  invisible(x)
}

# Curve j, at these of its targets.
curve_line <- function(curve, targets, j, col, intervals, ...) {
  ascending <- targets[order(curve$x[targets], na.last = NA)]
  ascending <- ascending[thinned(length(ascending))]
  at <- as.double(curve$x[ascending])
  column <- function(name) curve[[name]][ascending + (j - 1L) * length(curve$x)]
  for (pair in Filter(function(pair) intervals && pair[1L] %in% names(curve), LIMITS)) {
    ribbon(at, column(pair[1L]), column(pair[2L]), col)
  }
  lines(at, column("estimate"), col = col, ...)
  flagged <- !is_sound(column("status"))
  graphics::points(at[flagged], column("estimate")[flagged], pch = 4L, cex = 0.6, col = col)
}

# In pieces, so that a gap in the fit stays a gap.
ribbon <- function(x, lower, upper, colour, opacity = 0.18) {
  known <- is.finite(lower) & is.finite(upper)
  fill <- grDevices::adjustcolor(colour, opacity)
  for (piece in split(which(known), cumsum(!known)[known])) {
    graphics::polygon(c(x[piece], rev(x[piece])), c(lower[piece], rev(upper[piece])),
      col = fill, border = NA
    )
  }
}

# Outside the hull of the rows, a map is blank only where it is also distant.
NEAR_THE_EDGE <- c("extrapolated", "extrapolated+widened")

is_mapped <- function(status) {
  is_sound(status) | status %in% NEAR_THE_EDGE
}

map_colours <- function() {
  grDevices::hcl.colors(64L, "Blues", rev = TRUE)
}

check_map <- function(curve, predictors) {
  if (length(predictors) > 2L || !any(c("grid", "grid_1") %in% names(curve$facts))) {
    fail("option", "a picture takes one predictor, or two on a grid")
  }
}

plot_surface <- function(curve, predictors, response, rows, style) {
  check_map(curve, predictors)
  axes <- lapply(1:2, function(j) sort(unique(curve$x[, j])))
  cells <- cbind(match(curve$x[, 1L], axes[[1L]]), match(curve$x[, 2L], axes[[2L]]))
  estimates <- as.matrix(curve$estimate)
  estimates[!is_mapped(curve$status)] <- NA
  if (ncol(estimates) > 1L) {
    before <- graphics::par(mfrow = c(1L, ncol(estimates)))
    on.exit(graphics::par(before))
    response <- paste(response, "along", predictors)
  }
  for (j in seq_along(response)) {
    heights <- matrix(NA_real_, length(axes[[1L]]), length(axes[[2L]]))
    heights[cells] <- estimates[, j]
    map <- list(
      x = axes[[1L]], y = axes[[2L]], z = heights, main = response[j],
      xlab = predictors[1L], ylab = predictors[2L], col = map_colours()
    )
    draw(graphics::image, map, style, c(FRAME_PARAMETERS, MAP_PARAMETERS))
    if (!is.null(rows)) plot_places(as_numbers(rows$x, "x", times = TRUE), style)
    draw(graphics::contour, c(map[c("x", "y", "z")], add = TRUE), style, CONTOUR_PARAMETERS)
  }
}

# They only show where the rows are, so a few suffice and the map stays in sight.
plot_places <- function(places, style) {
  places <- places[thinned(nrow(places), MOST_ON_MAP), , drop = FALSE]
  colour <- grDevices::adjustcolor(COLOURS[2L], point_look(nrow(places))$opacity)
  draw(graphics::points, list(places, pch = 16L, cex = 0.4, col = colour), style, POINT_PARAMETERS)
}

# The criterion, or else the automatic window along x.
selection_table <- function(result) {
  table <- if (nrow(result$criterion)) result$criterion else result[["profile"]]
  if (is.null(table)) {
    fail("option", "the method ", result$method, " has no criterion to plot")
  }
  table
}

plot.nearfit_bandwidth <- function(x, ...) {
  marked <- "type" %in% dot_names(...)
  applying <- c(FRAME_PARAMETERS, LINE_PARAMETERS, if (marked) POINT_PARAMETERS)
  refuse_others(dot_names(...), "plot", applying)
  criterion <- x$criterion
  table <- selection_table(x)
  axes <- length(attr(x, "by")) + 1:2
  places <- if (nrow(criterion)) as.double(table[[axes[1L]]]) else table[[axes[1L]]]
  frame <- list(
    x = places, y = as.double(table[[axes[2L]]]), type = "n", xlab = names(table)[axes[1L]],
    ylab = names(table)[axes[2L]], log = if (nrow(criterion)) "x" else ""
  )
  style <- list(...)
  draw(graphics::plot, frame, style, FRAME_PARAMETERS)
  for_each_group(table, x, style[["col"]], function(part, colour) {
    line <- list(as.double(part[[axes[1L]]]), as.double(part[[axes[2L]]]), lwd = 2, col = colour)
    draw(lines, line, style, c(setdiff(LINE_PARAMETERS, "col"), POINT_PARAMETERS))
  })
  if (nrow(criterion)) {
    colours <- if (is_grouped(x)) group_colours(x, style[["col"]]) else graphics::par("fg")
    graphics::abline(v = as.double(x$value), lty = 2L, col = colours)
  }
  if (is_grouped(x)) group_legend(x, style)
  invisible(x)
}
