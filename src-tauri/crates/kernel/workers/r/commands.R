# Lets an interrupt stop a cell that waits in system() or system2().
#
# C's system() ignores SIGINT while it waits, so the command would end and the cell go on. popen() does not.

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
  arguments <- lapply(as.list(call)[-1L], eval, caller)
  on.exit(admit_interrupt())
  if (!identical(call[[1L]], quote(system)) || isTRUE(arguments[[2L]]) || isTRUE(arguments[[3L]] > 0)) {
    # By this name, users_call() leaves the eval() out of a warning.
    cell_expression <- as.call(list(quote(.Internal), call))
    return(eval(cell_expression, caller))
  }
  waited <- suspendInterrupts(close(pipe(arguments[[1L]][[1L]], "w")))
  status <- if (waited %% 256L == 0L) waited %/% 256L else waited
  if (status == 127L) warning("error in running command", call. = FALSE)
  invisible(status)
}
