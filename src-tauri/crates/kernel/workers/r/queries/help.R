# The `help` query, and the text of help pages. It loads no package and runs none of the user's code.

max_help <- 200000L
help_pages <- new.env(parent = emptyenv())

# Without a cursor, all of the code is the topic.
answer_help <- function(code, cursor) {
  if (is.null(cursor)) return(describe_topic(requested_topic(trimws(code))))
  cursor <- min(cursor, nchar(code))
  context <- read_context(code, cursor)
  rest <- sub("(?s)[^\\p{L}\\p{N}._].*", "", substr(code, cursor + 1L, cursor + 200L), perl = TRUE)
  at_cursor <- if (!nzchar(context$quote)) describe_topic(trailing_expression(paste0(context$text, rest)))
  or_else(at_cursor, describe_topic(open_call(context)$callee))
}

# Reads `lm`, `stats::lm`, `?lm`, `lm?`, `help("lm", package = "stats")`, and topics such as `[[` that are not code.
requested_topic <- function(text) {
  text <- trimws(gsub("^[?]+|[?]+$", "", text))
  code <- try_or(str2lang(text))
  if (is_call_of(code, c("help", "utils::help"))) code <- topic_of_help_call(code)
  if (is_call_of(code, c("::", ":::", "$", "@"))) return(code)
  if (is.name(code) || is.character(code)) text <- as.character(code)
  if (nzchar(text)) as.name(substr(text, 1L, 1000L))
}

is_call_of <- function(code, callees) is.call(code) && length(code) > 1L && deparse1(code[[1L]]) %in% callees

topic_of_help_call <- function(code) {
  arguments <- match.call(utils::help, code)
  package <- as.character(arguments$package)
  if (length(package) != 1L) return(arguments$topic)
  call("::", as.name(package), as.name(or_else(arguments$topic, paste0(package, "-package"))))
}

describe_topic <- function(written) {
  if (!is.name(written) && length(written) != 3L) return(NULL)
  name <- as.character(if (is.name(written)) written else written[[3L]])[[1L]]
  value <- resolve(written)
  text <- topic_page(written, name, value)
  if (is.null(text)) return(NULL)
  signature <- if (is.function(value) && !is.null(args(value))) paste0(name, parameter_list(value))
  list(name = deparse1(written), signature = signature, text = shorten(text, max_help))
}

topic_page <- function(written, name, value) {
  if (is_call_of(written, c("::", ":::"))) return(help_page(name, as.character(written[[2L]])))
  if (is.function(value)) return(or_else(function_page(value, name), function_source(value)))
  # One of the user's variables hides a topic of the same name.
  if (is.call(written) || exists(name, envir = globalenv(), inherits = FALSE)) {
    return(if (!is.null(value)) variable_page(value))
  }
  or_else(help_page(name, .packages()), help_page(name, .packages(all.available = TRUE)))
}

function_page <- function(callee, name) {
  home <- or_else(environment(callee), .BaseNamespaceEnv)
  if (identical(topenv(home), globalenv())) return(NULL)
  # The worker's replacements, and functions that a package exports for another, have their pages elsewhere.
  help_page(name, c(if (isNamespace(home)) environmentName(home), .packages()))
}

function_source <- function(callee) {
  source <- attr(callee, "srcref", exact = TRUE)
  one_string(if (is.null(source)) deparse(callee) else as.character(source))
}

variable_page <- function(value) {
  type <- class(value)[[1L]]
  summary <- paste0(type, ": ", shorten(preview_of(value), max_preview))
  paste(c(summary, help_page(type, loadedNamespaces())), collapse = "\n\n")
}

# Returns the page from the first of the packages that has one, or NULL.
help_page <- function(topic, packages) {
  found <- try_or(do.call(utils::help, list(topic, unique(packages), help_type = "text")))
  if (!length(found)) return(NULL)
  key <- found[[1L]]
  if (is.null(help_pages[[key]])) {
    path <- tempfile()
    on.exit(unlink(path))
    package <- basename(dirname(dirname(key)))
    tools::Rd2txt(utils:::.getHelpFile(key), path, package = package, outputEncoding = "UTF-8")
    help_pages[[key]] <- one_string(without_overstrike(readLines(path, warn = FALSE)))
  }
  help_pages[[key]]
}
