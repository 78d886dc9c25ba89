# Drawing groups, each in its own colour.

# A longer legend would hide the picture, and its colours could not be told apart.
MOST_IN_LEGEND <- 12L

# For each row of the table "groups". Colours go by the order of the labels, as in the legend.
group_colours <- function(result, col = NULL) {
  ranks <- order(legend_order(result))
  if (is.null(col)) {
    few <- length(ranks) <= length(COLOURS)
    col <- if (few) COLOURS else grDevices::hcl.colors(length(ranks), "Dark 3")
  }
  rep_len(col, length(ranks))[ranks]
}

legend_order <- function(result) {
  do.call(order, unname(labels_in(result[["groups"]], result)))
}

# The colour of each of these labels, faded for a scatter.
point_colours <- function(labels, result, col, opacity) {
  known <- labels_in(result[["groups"]], result)
  grDevices::adjustcolor(group_colours(result, col), opacity)[match_labels(labels, known)]
}

# The places of each group's rows in the table.
rows_by_group <- function(table, result) {
  split(seq_along(table[[1L]]), factor(groups_in(table, result), seq_len(nrow(result$groups))))
}

# The same, or all the rows as one group.
group_members <- function(table, result) {
  if (is_grouped(result)) rows_by_group(table, result) else list(seq_len(nrow(table)))
}

# Several `curves` of a group differ by the type of their lines.
group_legend <- function(result, style, curves = NULL) {
  shown <- legend_order(result)
  if (length(shown) > MOST_IN_LEGEND) {
    return(invisible())
  }
  types <- curve_types(length(curves), style[["lty"]])
  key <- list(
    "topleft",
    legend = c(group_names(labels_in(result[["groups"]], result))[shown], curves),
    col = c(group_colours(result, style[["col"]])[shown], rep(POINT_COLOUR, length(curves))),
    lty = c(rep(types[1L], length(shown)), if (length(curves)) types), lwd = 2,
    title = paste(attr(result, "by"), collapse = ", "), bty = "n", inset = 0.01
  )
  draw(graphics::legend, key, style, "lwd")
}

curve_types <- function(count, lty) {
  rep_len(if (is.null(lty)) 1:6 else lty, max(count, 1L))
}

group_lines <- function(curve, col, intervals, ..., lty = NULL) {
  colours <- group_colours(curve, col)
  types <- curve_types(NCOL(curve$estimate), lty)
  members <- rows_by_group(curve, curve)
  for (i in which(lengths(members) > 0L)) {
    for (j in seq_along(types)) {
      curve_line(curve, members[[i]], j, colours[i], intervals, lty = types[j], ...)
    }
  }
}

# Calls `with` on each group's part of the table, with its colour. Without groups, on all of it.
for_each_group <- function(table, result, col, with) {
  if (!is_grouped(result)) {
    return(with(table, if (is.null(col)) COLOURS[1L] else col))
  }
  parts <- lapply(rows_by_group(table, result), function(rows) table[rows, , drop = FALSE])
  Map(with, parts, group_colours(result, col))
}
