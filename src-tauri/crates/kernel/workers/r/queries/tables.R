# A page of a data frame or a matrix, with every value as text.

max_page_rows <- 10000L
max_page_columns <- 1000L
max_page_values <- 200000L
max_page_text <- 1000L

answer_table <- function(name, path, offset, limit) {
  table <- find_variable(name, path)
  if (!is_table(table)) {
    stop(if (length(path)) "That member of ", name, " is a ", class(table)[[1L]], ", which is not a table.")
  }
  shape <- shape_of(table)
  start <- min(max(offset, 0), shape[[1L]])
  width <- max(min(shape[[2L]], max_page_columns), 1L)
  rows <- start + seq_len(min(max(limit, 0), shape[[1L]] - start, max_page_rows, max_page_values %/% width))
  labels <- if (is_data_frame(table)) attr(table, "row.names") else attr(table, "dimnames")[[1L]]
  columns <- c(if (is.character(labels)) page_columns(labels, "row", rows), page_columns(table, NULL, rows))
  columns <- utils::head(columns, max_page_columns)
  cells <- matrix(as.character(unlist(lapply(columns, `[[`, "text"))), length(rows))
  list(columns = lapply(columns, `[`, c("name", "type")), rows = cells, row_count = shape[[1L]])
}

# A column that is itself a table becomes several.
page_columns <- function(value, name, rows) {
  if (!is_table(value)) return(list(list(name = name, type = column_type(value), text = column_text(value, rows))))
  shape <- shape_of(value)
  names <- if (is_data_frame(value)) attr(value, "names") else attr(value, "dimnames")[[2L]]
  do.call(c, lapply(seq_len(min(shape[[2L]], max_page_columns)), function(at) {
    label <- paste(c(name, if (is.null(names)) at else names[[at]]), collapse = ".")
    if (is_data_frame(value)) return(page_columns(.subset2(value, at), label, rows))
    list(list(name = label, type = column_type(value), text = column_text(value, rows + (at - 1) * shape[[1L]])))
  }))
}

column_type <- function(column) {
  if (has_class(column, c("Date", "POSIXt"))) return("date")
  if (has_class(column, c("factor", "difftime"))) return("text")
  if (has_class(column, "integer64")) return("integer")
  switch(typeof(column), logical = "boolean", integer = "integer", double = "number", "text")
}

column_text <- function(column, rows, digits = 15L, absent = "") {
  if (has_class(column, "POSIXlt")) column <- as.POSIXct.POSIXlt(column)
  values <- as.vector(.subset(column, rows))
  text <- if (has_class(column, "factor")) {
    attr(column, "levels")[values]
  } else if (has_class(column, "Date")) {
    format.Date(.Date(values))
  } else if (has_class(column, "POSIXct")) {
    format.POSIXct(.POSIXct(values, attr(column, "tzone")))
  } else if (has_class(column, "integer64") && isNamespaceLoaded("bit64")) {
    bit64::as.character.integer64(values)
  } else if (is.list(values)) {
    vapply(values, function(item) if (is.list(item)) paste0("<", class(item)[[1L]], ">") else preview_of(item), "")
  } else if (is.double(values)) {
    sprintf("%.*g", digits, values)
  } else {
    as.character(values)
  }
  if (has_class(column, "difftime")) text <- ifelse(is.na(values), NA, paste(text, attr(column, "units")))
  if (is.double(values) && !is.object(column)) text[is.na(values) & !is.nan(values)] <- NA
  text[is.na(text)] <- absent
  shorten(unname(as.character(text)), max_page_text)
}
