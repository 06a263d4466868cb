# Writes R values as JSON, a whole vector at a time.

max_json_depth <- 100L

# A vector of length one is written as a scalar, unless it is wrapped in I().
to_json <- function(value, depth = 0L) {
  if (is.null(value)) return("null")
  if (depth > max_json_depth) stop("Values sent to Assay can be nested at most 100 deep.", call. = FALSE)
  if (is.data.frame(value)) return(json_array(json_rows(value, depth)))
  items <- json_items(value, depth)
  keys <- if (length(dim(value)) > 1L) NULL else names(value)
  if (!is.null(keys)) return(json_object(keys, items))
  if (is_scalar(value)) items else json_array(items)
}

is_scalar <- function(value) {
  single <- is.atomic(value) || inherits(value, c("POSIXlt", "numeric_version")) || is.language(value)
  single && (length(value) == 1L || is.language(value)) && is.null(dim(value)) && !inherits(value, "AsIs")
}

json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_object <- function(keys, items) {
  unnamed <- is.na(keys) | !nzchar(keys)
  keys[unnamed] <- which(unnamed)
  if (anyDuplicated(keys)) keys <- make.unique(keys)
  paste0("{", paste0(json_strings(keys), ":", items, collapse = ",", recycle0 = TRUE), "}")
}

# Returns the JSON of each element, or of each row.
json_items <- function(value, depth) {
  if (is.data.frame(value)) return(json_rows(value, depth))
  if (length(dim(value)) > 1L) return(vapply(asplit(unclass(value), 1L), json_slice, "", depth + 1L))
  if (is.language(value)) return(json_strings(deparse1(value)))
  if (is.object(value)) value <- without_class(value)
  switch(typeof(value),
    list = ,
    pairlist = vapply(value, to_json, "", depth + 1L, USE.NAMES = FALSE),
    logical = ,
    integer = ,
    double = json_numbers(value),
    character = ,
    complex = ,
    raw = json_strings(as.character(value)),
    stop("A ", class(value)[[1L]], " cannot be sent to Assay. Pass vectors, lists or data frames.", call. = FALSE)
  )
}

json_slice <- function(slice, depth) json_array(json_items(slice, depth))

without_class <- function(value) {
  if (inherits(value, "POSIXt")) return(format(value, "%Y-%m-%dT%H:%M:%S%z"))
  if (inherits(value, c("factor", "Date", "numeric_version", "integer64"))) return(as.character(value))
  if (is.atomic(value) || is.list(value)) unclass(value) else value
}

json_rows <- function(table, depth) {
  count <- .row_names_info(table, 2L)
  columns <- lapply(unclass(table), json_items, depth + 2L)
  labels <- attr(table, "row.names")
  if (is.character(labels)) columns <- c(list(`_row` = json_strings(labels)), columns)
  if (!count || !length(columns)) return(rep("{}", count))
  keys <- json_strings(make.unique(names(columns)))
  fields <- Map(paste0, keys, ":", columns, USE.NAMES = FALSE)
  paste0("{", do.call(paste, c(fields, sep = ",")), "}")
}

json_numbers <- function(values) {
  text <- rep("null", length(values))
  finite <- is.finite(values)
  values <- values[finite]
  text[finite] <- if (is.logical(values)) c("false", "true")[values + 1L] else exact_digits(as.double(values))
  text
}

# Uses 15 digits, or 17 if those would not read back exactly. A cell may have set a locale with a decimal comma.
exact_digits <- function(values) {
  text <- chartr(",", ".", sprintf("%.15g", values))
  inexact <- as.numeric(text) != values
  text[inexact] <- chartr(",", ".", sprintf("%.17g", values[inexact]))
  text
}

json_strings <- function(strings) {
  text <- as_utf8(strings)
  special <- grepl("[\\x01-\\x1f\"\\\\]", text, perl = TRUE, useBytes = TRUE)
  if (any(special)) text[special] <- escape_json(text[special])
  text <- paste0("\"", text, "\"", recycle0 = TRUE)
  text[is.na(strings)] <- "null"
  text
}

escape_json <- function(text) {
  text <- swap_bytes(swap_bytes(swap_bytes(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n")
  if (any(grepl("[\\x01-\\x1f]", text, perl = TRUE, useBytes = TRUE))) {
    for (code in 1:31) text <- swap_bytes(text, intToUtf8(code), sprintf("\\u%04x", code))
  }
  Encoding(text) <- "UTF-8"
  text
}

empty_object <- `names<-`(list(), character())
