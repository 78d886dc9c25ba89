# mgcv's thin-plate smooth for bench/study/surfaces.py. Reads samples from one file of doubles, and
# writes each one's estimates and standard errors to another.
arguments <- commandArgs(trailingOnly = TRUE)
input <- file(arguments[1L], "rb")
output <- file(arguments[2L], "wb")
read_table <- function(rows, names) {
  values <- matrix(readBin(input, "double", rows * length(names)), rows)
  stats::setNames(as.data.frame(values), names)
}
while (length(sizes <- readBin(input, "double", 3L))) {
  predictors <- letters[seq_len(sizes[3L])]
  rows <- read_table(sizes[1L], c(predictors, "y"))
  targets <- read_table(sizes[2L], predictors)
  formula <- stats::as.formula(sprintf("y ~ s(%s)", toString(predictors)))
  fit <- stats::predict(mgcv::gam(formula, data = rows, method = "REML"), targets, se.fit = TRUE)
  writeBin(as.double(c(fit$fit, fit$se.fit)), output)
}
close(input)
close(output)
