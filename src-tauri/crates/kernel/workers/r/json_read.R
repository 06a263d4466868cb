# Parses the JSON that the app writes. Strings are cut out whole, so no R code runs for each of their characters.

from_json <- function(text) {
  has_escapes <- grepl("\\", text, fixed = TRUE, useBytes = TRUE)
  if (has_escapes) text <- swap_bytes(swap_bytes(text, "\\\\", "\\u005c"), "\\\"", "\\u0022")
  parts <- strsplit(text, "\"", fixed = TRUE, useBytes = TRUE)[[1L]]
  if (identical(parts[-c(8L, 11L)], execute_shape)) return(execute_frame(parts, has_escapes))
  quoted <- seq_along(parts) %% 2L == 0L
  skeleton <- paste(parts[!quoted], collapse = "\"")
  starts <- gregexpr("[][{}\"]|[-+.\\w]+", skeleton, perl = TRUE, useBytes = TRUE)[[1L]]
  tokens <- substring(skeleton, starts, starts + attr(starts, "match.length") - 1L)

  values <- vector("list", length(tokens))
  values[tokens == "\""] <- unescape_json(parts[quoted])
  values[tokens == "true"] <- TRUE
  values[tokens == "false"] <- FALSE
  numeric <- !tokens %in% c("\"", "true", "false", "null", "[", "]", "{", "}")
  values[numeric] <- as.numeric(tokens[numeric])
  nest_json(tokens, values)
}

# Every cell waits for its `execute` frame, so that frame is recognised by its shape and skips the general parser.
execute_shape <- c("{", "type", ":", "execute", ",", "code", ":", ",", "revision")

execute_frame <- function(parts, has_escapes) {
  code <- if (has_escapes) unescape_json(parts[[8L]]) else `Encoding<-`(parts[[8L]], "UTF-8")
  # The last part reads `:REVISION}`.
  revision <- substr(parts[[11L]], 2L, nchar(parts[[11L]], "bytes") - 1L)
  list(type = "execute", code = code, revision = as.numeric(revision))
}

swap_bytes <- function(text, from, to) gsub(from, to, text, fixed = TRUE, useBytes = TRUE)

json_escapes <- c("\\n" = "\n", "\\t" = "\t", "\\r" = "\r", "\\b" = "\b", "\\f" = "\f", "\\u0022" = "\"")

unescape_json <- function(strings) {
  escaped <- grepl("\\", strings, fixed = TRUE, useBytes = TRUE)
  if (any(escaped)) {
    text <- strings[escaped]
    for (escape in names(json_escapes)) text <- swap_bytes(text, escape, json_escapes[[escape]])
    # The app's only other escapes are control characters. R's strings cannot hold NUL, so it becomes U+FFFD.
    if (any(grepl("\\\\u00[01]", text, perl = TRUE, useBytes = TRUE))) {
      for (code in 0:31) text <- swap_bytes(text, sprintf("\\u%04x", code), intToUtf8(if (code) code else 0xfffdL))
    }
    strings[escaped] <- swap_bytes(text, "\\u005c", "\\")
  }
  Encoding(strings) <- "UTF-8"
  strings
}

# Builds the nested value: each closing bracket combines the values since its opening bracket into one.
nest_json <- function(tokens, values) {
  stack <- vector("list", length(tokens))
  top <- 0L
  opened <- integer()
  for (at in seq_along(tokens)) {
    token <- tokens[[at]]
    if (token == "[" || token == "{") {
      opened <- c(top, opened)
      next
    }
    value <- values[[at]]
    if (token == "]" || token == "}") {
      items <- stack[opened[[1L]] + seq_len(top - opened[[1L]])]
      value <- if (token == "]") simplify_array(items) else pair_up(items)
      top <- opened[[1L]]
      opened <- opened[-1L]
    }
    top <- top + 1L
    stack[top] <- list(value)
  }
  stack[[1L]]
}

pair_up <- function(items) {
  keys <- seq_along(items) %% 2L == 1L
  `names<-`(items[!keys], as.character(items[keys]))
}

# Scalars of one type make a vector, with NA for null.
simplify_array <- function(items) {
  types <- vapply(items, typeof, "")
  absent <- types == "NULL"
  type <- unique(types[!absent])
  if (length(type) != 1L || type == "list" || any(lengths(items) > 1L)) return(items)
  items[absent] <- NA
  unlist(items)
}
