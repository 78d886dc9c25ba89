# Compares nearfit's integrated squared error with the peers' on the same samples:
#   bench_study 2 100,500,2000 dump held-out | Rscript bench/study/peers.R
targets <- seq(0, 1, length.out = 201)

plugin_fit <- function(x, y) {
  fit <- KernSmooth::locpoly(x, y, bandwidth = KernSmooth::dpill(x, y), range.x = c(0, 1))
  fit$y[c(TRUE, FALSE)]
}

spline_fit <- function(x, y) {
  model <- mgcv::gam(y ~ s(x, k = 30), method = "REML")
  as.vector(stats::predict(model, data.frame(x = targets)))
}

read_errors <- function(input) {
  take <- function(count) readBin(input, "double", count)
  records <- list()
  while (length(head <- take(5)) == 5) {
    truth <- take(length(targets))
    x <- take(head[2])
    y <- take(head[2])
    error_of <- function(fit) tryCatch(mean((fit(x, y) - truth)^2), error = function(e) NA)
    records[[length(records) + 1]] <- c(head, error_of(plugin_fit), error_of(spline_fit))
  }
  errors <- as.data.frame(do.call(rbind, records))
  stats::setNames(errors, c("curve", "rows", "setting", "default", "degree_auto", "dpill", "gam"))
}

input <- file("stdin", "rb")
errors <- read_errors(input)
close(input)
ran <- is.finite(errors$dpill)
cat(sprintf("dpill and locpoly ran on %d of %d samples.\n", sum(ran), length(ran)))
cat("Mean error of a scenario over theirs; geometric mean over scenarios:\n")
means <- stats::aggregate(. ~ curve + rows + setting, errors[ran, ], mean)
log_ratios <- log(means[c("default", "degree_auto", "gam")] / means$dpill)
geometric_mean <- function(logarithms) round(exp(mean(logarithms)), 2)
for (by in list(means["curve"], means["rows"], list(all = rep("", nrow(means))))) {
  print(stats::aggregate(log_ratios, by, geometric_mean), row.names = FALSE)
}
