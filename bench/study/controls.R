# The rejection rates of mgcv's tests on the samples that bench/study/controls.py writes:
#   python -m bench.study.controls 200 FILE; Rscript bench/study/controls.R FILE
samples <- utils::read.csv(commandArgs(TRUE)[1])

p_value <- function(sample) {
  test <- sample$test[1]
  sample$second <- as.numeric(sample$by)
  smooth <- switch(test,
    flat = "s(x)",
    linear = "x + s(x, m = c(2, 0))",
    equal = "s(x) + s(x, by = second)"
  )
  formula <- stats::reformulate(c("z1", "z2", smooth), "y")
  model <- mgcv::gam(formula, sample$family[1], sample, method = "REML")
  utils::tail(summary(model)$s.table[, "p-value"], 1)
}

each <- split(samples, samples[c("design", "test", "size", "sample")], drop = TRUE)
rates <- do.call(rbind, lapply(each, function(sample) {
  cbind(sample[1, c("design", "test", "size")], rejects = 100 * (p_value(sample) < 0.05))
}))
print(stats::aggregate(rejects ~ size + test + design, rates, mean))
