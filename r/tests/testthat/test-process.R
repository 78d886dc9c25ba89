resident_megabytes <- function(collect = TRUE) {
  if (collect) gc()
  line <- grep("^VmRSS", readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("[^0-9]", "", line)) / 1024
}

test_that("a saved model predicts in another session", {
  model <- nearfit(dist ~ speed, cars, span = 0.8)
  file <- tempfile(fileext = ".rds")
  saveRDS(model, file)
  code <- sprintf("cat(sprintf('%%a', predict(readRDS(%s), 12.5)))", deparse(file))
  expect_identical(in_new_session(c("library(nearfit)", code)), sprintf("%a", predict(model, 12.5)))
})

test_that("forked workers fit after the parent has used threads", {
  skip_on_os("windows")
  d <- wave(2e5L)
  fit <- function(span) nearfit_xy(d$x, d$y, span = span, at = "data", intervals = "none")$estimate
  expected <- lapply(c(0.1, 0.2), fit)
  expect_identical(parallel::mclapply(c(0.1, 0.2), fit, mc.cores = 2L), expected)
})

test_that("the option sets the threads, which do not change a result", {
  d <- wave(1e5L)
  fit <- function(...) nearfit_xy(d$x, d$y, span = 0.1, at = "data", intervals = "none", ...)
  expected <- fit()
  expect_same(fit(threads = 1), expected)
  before <- options(nearfit.threads = 0)
  on.exit(options(before))
  expect_error(fit(), "nearfit.threads must be")
})

test_that("an interrupt stops a long fit, and is R's own condition", {
  skip_on_os("windows")
  skip_on_cran()
  stop_soon <- function() {
    system2("sh", c("-c", shQuote(paste("sleep 0.2; kill -INT", Sys.getpid()))), wait = FALSE)
    nearfit_simulate(replications = 1e5, rows = 1e5)
  }
  expect_identical(tryCatch(stop_soon(), interrupt = function(signal) "stopped"), "stopped")
})

test_that("fits that are cut short or fail keep no memory", {
  skip_on_cran()
  skip_if_not(file.exists("/proc/self/status"))
  d <- wave(1e6L)
  cut_short <- function() {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.1, transient = TRUE)
    nearfit_xy(d$x, d$y, at = "data", span = 0.1, robust = 100)
  }
  round <- function() {
    expect_error(cut_short(), "time limit")
    expect_error(nearfit_xy(d$x, d$y, at = "data", neighbors = 2e6), "only 1000000 rows")
    resident_megabytes()
  }
  # A lost call would hold at least its sorted columns: 20 MB each time.
  sizes <- replicate(8L, round())
  expect_lt(min(sizes[7:8]) - max(sizes[1:2]), 50)
})

test_that("results survive a collection at every allocation", {
  skip_on_cran()
  code <- quote({
    x <- 1:12
    arguments <- list(
      x = x, y = cbind(x %% 3L, x), grid = 3L, span = 1, intervals = c("confidence", "band")
    )
    calls <- function() {
      handle <- .Call(C_new_handle)
      context <- list(handle = handle, with_units = TRUE, name_group = as.character)
      list(
        .Call(C_compute, "model", c(arguments, list(by = x %/% 12L)), 1L, context),
        .Call(C_compute, "predict", list(at = 2, at_by = 0), 1L, context),
        .Call(C_copy, list(arguments, x), handle),
        .Call(C_compute, "fit", arguments, 1L, NULL),
        .Call(C_compute, "fit", list(x = x, y = 1), 1L, NULL)
      )
    }
    expected <- calls()
    gctorture(TRUE)
    tortured <- calls()
    gctorture(FALSE)
    cat(identical(tortured, expected))
  })
  # A collection takes longer for each package that other tests have loaded.
  script <- deparse(bquote(local(.(code), new.env(parent = asNamespace("nearfit")))))
  expect_identical(in_new_session(script), "TRUE")
})

test_that("models that are no longer used are freed, though R allocates little", {
  skip_on_cran()
  skip_if_not(file.exists("/proc/self/status"))
  d <- wave(1e6L)
  before <- resident_megabytes()
  for (i in 1:50) model <- nearfit(y ~ x, d, span = 0.5, grid = 2)
  # All of them would hold at least their given and their sorted columns: 1,600 MB.
  expect_lt(resident_megabytes(collect = FALSE) - before, 900)
})
