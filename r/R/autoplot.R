# Pictures as ggplot2 objects. Each layer's table has some of the columns x, y, ymin, ymax, and the
# factors `group` and `curve`.

geom <- function(name, table, ..., aesthetics = c("x", "y")) {
  mapped <- stats::setNames(aesthetics, aesthetics)
  if (!is.null(table[["group"]]) && !any(c("colour", "fill") %in% names(list(...)))) {
    mapped[if (name == "ribbon") "fill" else "colour"] <- "group"
  }
  if (name == "line" && !is.null(table[["curve"]])) mapped["linetype"] <- "curve"
  if (!is.null(table[["piece"]])) mapped["group"] <- "piece"
  mapping <- do.call(ggplot2::aes, lapply(mapped, as.name))
  getExportedValue("ggplot2", paste0("geom_", name))(mapping, table, ..., na.rm = TRUE)
}

# Without groups, a layer has one fixed colour.
coloured_geom <- function(name, table, colour, ...) {
  fixed <- stats::setNames(list(colour), if (name == "ribbon") "fill" else "colour")
  do.call(geom, c(list(name, table, ...), if (is.null(table[["group"]])) fixed))
}

group_factor <- function(labels) {
  if (length(labels)) {
    names <- group_names(labels)
    factor(names, unique(names[do.call(order, unname(labels))]))
  }
}

# A layer's table from some `columns` of a result's. Lines break between `pieces`.
layer_table <- function(table, result, columns, pieces = NULL) {
  layer <- stats::setNames(.subset(table, columns), names(columns))
  labels <- labels_in(table, result)
  keys <- .subset(table, intersect(names(attr(result, "keys")), names(table)))
  layer$group <- group_factor(if (length(labels)) labels else keys)
  layer$curve <- if (length(labels)) group_factor(keys)
  layer$panel <- table[[".panel"]]
  layer$piece <- paste(layer[["group"]], layer[["curve"]], pieces, rep("", nrow(table)))
  frame_of(layer)
}

curve_layers <- function(table, result, intervals, y = "estimate", limits = LIMITS, pieces = NULL,
                         width = 0.8) {
  held <- Filter(function(pair) intervals && pair[1L] %in% names(table), limits)
  ribbons <- lapply(unname(held), function(pair) {
    layer <- layer_table(table, result, c(x = "x", ymin = pair[1L], ymax = pair[2L]), pieces)
    coloured_geom("ribbon", layer, COLOURS[1L], alpha = 0.2, aesthetics = c("x", "ymin", "ymax"))
  })
  line <- layer_table(table, result, c(x = "x", y = y), pieces)
  c(ribbons, coloured_geom("line", line, COLOURS[1L], linewidth = width))
}

new_picture <- function(layers, result, x, y) {
  title <- if (is_grouped(result)) paste(attr(result, "by"), collapse = ", ")
  mapped <- unlist(lapply(layers, function(layer) names(layer$mapping)))
  legends <- list(colour = title, fill = title, linetype = NULL)
  crowded <- is_grouped(result) && nrow(result$groups) > MOST_IN_LEGEND
  ggplot2::ggplot() + layers +
    do.call(ggplot2::labs, c(list(x = x, y = y), legends[names(legends) %in% mapped])) +
    if (crowded) ggplot2::guides(colour = "none", fill = "none")
}

# Each method takes only its named arguments: the rest is ggplot2's to add.
refuse_style <- function(...) {
  refuse_others(dot_names(...), "autoplot")
}

autoplot_model <- function(object, points = TRUE, ..., intervals = TRUE) {
  refuse_style(...)
  rows <- rows_to_draw(object, points, !missing(points))
  curve_picture(resolved_curve(object), predictor_names(object), names(object$model)[1L], rows,
    intervals
  )
}

autoplot_curve <- function(object, ..., intervals = TRUE) {
  refuse_style(...)
  rows <- if (object$facts$deriv == 0) binned_rows(object)
  curve_picture(object, column_names(object$x, "x"), "y", rows, intervals)
}

curve_picture <- function(curve, predictors, response, rows, intervals) {
  response <- estimate_label(curve, response)
  intervals <- check_flag(intervals, "intervals")
  table <- stack_curves(main_table(curve), curve)
  if (length(predictors) > 1L) {
    return(surface_picture(table, curve, predictors, response))
  }
  layers <- curve_layers(table, curve, intervals)
  if (!is.null(rows)) {
    layers <- c(scatter_layers(rows, curve, layers[[length(layers)]]$data), layers)
  }
  flagged <- layer_table(table, curve, c(x = "x", y = "estimate"))[!is_sound(table$status), ]
  if (nrow(flagged)) {
    layers <- c(layers, coloured_geom("point", flagged, COLOURS[1L], shape = 4L))
  }
  heights <- vertical_range(if (intervals) curve else curve["estimate"], rows)
  new_picture(layers, curve, predictors, response) + ggplot2::coord_cartesian(ylim = heights)
}

# The rows, and among many a white edge for the `line` that will lie on them.
scatter_layers <- function(rows, curve, line) {
  each <- rep(seq_len(nrow(rows$y)), ncol(rows$y))
  scatter <- list(x = rows$x[each], y = c(rows$y))
  responses <- attr(curve, "keys")[["response"]]
  of_responses <- if (length(responses)) list(rep(responses, each = nrow(rows$y)))
  labels <- if (is_grouped(curve)) lapply(rows$labels, `[`, each) else of_responses
  scatter$group <- group_factor(labels)
  look <- point_look(length(each), !is.null(scatter[["group"]]))
  c(
    coloured_geom("point", frame_of(scatter), POINT_COLOUR,
      size = 2 * look$size, alpha = look$opacity, shape = 16L
    ),
    if (look$crowded) geom("line", line[names(line) != "curve"], colour = "white", linewidth = 1.6)
  )
}

surface_picture <- function(table, curve, predictors, response) {
  check_map(curve, predictors)
  map <- data.frame(x = table$x[, 1L], y = table$x[, 2L], fill = table$estimate)
  map$z <- map$fill <- replace(map$fill, !is_mapped(table$status), NA)
  parts <- c(labels_in(table, curve), .subset(table, names(attr(curve, "keys"))))
  map$panel <- group_factor(parts)
  ggplot2::ggplot() +
    geom("tile", map, aesthetics = c("x", "y", "fill")) +
    geom("contour", map, colour = INK, linewidth = 0.3, aesthetics = c("x", "y", "z")) +
    ggplot2::scale_fill_gradientn(colours = map_colours(), na.value = NA) +
    ggplot2::labs(x = predictors[1L], y = predictors[2L], fill = response) +
    if (length(parts)) ggplot2::facet_wrap("panel", scales = "free")
}

autoplot_density <- function(object, ..., intervals = TRUE) {
  refuse_style(...)
  curve_picture(as_density_curve(object), attr(object, "labels"), "density", NULL, intervals)
}

autoplot_contrast <- function(object, ..., intervals = TRUE) {
  refuse_style(...)
  is_ratio <- object$facts$measure != "difference"
  curve <- as_contrast_curve(object)
  layers <- curve_layers(main_table(curve), curve, check_flag(intervals, "intervals"))
  new_picture(layers, curve, attr(object, "labels")[1L], contrast_label(object)) +
    ggplot2::geom_hline(yintercept = as.double(is_ratio), colour = POINT_COLOUR) +
    if (is_ratio) ggplot2::scale_y_log10()
}

autoplot_shape <- function(object, ..., intervals = TRUE) {
  refuse_style(...)
  curve <- as_shape_curve(object)
  labels <- attr(object, "labels")
  columns <- c(x = "peak", xmin = "peak_lower", xmax = "peak_upper")
  peaks <- layer_table(main_table(object), object, columns)
  peaks$y <- curve_tops(object)
  curve_picture(curve, labels[1L], labels[2L], NULL, intervals) +
    coloured_geom("pointrange", peaks, COLOURS[2L], aesthetics = c("x", "y", "xmin", "xmax"))
}

autoplot_bandwidth <- function(object, ...) {
  refuse_style(...)
  table <- selection_table(object)
  axes <- names(table)[length(attr(object, "by")) + 1:2]
  line <- layer_table(table, object, c(x = axes[1L], y = axes[2L]))
  scored <- nrow(object$criterion) > 0L
  numbers <- c(if (scored) "x", "y")
  line[numbers] <- lapply(line[numbers], as.double)
  picture <- new_picture(list(coloured_geom("line", line, COLOURS[1L])), object, axes[1L], axes[2L])
  chosen <- ggplot2::geom_vline(xintercept = as.double(object$value), linetype = 2L, na.rm = TRUE)
  if (scored) picture + chosen + ggplot2::scale_x_log10() else picture
}

# For each picture of binned means and two fits: its tables' prefix, their columns, and its label.
RD_PICTURES <- list(
  outcome = list(tables = "", bins = "y", curves = "estimate", limits = c("lower", "upper")),
  stages = list(
    tables = "", bins = "treatment", curves = "treatment", label = "treatment",
    limits = c("treatment_lower", "treatment_upper")
  ),
  density = list(
    tables = "density_", bins = "estimate", curves = "estimate", limits = c("lower", "upper"),
    label = "density"
  )
)

autoplot_rd <- function(object, ..., table = NULL) {
  refuse_style(...)
  object <- drawable_rd(object, table)
  labels <- attr(object, "labels")
  if (isTRUE(table %in% names(VARIED))) {
    return(effects_picture(object, table))
  }
  shown <- RD_PICTURES[[c(table, "outcome")[1L]]]
  bins <- object[[paste0(shown$tables, "bins")]]
  bins <- if (is.null(bins[["plotted"]])) bins else bins[bins$plotted == 1L, ]
  curves <- object[[paste0(shown$tables, "curves")]]
  limits <- if (!all(is.na(curves[shown$limits]))) list(shown$limits)
  layers <- c(
    coloured_geom("point", layer_table(bins, object, c(x = "x", y = shown$bins)), INK),
    curve_layers(curves, object, TRUE, shown$curves, limits, curves$side)
  )
  new_picture(layers, object, labels[1L], c(shown[["label"]], labels[2L])[1L]) +
    ggplot2::geom_vline(xintercept = object$facts$cutoff, linetype = 2L)
}

effects_picture <- function(result, table) {
  columns <- c(x = VARIED[[table]][1L], y = "estimate", ymin = "lower", ymax = "upper")
  effects <- layer_table(result[[table]], result, columns)
  if (inherits(effects$x, "difftime")) effects$x <- as.double(effects$x)
  if (is_grouped(result)) {
    ranks <- as.integer(effects$group)
    effects$x <- effects$x + side_by_side(effects$x, ranks, max(ranks))
  }
  bars <- coloured_geom("pointrange", effects, COLOURS[1L], aesthetics = names(columns))
  labels <- effect_labels(result, table)
  new_picture(list(bars), result, labels[1L], labels[2L]) +
    ggplot2::geom_hline(yintercept = 0, colour = POINT_COLOUR)
}

autoplot_decomposition <- function(object, ...) {
  refuse_style(...)
  rows <- main_table(object)
  labels <- attr(object, "labels")
  parts <- c(rows[c("y", "trend")], seasons_in(rows), rows["remainder"])
  names(parts)[1L] <- labels[2L]
  parts_picture(rows, parts, object, labels[1L])
}

autoplot_stl <- function(object, ...) {
  refuse_style(...)
  rows <- stl_table(object)
  parts <- c(list(data = rowSums(rows[STL_PARTS])), rows[c("trend", "seasonal", "remainder")])
  parts_picture(rows, parts, NULL, "time")
}

# A panel for each of the `parts`, which are columns beside the `rows`. The second is the trend.
parts_picture <- function(rows, parts, result, label) {
  panels <- factor(make.unique(names(parts)), make.unique(names(parts)))
  layers <- Map(function(values, panel, is_trend) {
    rows[c("shown", ".panel")] <- list(values, panel)
    limits <- list(c("trend_lower", "trend_upper"))
    curve_layers(rows, result, is_trend, "shown", limits, width = 0.4)
  }, unname(parts), as.list(panels), seq_along(parts) == 2L)
  new_picture(unlist(layers), result, label, NULL) +
    ggplot2::facet_wrap("panel", ncol = 1L, scales = "free_y", strip.position = "right")
}

autoplot_other <- function(object, ...) {
  fail("option", "a result of theory or simulation has no picture; draw its tables, from tidy()")
}
