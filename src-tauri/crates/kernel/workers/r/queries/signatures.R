# The signature and the documentation of the call around the cursor.

max_doc <- 8000L

answer_signature <- function(code, cursor) {
  written <- open_call(read_context(code, min(cursor, nchar(code))))$callee
  callee <- resolve_function(written)
  if (is.null(callee) || is.null(args(callee))) return(NULL)
  name <- as.character(if (is.name(written)) written else written[[3L]])
  doc <- or_else(try_or(function_page(callee, name)), "")
  list(label = paste0(name, parameter_list(callee)), doc = shorten(doc, max_doc))
}

parameter_list <- function(callee) {
  parameters <- parameters_of(callee)
  defaults <- vapply(parameters, function(default) one_line(deparse(default, nlines = 3L)), "")
  written <- paste0(names(parameters), ifelse(nzchar(defaults), " = ", ""), shorten(defaults, 60L))
  paste0("(", paste(written, collapse = ", "), ")")
}

one_line <- function(lines) paste(trimws(lines), collapse = " ")
