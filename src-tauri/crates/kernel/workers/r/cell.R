# Runs one cell as the console would run its lines.

cell <- new.env(parent = emptyenv())
cell$jit_level <- jit_level
# Those that have run since the last snapshot, which reads from them what was changed inside packages.
cell$statements <- list()
console_quit <- quit
enable_jit <- compiler::enableJIT

execute <- function(code, revision) {
  # One that came between cells was meant for the last.
  tryCatch(allowInterrupts(admit_interrupt()), interrupt = identity)
  send_started()
  before <- start_usage()
  cell$name <- sprintf("<cell %.0f>", revision)
  cell$warning_count <- 0L
  cell$outcome <- "\"status\":\"ok\""
  failure <- if (is.null(cell$chunk)) attempt(run_code(code)) else run_chunk(code)
  if (is_forked()) tools::pskill(Sys.getpid(), tools::SIGKILL)
  setTimeLimit()
  if (length(figures$canvases)) {
    drawing_failure <- attempt(finish_figures())
    failure <- or_else(failure, drawing_failure)
  }
  if (cell$warning_count > max_warnings) note_omitted_warnings()
  outcome <- if (is.null(failure)) cell$outcome else report_failure(failure)
  send_line(paste0("{\"type\":\"done\",", outcome, usage_fields(before), "}"), ordered = TRUE)
}

# The only place where an interrupt can land. Gives NULL, or the condition that ended the step and where it arose.
attempt <- function(step) {
  cell$calls <- NULL
  cell$line <- NULL
  failed <- function(condition) list(condition = condition, calls = cell$calls, line = cell$line)
  withRestarts(
    tryCatch(
      withCallingHandlers(
        {
          allowInterrupts(step)
          NULL
        },
        error = on_error, warning = on_warning, simpleMessage = on_message, interrupt = note_calls
      ),
      error = failed, interrupt = failed
    ),
    abort = function(condition = simpleError("The cell was aborted.")) if (!is.null(condition)) failed(condition)
  )
}

run_code <- function(code) {
  expressions <- parse_cell(code)
  sources <- attr(expressions, "srcref")
  if (grepl("BiocManager::install", code, fixed = TRUE) && !nzchar(system.file(package = "BiocManager"))) {
    expressions <- lapply(expressions, without_bioc_manager)
  }
  for (at in seq_along(expressions)) {
    cell$line <- sources[[at]]
    visible <- evaluate(expressions[[at]])
    cell$statements[length(cell$statements) + 1L] <- list(expressions[[at]])
    if (visible) autoprint(baseenv()$.Last.value)
    if (length(figures$canvases)) send_finished_pages()
  }
}

parse_cell <- function(code) {
  lines <- split_lines(code)
  withCallingHandlers(
    parse(text = c(lines, if (!length(lines)) ""), srcfile = srcfilecopy(cell$name, lines), encoding = "UTF-8"),
    error = function(error) stop(errorCondition(conditionMessage(error), class = "SyntaxError"))
  )
}

# Leaves the value in `.Last.value`, and tells whether it is visible.
evaluate <- function(cell_expression) {
  enable_jit(cell$jit_level)
  on.exit(cell$jit_level <- enable_jit(0L))
  result <- withVisible(eval(cell_expression, globalenv()))
  set_binding(baseenv(), ".Last.value", result$value)
  result$visible
}

# Scripts end with quit(), and that should not cost the variables.
end_cell <- function(save = "default", status = 0, runLast = TRUE) { # nolint: object_name_linter.
  if (is_forked()) console_quit("no", status, FALSE)
  text <- paste0("quit() ended the cell with status ", status, ". The kernel keeps its variables.")
  invokeRestart("abort", if (!isTRUE(status == 0)) simpleError(text))
}
