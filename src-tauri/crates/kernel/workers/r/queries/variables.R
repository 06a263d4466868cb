# Lists the global variables. No method of a value's class is called, and no large value is read in full.

max_variables <- 2000L
max_preview <- 120L
sampled_items <- 20L

answer_variables <- function() {
  names <- utils::head(ls(globalenv()), max_variables)
  lapply(names, function(name) describe_variable(name, name, peek_binding(globalenv(), name)))
}

describe_variable <- function(key, name, value) {
  list(
    name = name, key = key, type = try_or(class(value)[[1L]], "unknown"), shape = try_or(as_array(shape_of(value))),
    size = try_or(size_of(value)), preview = try_or(shorten(preview_of(value), max_preview), ""),
    is_table = try_or(is_table(value), FALSE), member_count = try_or(members_of(value)$count, 0L)
  )
}

as_array <- function(lengths) if (!is.null(lengths)) as.list(unname(lengths))

is_data_frame <- function(value) typeof(value) == "list" && has_class(value, "data.frame")

is_vector <- function(value) !is.null(value) && (is.atomic(value) || typeof(value) == "list")

is_table <- function(value) is_data_frame(value) || (is_vector(value) && length(attr(value, "dim")) == 2L)

bare_length <- function(value) length(if (is.object(value)) unclass(value) else value)

first_items <- function(value, count) .subset(value, seq_len(min(bare_length(value), count)))

shape_of <- function(value) {
  if (is_data_frame(value)) return(c(.row_names_info(value, 2L), bare_length(value)))
  if (isS4(value)) return(or_else(attr(value, "Dim", exact = TRUE), attr(value, "dim", exact = TRUE)))
  if (is_vector(value) && !identical(value, active_binding)) or_else(attr(value, "dim"), bare_length(value))
}

# Long lists and text are estimated from their first items.
size_of <- function(value, depth = 3L) {
  if (typeof(value) == "environment" || identical(value, active_binding)) return(NULL)
  count <- if (is_vector(value)) bare_length(value) else 0L
  if (typeof(value) == "list" && count > 0L) return(round((item_size(value, depth) + 8) * count))
  if (is.character(value) && count > 1000L) return(round(size_of(first_items(value, 1000L)) * count / 1000))
  unclass(utils::object.size(value))
}

item_size <- function(items, depth) {
  if (depth == 0L) return(0)
  mean(vapply(first_items(items, sampled_items), function(item) or_else(size_of(item, depth - 1L), 56), 0))
}

preview_of <- function(value) {
  if (is.null(value)) return("NULL")
  if (is.function(value)) return(paste0("function", parameter_list(value)))
  if (is.language(value)) return(call_text(value))
  if (!is.atomic(value)) {
    names <- if (typeof(value) == "list") utils::head(member_names(value), 40L)
    return(if (length(names)) paste(as_utf8(names), collapse = ", ") else paste0("<", class(value)[[1L]], ">"))
  }
  count <- bare_length(value)
  text <- column_text(value, seq_len(min(count, 8L)), digits = 7L, absent = "NA")
  if (is.character(value)) text <- ifelse(is.na(first_items(value, 8L)), "NA", encodeString(text, quote = "\""))
  paste(c(text, if (count > 8L) ellipsis), collapse = " ")
}
