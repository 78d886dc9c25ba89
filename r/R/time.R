# Dates, times and durations. The library sees them in R's own units: days for a Date, seconds for
# a POSIXct. Only for a derivative are they rescaled, so that it comes out per `per`.

# The options, result columns and facts that are in the units of x.
POSITIONS <- c("x", "at", "cutoff")
LENGTHS <- c("bandwidth", "bias_bandwidth")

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

# NULL unless there is one predictor and it is a time.
time_axis <- function(arguments) {
  x <- only_column(arguments[["x"]])
  per <- arguments[["per"]]
  derivative <- isTRUE(arguments[["deriv"]] > 0)
  if (!is.null(per) && !(is_time(x) && derivative)) {
    fail("option", "per applies only to a derivative along dates or times")
  }
  if (!is_time(x)) {
    return(NULL)
  }
  x <- if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
  scale <- if (derivative) size_of_per(per, time_units(x)) else 1
  numbers <- if (scale != 1) as.double(x)
  list(
    like = x[0L], units = time_units(x), scale = scale,
    origin = c(numbers[which.max(is.finite(numbers))], 0)[1L],
    lengths = c(LENGTHS, if (is.null(arguments[["span"]])) "value")
  )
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

restore_units <- function(answer, axis) {
  restore <- function(items) {
    for (name in intersect(names(items), POSITIONS)) {
      items[[name]] <- from_position(items[[name]], axis)
    }
    for (name in intersect(names(items), axis$lengths)) {
      items[[name]] <- .difftime(items[[name]] * axis$scale, axis$units)
    }
    items
  }
  lapply(answer, restore)
}
