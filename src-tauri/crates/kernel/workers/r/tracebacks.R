# Describes a failure to the user: the message, the call, and the stack without the worker's frames.

max_frames <- 40L
max_message <- 10000L
internal_calls <- c(
  ".handleSimpleError", ".signalSimpleWarning", "signalCondition", "signal_abort", "tryCatchList", "tryCatchOne",
  "doTryCatch", "withRestarts", "withOneRestart", "doWithOneRestart"
)

record_stack <- function(condition) {
  calls <- sys.calls()
  functions <- lapply(seq_along(calls), sys.function)
  entry <- Position(function(f) identical(f, evaluate) || identical(f, print_value), functions, nomatch = length(calls))
  is_worker_frame <- vapply(functions, function(f) identical(environment(f), worker), NA)
  # Skip the frames after the entry point: withVisible(), if it is used, and the two frames of eval().
  first <- entry + if (identical(functions[[entry]], evaluate)) 4L else 3L
  kept <- seq_along(calls) >= first
  # From the first of the worker's frames on, the stack is its handlers or its replacement for one of R's functions.
  kept <- kept & cumsum(kept & is_worker_frame) == 0L
  cell$calls <- Filter(function(call) !is.name(call[[1L]]) || !deparse(call[[1L]]) %in% internal_calls, calls[kept])
}

user_call <- function(condition) {
  call <- if (is.list(condition)) .subset2(condition, "call")
  # For a cell's top-level code, R reports the worker's own eval() as the call, which is left out.
  if (is.call(call) && !identical(as.list(call)[2L], list(quote(cell_expression)))) call
}

call_text <- function(call) {
  attributes(call) <- NULL
  lines <- deparse(call, width.cutoff = 200L, nlines = 2L)
  shorten(paste0(trimws(as_utf8(lines[[1L]])), if (length(lines) > 1L) ellipsis), 200L)
}

source_location_text <- function(source) {
  if (is.null(source)) "" else sprintf(" at %s:%d", source_path(attr(source, "srcfile")), source[[1L]])
}

# The window opens a relative path from the folder in which the kernel started.
source_path <- function(file) {
  is_relative <- !grepl("^([<~/\\\\]|[A-Za-z]:)", file$filename)
  was_read_elsewhere <- is_relative && is.character(file$wd) && file$wd != startup$folder
  if (was_read_elsewhere) file.path(file$wd, file$filename) else file$filename
}

stack_lines <- function(failure) {
  if (is.null(failure$line)) return(character())
  calls <- failure$calls
  shown <- seq_along(calls)
  if (length(calls) > max_frames) shown <- c(utils::head(shown, max_frames / 2L), utils::tail(shown, max_frames / 2L))
  lines <- vapply(shown, function(at) {
    source <- if (at > 1L) attr(calls[[at]], "srcref")
    sprintf("%d. %s%s", at, call_text(calls[[at]]), source_location_text(source))
  }, "")
  if (length(calls) > max_frames) {
    lines <- append(lines, sprintf("... %d calls left out ...", length(calls) - max_frames), max_frames / 2L)
  }
  statement <- shorten(trimws(attr(failure$line, "srcfile")$lines[failure$line[[7L]]]), 200L)
  if (identical(lines, paste("1.", statement))) lines <- character()
  c(paste0("Traceback", source_location_text(failure$line), ": ", statement), paste0("  ", lines, recycle0 = TRUE))
}

describe_failure <- function(failure) {
  condition <- failure$condition
  if (inherits(condition, "interrupt")) {
    return(list(ename = "Interrupt", evalue = "", traceback = I(c("Interrupted", stack_lines(failure)))))
  }
  name <- if (inherits(condition, "SyntaxError")) "SyntaxError" else "Error"
  text <- shorten(one_string(conditionMessage(condition)), max_message)
  call <- user_call(condition)
  heading <- paste0(name, if (!is.null(call)) paste(" in", call_text(call)), ": ", text)
  list(ename = name, evalue = text, traceback = I(c(heading, stack_lines(failure))))
}

# Sends the error output, and returns the JSON fields for the `done` frame.
report_failure <- function(failure) {
  cell$last_calls <- failure$calls
  error <- list(ename = "Error", evalue = "The error could not be described.", traceback = I("Error"))
  package <- NULL
  # A condition's own methods may fail or hang. The simpler description above is then sent.
  run_interruptibly({
    error <- describe_failure(failure)
    package <- missing_package(failure$condition, error$evalue)
    remember_for_rlang(failure$condition)
    if (!is.null(cell$sandbox)) {
      if (is.null(worker$sandbox_hint)) load_files("hints")
      error$traceback <- I(c(error$traceback, sandbox_hint(error$evalue)))
    }
  })
  send(list(type = "output", output = c(output_type = "error", error)), ordered = TRUE)
  fields <- c(
    status = if (inherits(failure$condition, "interrupt")) "interrupted" else "error",
    error = paste0(error$ename, if (nzchar(error$evalue)) ": ", error$evalue),
    missing_package = package
  )
  paste0("\"", names(fields), "\":", json_strings(fields), collapse = ",")
}

# rlang stores an error for last_error() and last_trace() only if no handler catches it, but the worker's does.
remember_for_rlang <- function(condition) {
  if (!inherits(condition, "rlang_error") || !isNamespaceLoaded("rlang")) return()
  remember <- get0("poke_last_error", asNamespace("rlang"), inherits = FALSE)
  if (is.function(remember)) remember(condition)
}

# R stores a stack for traceback() only when an error reaches its prompt, so the worker supplies its own.
console_traceback <- .traceback
last_traceback <- function(x = NULL, ...) {
  if (is.null(x)) return(lapply(rev(cell$last_calls), call_text))
  console_traceback(if (is.numeric(x)) x + 1L else x, ...)
}
