# Dates, times and durations. The library sees them in R's own units: days for a Date, seconds for
# a POSIXct. Only for a derivative are they rescaled, so that it comes out per `per`.

TIME_CLASSES <- c("Date", "POSIXt", "difftime")

is_time <- function(value) {
  inherits(value, TIME_CLASSES)
}

time_class <- function(value) {
  c(TIME_CLASSES[inherits(value, TIME_CLASSES, which = TRUE) > 0L], "numeric")[1L]
}

time_units <- function(value) {
  switch(time_class(value), Date = "days", POSIXt = "secs", difftime = units(value))
}

# NULL unless there is one predictor and it is a time. `derivative` says whether results hold one.
time_axis <- function(arguments, derivative) {
  x <- only_column(arguments[["x"]])
  per <- arguments[["per"]]
  if (!is.null(per) && !(is_time(x) && derivative)) {
    fail("option", "per applies only to a derivative along dates or times")
  }
  if (!is_time(x)) {
    return(NULL)
  }
  x <- if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
  scale <- if (derivative) size_of_per(per, time_units(x)) else 1
  origin <- if (scale != 1) first_finite(x) else 0
  list(like = x[0L], units = time_units(x), scale = scale, origin = origin)
}

# Nearly always the first of all, so that a prediction need not pass over the rows.
first_finite <- function(x) {
  first <- as.double(x[1L])
  if (is.finite(first)) first else c(as.double(x[is.finite(x)]), 0)[1L]
}

size_of_per <- function(per, units) {
  per <- if (is.null(per)) as.difftime(1, units = "days") else per
  size <- if (inherits(per, "difftime")) as.double(per, units = units)
  if (!isTRUE(size > 0 & size < Inf)) {
    fail("option", "per must be one positive difftime, such as as.difftime(1, units = \"weeks\")")
  }
  size
}

in_units_of <- function(value, like, name) {
  if (time_class(value) != time_class(like) && !all(is.na(value))) {
    fail(
      "option", name, " must be of class ", class(like)[1L], ", as in the data, not ",
      class(value)[1L]
    )
  }
  if (inherits(value, "difftime")) {
    units(value) <- units(like)
  }
  as_numbers(value, name, "option", times = TRUE)
}

to_position <- function(value, axis, name) {
  numbers <- in_units_of(only_column(value), axis$like, name)
  if (axis$scale == 1) numbers else (numbers - axis$origin) / axis$scale
}

# A bare number is in the units that R would add to x.
to_length <- function(value, axis, name) {
  if (inherits(value, "difftime")) {
    value <- as.double(value, units = axis$units)
  }
  as_numbers(value, name, "option") / axis$scale
}

from_position <- function(numbers, axis) {
  if (axis$scale != 1) {
    # Rounding would otherwise turn some midnights into 23:59:59.
    numbers <- signif(axis$origin + numbers * axis$scale, 15L)
  }
  attributes(numbers) <- attributes(unname(axis$like))
  oldClass(numbers) <- setdiff(oldClass(numbers), c("IDate", "AsIs"))
  numbers
}

# Of a table or the facts, by the unit that the library gives each item.
restore_units <- function(items, axis) {
  units <- attr(items, "units")
  attr(items, "units") <- NULL
  for (i in which(units == "x")) {
    items[[i]] <- from_position(items[[i]], axis)
  }
  for (i in which(units == "x_distance")) {
    items[[i]] <- .difftime(items[[i]] * axis$scale, axis$units)
  }
  items
}

# The library would quote the range of x as numbers.
in_own_times <- function(failure, arguments) {
  if (failure$cause == "range") {
    ends <- format(range(only_column(arguments[["x"]]), na.rm = TRUE))
    failure$before <- sprintf(
      "the cutoff %s needs rows on each side: x runs from %s to %s",
      format(arguments[["cutoff"]]), ends[1L], ends[2L]
    )
  }
  failure
}
