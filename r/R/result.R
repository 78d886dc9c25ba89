# A result is a list of tables, `facts` and `notices`. A main table comes first, column by column.

new_result <- function(answer, class) {
  result <- c(unclass(answer[[1L]]), answer[-1L])
  oldClass(result) <- class
  if (!is.null(answer[["groups"]])) {
    attr(result, "by") <- attr(answer, "by")
    attr(result, "linked") <- attr(answer, "linked")
  }
  result
}

main_table <- function(result) {
  items <- unclass(result)
  frame_of(items[seq_len(match(TRUE, vapply(items, is.list, NA)) - 1L)])
}

# Unlike data.frame(), it leaves a matrix as one column.
frame_of <- function(columns) {
  rows <- if (length(columns)) NROW(columns[[1L]]) else 0L
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}

# data.table changes a vector in place, whoever else holds it. So a model shares none with the
# user's data, nor with the tables that it hands out. What the model behind a `handle` has copied
# already is not copied again.
own_copy <- function(value, handle = NULL) {
  .Call(C_copy, value, handle)
}

as.data.frame.nearfit_result <- function(x, row.names = NULL, optional = FALSE, ...) {
  refuse_others(dot_names(...), "as.data.frame", "stringsAsFactors")
  table <- main_table(x)
  table <- if (length(table)) table else Find(is.data.frame, unclass(x))
  exported_table(table, row.names, list(...)[["stringsAsFactors"]])
}

exported_table <- function(table, row.names, as_factors) {
  if (!is.null(as_factors) && check_flag(as_factors, "stringsAsFactors")) {
    text <- vapply(table, is.character, NA)
    table[text] <- lapply(table[text], factor)
  }
  if (!is.null(row.names)) {
    if (length(row.names) != nrow(table)) {
      fail("option", "row.names must have a name for each of the ", nrow(table), " rows")
    }
    row.names(table) <- row.names
  }
  own_copy(table)
}

TABLES_FOR_PLOTS <- c("bins", "curve", "curves", "density_bins", "density_curves")

print.nearfit_result <- function(x, digits = NULL, rows = 10L, ...) {
  refuse_others(dot_names(...), "print", PRINT_ARGUMENTS)
  digits <- digits_to_print(digits)
  if (!is.numeric(rows) || !isTRUE(rows >= 0)) {
    fail("option", "rows must be a number from 0 up")
  }
  print_facts(x$facts, digits)
  tables <- c(list(main_table(x)), Filter(is.data.frame, unclass(x)))
  tables[TABLES_FOR_PLOTS] <- NULL
  if (is_grouped(x)) {
    tables$groups <- group_differences(x)
  }
  for (i in which(vapply(tables, nrow, 0L) > 0L)) {
    cat("\n", if (i > 1L) c("$", names(tables)[i], attr(tables[[i]], "title"), "\n"), sep = "")
    print_table(tables[[i]], digits, rows)
  }
  print_notices(x$notices)
  invisible(x)
}

# The table "groups", less what is printed with the facts or the notices.
group_differences <- function(result, facts = facts_of(result)) {
  shown <- names(facts) != "notice" & !names(facts) %in% names(result$facts)
  labels <- labels_in(result[["groups"]], result)
  frame_of(c(labels, facts[shown | names(facts) == "rows"]))
}

digits_to_print <- function(digits) {
  if (is.null(digits)) max(3L, getOption("digits") - 3L) else digits
}

print_table <- function(table, digits, rows) {
  print(table[seq_len(min(rows, nrow(table))), , drop = FALSE], digits = digits, row.names = FALSE)
  if (nrow(table) > rows) {
    cat("... and", format(nrow(table) - rows, big.mark = ","), "more rows\n")
  }
}

QUIET_WHEN_ZERO <- c("dropped", "deriv", "at_bound", "flagged")

print_facts <- function(facts, digits) {
  facts <- facts[!(names(facts) %in% QUIET_WHEN_ZERO & vapply(facts, identical, NA, 0))]
  values <- vapply(facts, format, "", digits = digits, scientific = 6L)
  items <- paste0(names(facts), ": ", values, c(rep(",", length(facts) - 1L), ""))
  cat(items, fill = getOption("width") - 1L)
}

print_notices <- function(notices) {
  if (length(notices)) {
    writeLines(c("", strwrap(paste0("Note: ", notices, "."), exdent = 2L)))
  }
}

nobs.nearfit_result <- function(object, ...) {
  refuse_others(dot_names(...), "nobs", "use.fallback")
  rows <- c(object$facts[["rows"]], if (inherits(object, "nearfit_shape")) max(object[["rows"]]))
  if (is.null(rows)) fail("option", "this result has no rows of data") else as.integer(rows[1L])
}
