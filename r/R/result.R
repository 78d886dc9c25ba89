# A result is a list of tables, `facts` and `notices`. A main table comes first, column by column.

new_result <- function(answer, class) {
  result <- c(answer[[1L]], answer[-1L])
  class(result) <- class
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

as.data.frame.nearfit_result <- function(x, ...) {
  table <- main_table(x)
  if (length(table)) table else Find(is.data.frame, unclass(x))
}

print.nearfit_result <- function(x, digits = max(3L, getOption("digits") - 3L), rows = 10L, ...) {
  print_facts(x$facts, digits)
  tables <- c(list(main_table(x)), Filter(is.data.frame, unclass(x)))
  for (i in which(vapply(tables, nrow, 0L) > 0L)) {
    cat("\n", if (i > 1L) c("$", names(tables)[i], "\n"), sep = "")
    print_table(tables[[i]], digits, rows)
  }
  print_notices(x$notices)
  invisible(x)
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
