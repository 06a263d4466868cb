# Reads and writes Arrow files with the arrow package, which also knows compressed files and nested columns.

encode_with_arrow <- function(columns) {
  arrays <- lapply(columns, arrow_array)
  names(arrays) <- vapply(columns, `[[`, "", "name")
  # The package takes an empty name for a missing one, and the names of its own arguments for those.
  batch <- do.call(arrow::record_batch, `names<-`(arrays, paste0("column", seq_along(arrays))))
  batch <- batch$RenameColumns(names(arrays))
  sink <- arrow::BufferOutputStream$create()
  # One batch without compression is what a reader without Arrow understands.
  writer <- arrow::RecordBatchFileWriter$create(sink, batch$schema)
  writer$write(batch)
  writer$close()
  as.raw(sink$finish())
}

arrow_array <- function(column) {
  values <- column$values
  if (column$kind == "other") {
    refuse <- function(error) stop(the_column(column$name), " cannot be written: ", conditionMessage(error))
    return(tryCatch(arrow::Array$create(values), error = refuse))
  }
  if (column$kind %in% c("integer", "timestamp", "duration")) {
    values[column$missing] <- int64_of(-2^63)
    class(values) <- "integer64"
  } else {
    values[column$missing] <- NA
  }
  if (column$kind == "factor") {
    type <- arrow::dictionary(arrow::int32(), arrow::utf8(), column$is_ordered)
    return(arrow::Array$create(factor_values(column), type))
  }
  array <- arrow::Array$create(values)
  switch(column$kind,
    date = array$cast(arrow::date32()),
    timestamp = array$cast(arrow::timestamp(column$unit, column$zone)),
    duration = array$cast(arrow::duration(column$unit)),
    array
  )
}

decode_with_arrow <- function(bytes) {
  settings <- options(arrow.int64_downcast = FALSE, arrow.use_altrep = FALSE, arrow.skip_nul = FALSE)
  on.exit(options(settings))
  table <- arrow::RecordBatchFileReader$create(bytes)$read_table()
  Map(function(name, array) {
    refuse <- function(error) stop(the_column(name), " cannot be read: ", conditionMessage(error))
    c(list(name = name), tryCatch(arrow_column(array), error = refuse))
  }, names(table), table$columns, USE.NAMES = FALSE)
}

arrow_column <- function(array) {
  type <- array$type
  # This takes each value as it is stored, and leaves the choice of R's type to the caller.
  stored_as <- function(kind, storage, ...) {
    missing <- as.vector(arrow::call_function("is_null", array))
    list(kind = kind, values = unclass(as.vector(array$cast(storage))), missing = missing, ...)
  }
  unit <- function() names(time_units)[[type$unit() + 1L]]
  if (grepl("^u?int[0-9]+$", type$name)) return(stored_as("integer", arrow::int64()))
  if (type$name == "dictionary") {
    values <- as.vector(array)
    codes <- as.integer(values) - 1L
    levels <- levels(values)
    return(list(kind = "factor", values = codes, missing = is.na(codes), levels = levels, is_ordered = type$ordered))
  }
  switch(type$name,
    bool = stored_as("boolean", arrow::boolean()),
    float = ,
    double = stored_as("number", arrow::float64()),
    utf8 = ,
    large_utf8 = ,
    utf8_view = stored_as("text", arrow::large_utf8()),
    date32 = stored_as("date", arrow::int32()),
    timestamp = stored_as("timestamp", arrow::int64(), unit = unit(), zone = type$timezone()),
    duration = stored_as("duration", arrow::int64(), unit = unit()),
    list(kind = "other", values = as.vector(array), missing = logical(array$length()), type = type$ToString())
  )
}
