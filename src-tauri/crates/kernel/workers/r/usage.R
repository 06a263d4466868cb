# Measures the processor time and the peak memory of a cell.

has_proc <- file.exists("/proc/self/status")
usage <- new.env(parent = emptyenv())
usage$can_reset <- has_proc
# Whether the recorded peak may be higher than the memory that is held now, and so needs a reset.
usage$is_stale <- TRUE
# The last peak that was read, and the processor time at which it was read.
usage$peak <- NULL
usage$read_at <- -Inf
# The last peak is reused for this much processor time. Little memory can be touched in so short a time, and reading the
# peak takes longer than a trivial cell.
reread_after_seconds <- 0.005

cpu_seconds <- function() sum(.subset(proc.time(), -3L), na.rm = TRUE)

start_usage <- function() {
  if (usage$is_stale && usage$can_reset) {
    usage$can_reset <- try_or(is.null(writeBin(charToRaw("5"), "/proc/self/clear_refs")), FALSE)
  }
  cpu_seconds()
}

# Returns the value, or `fallback` if evaluating it fails. Reading /proc can fail, for example, because a cell has used
# up the connections or a sandbox hides it.
try_or <- function(value, fallback = NULL) tryCatch(suppressWarnings(value), error = function(error) fallback)

peak_memory <- function(seconds, now) {
  if (has_proc) {
    if (!usage$is_stale && now - usage$read_at < reread_after_seconds) return(usage$peak)
    status <- try_or(readBin("/proc/self/status", "raw", 4096L), raw())
    peak <- status_bytes(status, "VmHWM:")
    usage$is_stale <- !identical(peak, status_bytes(status, "VmRSS:"))
    usage$peak <- peak
    usage$read_at <- now
    peak
  } else if (seconds > 0.5) {
    # Only a garbage collection reports the peak, and a short cell should not wait for one.
    heap <- gc(verbose = FALSE, full = FALSE)
    gc(verbose = FALSE, full = FALSE, reset = TRUE)
    sum(heap[, ncol(heap)]) * 2^20
  }
}

status_bytes <- function(status, name) {
  start <- grepRaw(name, status, fixed = TRUE) + nchar(name)
  if (length(start)) as.numeric(rawToChar(status[start:(grepRaw("k", status, start, fixed = TRUE) - 1L)])) * 1024
}

usage_fields <- function(before) {
  now <- cpu_seconds()
  seconds <- now - before
  peak <- peak_memory(seconds, now)
  paste0(sprintf(",\"cpu_ms\":%.0f", seconds * 1000), sprintf(",\"peak_memory_bytes\":%.0f", peak))
}
