# Makes text safe to send, whatever its encoding and the locale.

ellipsis <- intToUtf8(0x2026L)

use_utf8_locale <- function() {
  for (name in c("C.UTF-8", "en_US.UTF-8", "UTF-8")) {
    if (l10n_info()[["UTF-8"]]) break
    suppressWarnings(Sys.setlocale("LC_CTYPE", name))
  }
}

# Converts to UTF-8. An invalid byte is written in hex, as in <ff>.
as_utf8 <- function(text) {
  foreign <- Encoding(text) == "latin1"
  if (!l10n_info()[["UTF-8"]]) foreign <- foreign | !validUTF8(text)
  text[foreign] <- enc2utf8(text[foreign])
  broken <- !validUTF8(text)
  if (any(broken)) {
    text[broken] <- iconv(text[broken], "UTF-8", "UTF-8", sub = "byte")
    # Some versions of iconv let through sequences beyond Unicode.
    broken <- !validUTF8(text)
    text[broken] <- iconv(text[broken], "UTF-8", "ASCII", sub = "byte")
  }
  Encoding(text) <- "UTF-8"
  text
}

shorten <- function(text, limit) {
  text <- as_utf8(text)
  long <- which(nchar(text) > limit)
  text[long] <- paste0(substr(text[long], 1L, limit - 1L), ellipsis)
  text
}

split_lines <- function(text) {
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  if (any(endsWith(lines, "\r"))) strsplit(gsub("\r\n", "\n", text, fixed = TRUE), "\n", fixed = TRUE)[[1L]] else lines
}

one_string <- function(lines) paste(as_utf8(lines), collapse = "\n")

escape_html <- function(text) {
  text <- gsub("&", "&amp;", as_utf8(text), fixed = TRUE)
  gsub(">", "&gt;", gsub("<", "&lt;", text, fixed = TRUE), fixed = TRUE)
}

count_text <- function(count) formatC(count, format = "d", big.mark = ",", decimal.mark = ".")

or_else <- function(value, fallback) if (is.null(value)) fallback else value
