# Measures one side in R as sides.py does in Python, and writes seconds, peak bytes and values.

peak_bytes <- function() {
  line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  1024 * as.numeric(gsub("[^0-9]", "", line))
}

now <- function() as.numeric(Sys.time())

measure_side <- function(run, values, path, batch, budget, least_batches, slow) {
  run <- compiler::cmpfun(run)
  gc()
  peak_bytes()
  cat("5", file = "/proc/self/clear_refs")
  before <- peak_bytes()
  start <- now()
  result <- run()
  first <- now() - start
  peak <- peak_bytes() - before
  kept <- as.double(values(result))
  rm(result)

  best <- first
  batches <- 0
  deadline <- now() + budget
  while (first < slow && (batches < least_batches || now() < deadline)) {
    repeats <- ceiling(batch / best)
    start <- now()
    for (i in seq_len(repeats)) run()
    best <- min(best, (now() - start) / repeats)
    batches <- batches + 1
  }
  writeBin(c(best, peak, kept), path)
}
