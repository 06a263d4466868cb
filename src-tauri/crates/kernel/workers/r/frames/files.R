# Passes data frames to and from Python as Arrow files: with the arrow package where it is installed, or without it.
#
# In between, a column is a list with its `name`, `kind`, `values` and which are `missing`. Integers and times are
# 64-bit counts, dates are days since 1970, and a factor's values are positions in `levels`, from 0. Times have a `unit`
# and a `zone`.

row_labels <- "_row"
time_units <- c(s = 1, ms = 1e3, us = 1e6, ns = 1e9)
max_frame_notes <- 20L
frame_notes <- new.env(parent = emptyenv())

write_frame <- function(frame, path) {
  check_frame_path(path)
  with_frame_notes({
    columns <- columns_of_frame(frame)
    if (!length(columns)) stop("The data frame has no columns, so there is nothing to write.")
    # A column that is refused must not leave an earlier file half overwritten.
    bytes <- if (has_arrow()) encode_with_arrow(columns) else encode_flat_file(columns)
    if (length(bytes) > .Machine$integer.max) stop("The data frame takes over 2 GiB. Write it in parts.")
    writeBin(bytes, path)
  })
  invisible()
}

read_frame <- function(path) {
  check_frame_path(path)
  if (!file.exists(path) || dir.exists(path)) stop("There is no file ", sQuote(path, FALSE), " in ", getwd(), ".")
  if (file.size(path) > .Machine$integer.max) stop(path, " is over 2 GiB. Write it in parts.")
  bytes <- readBin(path, "raw", file.size(path))
  if (!identical(utils::head(bytes, 6L), arrow_magic) || !identical(utils::tail(bytes, 6L), arrow_magic)) {
    stop(path, " is not a whole Arrow file. Write it with host.write_frame in Python.")
  }
  with_frame_notes(frame_of_columns(if (has_arrow()) decode_with_arrow(bytes) else decode_flat_file(bytes)))
}

check_frame_path <- function(path) {
  if (!is.character(path) || length(path) != 1L || is.na(path) || !nzchar(path)) stop("The path must be one string.")
}

has_arrow <- function() requireNamespace("arrow", quietly = TRUE)

note_change <- function(...) frame_notes$texts <- c(frame_notes$texts, paste0(...))

# Prints the notes once the step has succeeded.
with_frame_notes <- function(step) {
  frame_notes$texts <- character()
  force(step)
  for (note in utils::head(frame_notes$texts, max_frame_notes)) message("Note: ", note)
  more <- length(frame_notes$texts) - max_frame_notes
  if (more > 0L) message("Note: There are ", more, " more notes on other columns.")
  step
}

the_column <- function(name) paste("The column", sQuote(name, FALSE))
