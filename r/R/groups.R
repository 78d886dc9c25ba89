# The labels of `by`, as the codes that the library takes and back.

# The code of each row, with the attribute "labels": a list of columns that have the label of group
# i at i. A row with a missing label has no code.
as_groups <- function(by) {
  if (is.null(by) || inherits(by, "nearfit_groups")) {
    return(by)
  }
  columns <- label_columns(by, "group")
  if (length(unique(lengths(columns))) > 1L) {
    fail("data", "the columns of by differ in length")
  }
  if (length(columns) == 1L && is.factor(columns[[1L]])) {
    codes <- unclass(columns[[1L]])
    labels <- lapply(columns, function(f) `attributes<-`(seq_along(levels(f)), attributes(f[0L])))
  } else {
    keys <- if (length(columns) == 1L) label_keys(columns[[1L]]) else Reduce(paired, columns)
    first <- which(!duplicated(keys))
    first <- first[!is.na(keys[first])]
    codes <- match(keys, keys[first])
    labels <- lapply(columns, `[`, first)
  }
  `attributes<-`(as.double(codes), list(labels = labels, class = "nearfit_groups"))
}

# A number for each pair of labels.
paired <- function(first, second) {
  numbered <- function(labels) {
    if (is.factor(labels)) {
      return(as.integer(labels))
    }
    keys <- label_keys(labels)
    values <- unique(keys)
    match(keys, values[!is.na(values)])
  }
  second <- numbered(second)
  numbered(first) * max(0, second, na.rm = TRUE) + second
}

# A named list of vectors. A lone vector gets this `name`.
label_columns <- function(by, name) {
  several <- is.list(by) && !is_time(by)
  columns <- if (several) as.list(by) else stats::setNames(list(by), name)
  if (!length(columns)) {
    fail("data", "by has no columns")
  }
  given <- names_or_blanks(columns)
  names(columns) <- make.unique(ifelse(nzchar(given), given, paste0("group", seq_along(given))))
  lapply(columns, function(labels) {
    labels <- if (inherits(labels, "POSIXlt")) as.POSIXct(labels) else labels
    if (is.null(labels) || !is.atomic(labels) || NCOL(labels) != 1L) {
      fail("data", "by must be a vector of labels, or a list or data frame of such vectors")
    }
    if (is_encoded(labels)) load_decoder(labels)
    labels <- if (inherits(labels, "integer64")) labels else decoded(labels)
    if (is.null(dim(labels)) && is.null(names(labels))) labels else unname(`dim<-`(labels, NULL))
  })
}

# Plain values that are equal where the labels are, and comparable with the keys of `like`.
label_keys <- function(labels, like = labels, name = "by") {
  if (inherits(like, "integer64")) {
    return(as.character(bit64::as.integer64(labels)))
  }
  if (is_time(like) || is_time(labels)) {
    return(in_units_of(labels, like, name))
  }
  if (is.factor(labels)) as.character(labels) else as.vector(unclass(decoded(labels)))
}

# As match(), for the rows of two lists of columns. A missing label matches none.
match_labels <- function(columns, known) {
  wanted <- held <- 1
  for (j in seq_along(known)) {
    keys <- label_keys(known[[j]])
    values <- unique(keys[!is.na(unclass(if (is.factor(known[[j]])) known[[j]] else keys))])
    new_keys <- label_keys(columns[[j]], known[[j]], names(known)[j])
    pairs <- (held - 1) * length(values) + match(keys, values)
    wanted <- match((wanted - 1) * length(values) + match(new_keys, values), pairs, NA, NA)
    held <- if (j < length(known)) match(pairs, pairs, NA, NA)
  }
  wanted
}

group_names <- function(labels) {
  do.call(paste, c(unname(lapply(labels, as.character)), sep = ", "))
}

group_namer <- function(groups) {
  function(code) enc2utf8(group_names(lapply(attr(groups, "labels"), `[`, code)))
}

# The labels take the place of each table's first column. They give way to a result's own names, and
# to those that it would have with other options.
restore_labels <- function(answer, groups) {
  labels <- attr(groups, "labels")
  reserved <- c(names(answer), "rows", names(labels)[units_of(names(labels)) == "estimate"])
  for (i in which(vapply(answer, is.data.frame, NA))) {
    table <- unclass(answer[[i]])
    # Groups that are compared share their coefficients.
    if (names(table)[1L] != "group") next
    columns <- lapply(labels, `[`, as.integer(table[[1L]]))
    answer[[i]] <- frame_of(c(named_apart(columns, c(names(table)[-1L], reserved)), table[-1L]))
  }
  `attr<-`(answer, "by", names(labels))
}

named_apart <- function(columns, taken) {
  `names<-`(columns, utils::tail(make.unique(c(taken, names(columns))), length(columns)))
}

# The attribute "by" of a result names its labels, which are the first columns of each table.
is_grouped <- function(result) {
  !is.null(attr(result, "by"))
}

labels_in <- function(table, result = table) {
  if (!is_grouped(result)) {
    return(list())
  }
  `names<-`(.subset(table, seq_along(attr(result, "by"))), attr(result, "by"))
}

# The row of the table "groups" for each row of a table.
groups_in <- function(table, result = table) {
  match_labels(labels_in(table, result), labels_in(result[["groups"]], result))
}

# A value for each row of the table, named by its group.
by_group <- function(values, table, result) {
  if (is_grouped(result)) `names<-`(values, group_names(labels_in(table, result))) else values
}

# The result's facts, or with groups a column of each.
facts_of <- function(result) {
  if (!is_grouped(result)) {
    return(result[["facts"]])
  }
  unclass(result[["groups"]])[-seq_along(attr(result, "by"))]
}

# A column that tells the rows of each group apart, after the labels.
with_key <- function(table, key, result) {
  frame_of(append(unclass(table), lapply(key, rep_len, nrow(table)), length(attr(result, "by"))))
}
