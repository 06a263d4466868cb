# Lets an interrupt stop a cell that waits in system() or system2().
#
# C's system() ignores SIGINT while it waits, so the command would end and the cell go on. So a shell around the
# command notes the signal, and R raises it again. pipe() would not do: since R 4.3, no signal reaches its command.

make_commands_interruptible <- function() {
  for (name in c("system", "system2")) {
    command <- get(name, baseenv())
    body(command) <- do.call(substitute, list(body(command), list(.Internal = run_command)))
    replace_function("base", name, command)
  }
}

# Stands where those functions have `.Internal(system(command, intern, timeout))`.
run_command <- function(call) {
  call <- substitute(call)
  caller <- parent.frame()
  on.exit(admit_interrupt())
  # By this name, users_call() leaves the eval() out of a warning.
  cell_expression <- as.call(list(quote(.Internal), call))
  if (!identical(call[[1L]], quote(system)) || isTRUE(eval(call[[3L]], caller))) return(eval(cell_expression, caller))
  command <- eval(call[[2L]], caller)[[1L]]
  if (endsWith(command, "&")) return(invisible(eval(cell_expression, caller)))
  noted <- tempfile("interrupt")
  note <- shQuote(paste("true >", shQuote(noted)))
  wrapped <- paste("trap", note, "INT; /bin/sh -c", shQuote(command))
  cell_expression[[2L]][[2L]] <- wrapped
  status <- withCallingHandlers(eval(cell_expression, caller), warning = function(condition) {
    text <- conditionMessage(condition)
    regmatches(text, regexpr(wrapped, text, fixed = TRUE)) <- command
    warning(text, call. = FALSE)
    invokeRestart("muffleWarning")
  })
  # R ends a command that runs past its `timeout` with the same signal.
  if (file.exists(noted) && file.remove(noted) && status != 124L) tools::pskill(Sys.getpid(), tools::SIGINT)
  invisible(status)
}
