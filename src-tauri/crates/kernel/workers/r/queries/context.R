# Works out which string, comment or call the cursor is inside.

max_context <- 20000L
name_pattern <- "(?:[\\p{L}.][\\p{L}\\p{N}._]*|`[^`]+`)"
chain_pattern <- sprintf("%s(?:(?:\\$|@|:::?)%s|\\[\\[[^][]+\\]\\])*", name_pattern, name_pattern)
literal_pattern <- "(?s)#[^\n]*|([\"'`])(?:(?!\\1)[^\\\\]|\\\\.?)*+(\\1?)"

# In the result, `text` is the code before the cursor, or before an unclosed `quote`, and `quoted` is the text after
# that quote. `bare` is `text` with its strings and comments replaced by spaces.
read_context <- function(code, cursor) {
  text <- substr(code, max(1L, cursor - max_context), cursor)
  found <- gregexpr(literal_pattern, text, perl = TRUE)
  literals <- regmatches(text, found)[[1L]]
  context <- list(text = text, bare = text, quote = "", quoted = "")
  if (!length(literals)) return(context)
  regmatches(context$bare, found) <- list(strrep(" ", nchar(literals)))
  last <- length(literals)
  start <- found[[1L]][[last]]
  closed <- attr(found[[1L]], "capture.length")[last, 2L] > 0L
  if (closed || start + nchar(literals[[last]]) <= nchar(text)) return(context)
  list(
    text = substr(text, 1L, start - 1L), bare = substr(context$bare, 1L, start - 1L),
    quote = substr(literals[[last]], 1L, 1L), quoted = substring(literals[[last]], 2L)
  )
}

trailing_match <- function(text, pattern) {
  text <- substring(text, max(1L, nchar(text) - 300L))
  c(regmatches(text, regexpr(paste0("(?:", pattern, ")\\z"), text, perl = TRUE)), "")[[1L]]
}

drop_end <- function(text, end) substr(text, 1L, nchar(text) - nchar(end))

# Parses the name, or the chain of members, that the text ends with.
trailing_expression <- function(text) try_or(str2lang(trailing_match(text, chain_pattern)))

# Returns the innermost call that is still open: its function as written, and the position of its bracket.
open_call <- function(context) {
  characters <- strsplit(context$bare, "")[[1L]]
  depth <- rev(cumsum(rev((characters == "(") - (characters == ")"))))
  for (level in seq_len(min(max(depth, 0L), 20L))) {
    at <- max(which(depth == level))
    callee <- trailing_expression(trimws(substr(context$text, 1L, at - 1L), "right", "[ \t]"))
    if (!is.null(callee)) return(list(callee = callee, at = at))
  }
  NULL
}
