# Lets an interrupt stop a cell that is waiting in system() or system2().
#
# C's system() ignores SIGINT while it waits, so the command would end but the cell would continue. A shell around the
# command therefore records the signal, and R raises it again. pipe() cannot be used instead: since R 4.3, no signal
# reaches its command.

make_commands_interruptible <- function() {
  for (name in c("system", "system2")) {
    command <- get(name, baseenv())
    body(command) <- do.call(substitute, list(body(command), list(.Internal = run_command)))
    replace_function("base", name, command)
  }
}

# Replaces the call `.Internal(system(command, intern, timeout))` inside those two functions.
run_command <- function(call) {
  call <- substitute(call)
  caller <- parent.frame()
  on.exit(admit_interrupt())
  # user_call() recognises this variable's name, and so leaves the eval() out of a warning.
  cell_expression <- as.call(list(quote(.Internal), call))
  if (!identical(call[[1L]], quote(system)) || isTRUE(eval(call[[3L]], caller))) return(eval(cell_expression, caller))
  command <- eval(call[[2L]], caller)[[1L]]
  if (endsWith(command, "&")) return(invisible(eval(cell_expression, caller)))
  interrupt_file <- tempfile("interrupt")
  trap_action <- shQuote(paste("true >", shQuote(interrupt_file)))
  wrapped <- paste("trap", trap_action, "INT; /bin/sh -c", shQuote(command))
  cell_expression[[2L]][[2L]] <- wrapped
  status <- withCallingHandlers(eval(cell_expression, caller), warning = function(condition) {
    text <- conditionMessage(condition)
    regmatches(text, regexpr(wrapped, text, fixed = TRUE)) <- command
    warning(text, call. = FALSE)
    invokeRestart("muffleWarning")
  })
  # R ends a command that runs past its `timeout` with the same signal.
  if (file.exists(interrupt_file) && file.remove(interrupt_file) && status != 124L) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
  }
  invisible(status)
}
