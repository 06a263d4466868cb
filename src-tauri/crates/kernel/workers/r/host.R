# The `host` object, through which a cell calls Assay's tools.

call_host <- function(tool, arguments) {
  if (tool %in% c("read_frame", "write_frame")) return(call_frame_function(tool, arguments))
  if (is_forked()) stop(host_error(tool, "It cannot be called from a child process. Call it from the cell."))
  named <- nzchar(or_else(names(arguments), character(length(arguments))))
  if (tool == "submit_output") arguments <- with_listed_bullets(arguments, named)
  keywords <- if (any(named)) arguments[named] else empty_object
  answer <- ask(list(type = "host", tool = tool, args = unname(arguments[!named]), kwargs = keywords))
  if (!is.null(answer[["error"]])) stop(host_error(tool, answer[["error"]]))
  if (is.null(answer[["result"]]) || tool == "submit_output") invisible(answer[["result"]]) else answer[["result"]]
}

# These two run in the kernel, and are not tools.
call_frame_function <- function(name, arguments) {
  if (is.null(worker$read_frame)) {
    names <- c("int64", "flatbuffers", "flat_file", "with_arrow", "from_frame", "to_frame", "files")
    load_files(file.path("frames", names))
  }
  run <- function(...) worker[[name]](...)
  tryCatch(do.call(run, arguments), simpleError = function(error) stop(host_error(name, conditionMessage(error))))
}

# Makes `bullets` a list. R cannot tell a string from a vector of one string, and the tool needs a JSON array.
with_listed_bullets <- function(arguments, named) {
  position <- if ("output" %in% names(arguments)) 1L else 2L
  at <- c(which(names(arguments) == "bullets"), which(!named)[position])[[1L]]
  if (!is.na(at) && is.character(arguments[[at]])) arguments[[at]] <- as.list(unname(arguments[[at]]))
  arguments
}

host_error <- function(tool, text) {
  errorCondition(text, class = "host_error", call = as.call(list(call("$", quote(host), as.name(tool)))))
}

host_tool <- function(x, name) {
  force(name)
  function(...) call_host(name, list(...))
}

# `host` goes in Autoloads, which is on every search path and is not affected by rm() or by detaching packages.
provide_host <- function() {
  methods <- list(`$` = host_tool, `[[` = host_tool, print = function(x, ...) cat("<host: Assay's tools>\n"))
  for (generic in names(methods)) registerS3method(generic, "assay_host", methods[[generic]], baseenv())
  assign("host", structure(list(), class = "assay_host"), envir = .AutoloadEnv)
}
