# Stands in for Assay's `host` elsewhere. Files are really read and written; other calls repeat what was recorded.
if (!exists("host")) host <- local({
  calls <- "RECORDED"
  nothing <- function(...) invisible(NULL)
  read_file <- function(path, first_line = 1, max_lines = Inf) {
    lines <- strsplit(readChar(path, file.size(path)), "(?<=\n)", perl = TRUE)[[1L]]
    paste(lines[seq_along(lines) >= first_line & seq_along(lines) < first_line + max_lines], collapse = "")
  }
  write_file <- function(path, content) {
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    cat(content, file = path)
  }
  edit_file <- function(path, old, new) {
    if (!grepl(old, read_file(path), fixed = TRUE)) stop("The text to replace is not in ", path, ".")
    write_file(path, sub(old, new, read_file(path), fixed = TRUE))
  }
  words <- function(arguments) sort(as.character(unlist(arguments)))
  recorded <- function(tool) {
    function(...) {
      at <- Position(function(call) call$tool == tool && identical(words(call$given), words(list(...))), calls)
      if (is.na(at)) stop("host$", tool, " needs Assay: no result was recorded for these arguments.")
      call <- calls[[at]]
      calls <<- c(calls[-at], list(call))
      message("host$", tool, ": repeating what was recorded in Assay")
      if (is.null(call$error)) call$result else stop(errorCondition(call$error, class = "host_error"))
    }
  }
  c(
    list(submit_output = nothing, save_artifact = nothing, remember = nothing),
    list(read_file = read_file, write_file = write_file, edit_file = edit_file),
    sapply(unique(vapply(calls, `[[`, "", "tool")), recorded, simplify = FALSE)
  )
})
