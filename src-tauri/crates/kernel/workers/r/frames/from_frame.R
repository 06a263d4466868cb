# Turns a data frame into columns. Whatever does not pass unchanged gets a note or an error.

passed_classes <- c("AsIs", "factor", "ordered", "Date", "IDate", "POSIXct", "POSIXt", "difftime", "integer64")
# Those of readr and data.table only describe how the table was read or is stored.
passed_attributes <- c("names", "row.names", "class", "spec", "problems", ".internal.selfref", "sorted", "index")

columns_of_frame <- function(frame) {
  if (!is.data.frame(frame)) stop("It takes a data frame, not a ", class(frame)[[1L]], ". Use as.data.frame().")
  others <- setdiff(names(attributes(frame)), passed_attributes)
  if (length(others)) note_change("The data frame's attributes are left out: ", toString(others), ".")
  columns <- as.list(unclass(frame))
  names <- as_utf8(paste(names(columns)))
  if (identical(names[1L], row_labels)) note_change(the_column(row_labels), " will be read as the rows' labels.")
  labels <- attr(frame, "row.names")
  has_labels <- length(labels) > 0L && !identical(labels, seq_along(labels))
  c(if (has_labels) list(column_of(row_labels, labels)), Map(column_of, names, columns, USE.NAMES = FALSE))
}

column_of <- function(name, values) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (is.list(values)) return(nested_column(name, values))
  if (NCOL(values) != 1L || length(dim(values)) > 2L) stop(the_column(name), " is a matrix. Give each part a column.")
  dropped <- c(
    setdiff(oldClass(values), passed_classes),
    setdiff(names(attributes(values)), c("class", "dim", "levels", "tzone", if (inherits(values, "difftime")) "units"))
  )
  if (length(dropped)) note_change(the_column(name), " keeps its values, but not ", toString(dropped), ".")
  c(list(name = name), stored_column(name, values))
}

stored_column <- function(name, values) {
  bare <- as.vector(unclass(values))
  missing <- is.na(bare)
  filled <- function(filler) replace(bare, missing, filler)
  if (is.factor(values)) return(factor_column(name, values))
  if (inherits(values, "integer64")) {
    parts <- int64_parts(bare)
    return(list(kind = "integer", values = bare, missing = parts$high == -2^63 & parts$low == 0))
  }
  if (inherits(values, c("Date", "POSIXct", "difftime"))) return(time_column(name, values, filled(0), missing))
  switch(typeof(bare),
    logical = list(kind = "boolean", values = filled(FALSE), missing = missing),
    integer = list(kind = "integer", values = int64_of(filled(0)), missing = missing),
    double = list(kind = "number", values = bare, missing = missing & !is.nan(bare)),
    character = list(kind = "text", values = checked_text(name, filled("")), missing = missing),
    stop(the_column(name), " is of the type ", typeof(bare), ", which cannot be written. Convert it to text.")
  )
}

nested_column <- function(name, values) {
  if (!has_arrow()) stop(the_column(name), " is a list, which only the arrow package can write. Install it, or unnest.")
  note_change(the_column(name), " is converted by the arrow package.")
  if (inherits(values, "AsIs")) oldClass(values) <- setdiff(oldClass(values), "AsIs")
  list(name = name, kind = "other", values = values)
}

checked_text <- function(name, text) {
  is_foreign <- Encoding(text) == "latin1" | !l10n_info()[["UTF-8"]]
  text[is_foreign] <- enc2utf8(text[is_foreign])
  if (!all(validUTF8(text))) stop(the_column(name), " has text that is not UTF-8. Convert it with iconv().")
  `Encoding<-`(text, "UTF-8")
}

factor_column <- function(name, values) {
  levels <- levels(values)
  if (anyNA(levels)) note_change(the_column(name), " has NA as a level, which became a missing value.")
  kept <- unique(levels[!is.na(levels)])
  codes <- match(levels, kept)[as.integer(values)] - 1L
  list(
    kind = "factor", values = replace(codes, is.na(codes), 0L), missing = is.na(codes),
    levels = checked_text(name, as.character(kept)), is_ordered = is.ordered(values)
  )
}

# `counts` are the values without their class, and with 0 for those that are missing.
time_column <- function(name, values, counts, missing) {
  is_date <- inherits(values, "Date")
  if (inherits(values, "difftime")) counts <- as.double(.difftime(counts, attr(values, "units")), units = "secs")
  if (any(abs(counts) > if (is_date) 2e9 else 9e12)) stop(the_column(name), " has infinite or very distant times.")
  whole <- floor(counts)
  if (is_date) {
    if (any(whole != counts)) note_change(the_column(name), " has fractions of days, which are left out.")
    return(list(kind = "date", values = as.integer(whole), missing = missing))
  }
  micro <- round((counts - whole) * 1e6)
  if (any(abs(whole + micro / 1e6 - counts) > 1e-10)) note_change(the_column(name), " is rounded to microseconds.")
  column <- list(values = int64_of(whole * 1e6, micro), missing = missing, unit = "us")
  if (inherits(values, "difftime")) return(c(column, kind = "duration"))
  c(column, kind = "timestamp", zone = zone_of(name, values))
}

# A time without a zone of its own is shown in the computer's.
zone_of <- function(name, times) {
  zone <- c(attr(times, "tzone"), "")[[1L]]
  if (!nzchar(zone)) zone <- Sys.getenv("TZ")
  if (!nzchar(zone)) zone <- try_or(Sys.timezone(), NA)
  if (zone %in% c("UTC", OlsonNames())) return(zone)
  note_change(the_column(name), " has a time zone with no standard name, so the same moments are given in UTC.")
  "UTC"
}
