# Shows the messages and warnings that a cell's own handlers do not catch, at the point where they happen.

max_warnings <- 50L

on_message <- function(condition) {
  restart <- findRestart("muffleMessage")
  if (is.null(restart)) return()
  write_stderr(conditionMessage(condition))
  invokeRestart(restart)
}

on_warning <- function(condition) {
  level <- getOption("warn", 0L)
  restart <- findRestart("muffleWarning")
  # At level 2 and above, R turns the warning into an error.
  if (is.null(restart) || level >= 2L) return()
  if (level >= 0L) show_warning(condition)
  invokeRestart(restart)
}

show_warning <- function(condition) {
  if (cell$warning_count == 0L) cell$warnings <- list()
  cell$warning_count <- cell$warning_count + 1L
  if (cell$warning_count > max_warnings) return()
  call <- user_call(condition)
  text <- one_string(conditionMessage(condition))
  cell$warnings <- c(cell$warnings, `names<-`(list(call), text))
  write_stderr(paste0("Warning", if (!is.null(call)) paste(" in", call_text(call)), ": ", text, "\n"))
}

report_omitted_warnings <- function() {
  omitted <- cell$warning_count - max_warnings
  write_stderr(paste0("Warnings left out after the first 50: ", count_text(omitted), "\n"))
}

last_warnings <- function(...) {
  if (length(cell$warnings)) structure(cell$warnings, dots = list(...), class = "warnings")
}

write_stderr <- function(text) {
  cat(text, file = stderr(), sep = "")
  sync_streams()
}

# Returns from the signalCondition() call in `frame`. rlang's call is left alone: it is the first step of raising an
# error, which must be caught.
pass_signal <- function(frame, condition) {
  caller <- topenv(sys.frame(sys.parents()[[frame]]))
  if (environmentName(caller) != "rlang" && identical(sys.frame(frame)$cond, condition)) {
    do.call(return, list(NULL), envir = sys.frame(frame))
  }
}

# `message(e)`, `warning(e)` and `signalCondition(e)` only relay an error that was caught, so they must not end the
# cell.
on_error <- function(condition) {
  for (frame in rev(utils::tail(seq_len(sys.nframe()), 8L))) {
    sender <- sys.function(frame)
    if (identical(sender, signalCondition)) pass_signal(frame, condition)
    relays <- identical(sender, message) || identical(sender, warning)
    if (relays && identical(get0("cond", sys.frame(frame), inherits = FALSE), condition)) {
      if (identical(sender, message)) on_message(simpleMessage(paste0(conditionMessage(condition), "\n")))
      on_warning(condition)
    }
  }
  record_stack(condition)
}
