# Compares nearfit's integrated squared error and median width with the peers' on the same samples:
#   bench_study 6 100,500 dump held-out | Rscript bench/study/peers.R
targets <- seq(0, 1, length.out = 201)

plugin_error <- function(x, y, truth) {
  fit <- KernSmooth::locpoly(x, y, bandwidth = KernSmooth::dpill(x, y), range.x = c(0, 1))
  mean((fit$y[c(TRUE, FALSE)] - truth)^2)
}

spline_scores <- function(x, y, truth) {
  model <- mgcv::gam(y ~ s(x, k = 30), method = "REML")
  fit <- stats::predict(model, data.frame(x = targets), se.fit = TRUE)
  reach <- stats::qnorm(0.975) * fit$se.fit
  c(mean((fit$fit - truth)^2), 2 * stats::median(reach), mean(abs(fit$fit - truth) <= reach))
}

read_scores <- function(input) {
  take <- function(count) readBin(input, "double", count)
  records <- list()
  while (length(head <- take(5)) == 5) {
    truth <- take(length(targets))
    x <- take(head[2])
    y <- take(head[2])
    plugin <- tryCatch(plugin_error(x, y, truth), error = function(e) NA)
    records[[length(records) + 1]] <- c(head, plugin, spline_scores(x, y, truth))
  }
  ours <- c("curve", "rows", "setting", "error", "width")
  theirs <- c("dpill_error", "gam_error", "gam_width", "gam_coverage")
  stats::setNames(as.data.frame(do.call(rbind, records)), c(ours, theirs))
}

geometric_mean <- function(ratios) exp(mean(log(ratios), na.rm = TRUE))

summarise <- function(means) {
  with(means, c(
    "error/gam" = geometric_mean(error / gam_error),
    "width/gam" = stats::median(width / gam_width),
    "gam covers" = mean(gam_coverage),
    "error/dpill" = geometric_mean(error / dpill_error)
  ))
}

input <- file("stdin", "rb")
scores <- read_scores(input)
close(input)
scores$dpill_error[!is.finite(scores$dpill_error)] <- NA
cat(sprintf("dpill failed on %d of %d samples.\n", sum(is.na(scores$dpill_error)), nrow(scores)))
cat("Over scenarios: the geometric mean of the errors' ratios, and the median of the widths'.\n")
means <- stats::aggregate(scores[-(1:3)], scores[1:3], mean, na.rm = TRUE)
for (by in list(means$curve, means$rows, "all")) {
  print(round(t(sapply(split(means, by), summarise)), 3))
}
