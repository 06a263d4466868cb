# Turns columns into a data frame. Whatever does not pass unchanged gets a note or an error.

frame_of_columns <- function(columns) {
  values <- lapply(columns, column_values)
  names(values) <- vapply(columns, `[[`, "", "name")
  labels <- .set_row_names(if (length(values)) NROW(values[[1L]]) else 0L)
  if (identical(names(values)[1L], row_labels) && can_label_rows(values[[1L]])) {
    labels <- values[[1L]]
    values <- values[-1L]
  }
  structure(values, row.names = labels, class = "data.frame")
}

can_label_rows <- function(labels) {
  (is.character(labels) || is.integer(labels)) && !is.object(labels) && !anyNA(labels) && !anyDuplicated(labels)
}

column_values <- function(column) {
  values <- column$values
  if (column$kind == "other") {
    note_change(the_column(column$name), " is converted by the arrow package, from ", column$type, ".")
    return(values)
  }
  # All bits of a 64-bit zero are zero, as a double's are.
  if (column$kind %in% c("integer", "timestamp", "duration")) values[column$missing] <- 0
  with_missing <- function(values) replace(values, column$missing, NA)
  switch(column$kind,
    integer = integer_values(column$name, values, column$missing),
    date = .Date(with_missing(as.double(values))),
    timestamp = .POSIXct(with_missing(seconds_of(column, values)), known_zone(column)),
    duration = .difftime(with_missing(seconds_of(column, values)), "secs"),
    factor = factor_values(column),
    with_missing(values)
  )
}

factor_values <- function(column) {
  codes <- replace(column$values + 1L, column$missing, NA)
  structure(codes, levels = column$levels, class = c(if (column$is_ordered) "ordered", "factor"))
}

integer_values <- function(name, bits, missing) {
  values <- replace(int64_value(bits), missing, NA)
  largest <- max(abs(values), 0, na.rm = TRUE)
  if (largest <= .Machine$integer.max) return(as.integer(values))
  if (largest < 2^53) {
    note_change(the_column(name), " is too large for R's integers, and has the same values as doubles.")
    return(values)
  }
  if (!requireNamespace("bit64", quietly = TRUE)) {
    stop(the_column(name), " has integers that R would round. Install the bit64 package, or write them as text.")
  }
  values <- structure(replace(bits, missing, int64_of(-2^63)), class = "integer64")
  if (any(is.na(values) != missing)) stop(the_column(name), " has -2^63, which bit64 takes for NA. Write it as text.")
  note_change(the_column(name), " is too large for R's own numbers, and has bit64's class integer64.")
  values
}

seconds_of <- function(column, bits) {
  parts <- int64_parts(bits)
  per_second <- time_units[[column$unit]]
  whole <- floor((parts$high + parts$low) / per_second)
  rest <- parts$high - whole * per_second + parts$low
  seconds <- whole + rest / per_second
  # A double has about seven decimals at today's dates, so whole microseconds count as kept.
  scale <- if (all(rest %% 1e3 == 0)) min(per_second, 1e6) else per_second
  if (any(round((seconds - whole) * scale) != rest * scale / per_second)) {
    note_change(the_column(column$name), " has finer fractions of a second than R holds, and is rounded.")
  }
  seconds
}

known_zone <- function(column) {
  zone <- column$zone
  if (!nzchar(zone)) {
    note_change(the_column(column$name), " has no time zone, and has the same clock times in UTC.")
    return("UTC")
  }
  # The signs in these zones' names are the reverse of the usual ones.
  if (grepl("^[-+][0-9]{2}:00$", zone)) zone <- sprintf("Etc/GMT%+d", -as.integer(substr(zone, 1L, 3L)))
  if (zone %in% c("UTC", OlsonNames())) return(zone)
  note_change(the_column(column$name), " has the same moments in UTC, since R lacks the zone ", column$zone, ".")
  "UTC"
}
