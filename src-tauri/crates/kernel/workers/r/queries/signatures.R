# The signature and the documentation of the call around the cursor.

max_doc <- 8000L
help_texts <- new.env(parent = emptyenv())

answer_signature <- function(code, cursor) {
  written <- open_call(read_context(code, min(cursor, nchar(code))))$callee
  callee <- resolve_function(written)
  if (is.null(callee) || is.null(args(callee))) return(NULL)
  name <- as.character(if (is.name(written)) written else written[[3L]])
  list(label = paste0(name, parameter_list(callee)), doc = or_else(try_or(help_text(callee, name)), ""))
}

parameter_list <- function(callee) {
  parameters <- parameters_of(callee)
  defaults <- vapply(parameters, function(default) one_line(deparse(default, nlines = 3L)), "")
  written <- paste0(names(parameters), ifelse(nzchar(defaults), " = ", ""), shorten(defaults, 60L))
  paste0("(", paste(written, collapse = ", "), ")")
}

one_line <- function(lines) paste(trimws(lines), collapse = " ")

help_text <- function(callee, name) {
  home <- or_else(environment(callee), .BaseNamespaceEnv)
  if (identical(topenv(home), globalenv())) return(NULL)
  # The worker's replacements use the help pages of the functions that they replace.
  package <- if (isNamespace(home)) environmentName(home) else c("base", "utils", "stats", "graphics")
  key <- paste(package[[1L]], name)
  if (is.null(help_texts[[key]])) {
    page <- utils:::.getHelpFile(do.call(utils::help, list(name, package, help_type = "text"))[[1L]])
    path <- tempfile()
    on.exit(unlink(path))
    tools::Rd2txt(page, path, outputEncoding = "UTF-8")
    help_texts[[key]] <- shorten(one_string(without_overstrike(readLines(path, warn = FALSE))), max_doc)
  }
  help_texts[[key]]
}
