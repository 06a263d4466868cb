# The little of the FlatBuffers format that an Arrow file's headers need. Positions count from 0.
#
# A part is a table, a vector or a string with all that it points to: its `bytes`, a multiple of 8, and its `start`.

padded <- function(bytes) c(bytes, raw(-length(bytes) %% 8L))

# Every field gets 8 bytes, which keeps all of them aligned. A number is valid there at any smaller width too.
fb_table <- function(...) {
  fields <- list(...)
  slots <- 8L * seq_along(fields) * !vapply(fields, is.null, NA)
  layout <- padded(writeBin(c(4L + 2L * length(slots), 8L + 8L * length(slots), slots), raw(), 2L, "little"))
  list(bytes = c(layout, fb_linked(int32_bytes(c(length(layout), 0L)), fields, 8L)), start = length(layout))
}

fb_vector <- function(parts) list(bytes = fb_linked(int32_bytes(length(parts)), parts, 4L), start = 0L)

# A vector of structs whose fields take 8 bytes each, from a matrix with one column for each struct.
fb_structs <- function(fields) list(bytes = c(int32_bytes(c(0L, ncol(fields))), int64_bytes(fields)), start = 4L)

fb_string <- function(text) {
  bytes <- charToRaw(text)
  list(bytes = padded(c(int32_bytes(length(bytes)), bytes, as.raw(0L))), start = 0L)
}

fb_root <- function(part) c(int32_bytes(c(8L + part$start, 0L)), part$bytes)

# Lays out a slot for each item after `head`, and then the parts that the slots point to.
fb_linked <- function(head, items, width) {
  parts <- lapply(items, function(item) if (is.list(item)) item$bytes)
  slots <- vapply(items, function(item) as.double(if (is.list(item)) item$start else or_else(item, 0)), 0)
  positions <- length(head) + width * (seq_along(items) - 1L)
  starts <- 8 * ceiling((length(head) + width * length(items)) / 8) + cumsum(lengths(parts)) - lengths(parts)
  slots <- slots + (lengths(parts) > 0L) * (starts - positions)
  c(padded(c(head, int32_bytes(if (width == 8L) rbind(slots, 0 * slots) else slots))), unlist(parts))
}

bytes_at <- function(bytes, position, count) {
  if (position < 0 || count < 0 || position + count > length(bytes)) stop("The Arrow file is damaged.")
  if (count) bytes[(position + 1):(position + count)] else raw()
}

integer_at <- function(bytes, position, size = 4L) {
  readBin(bytes_at(bytes, position, size), "integer", 1L, size, signed = size == 4L, endian = "little")
}

# Returns functions that read the fields, by number, of the table that the offset at `pointer` leads to.
fb_reader <- function(bytes, pointer) {
  start <- pointer + integer_at(bytes, pointer)
  layout <- start - integer_at(bytes, start)
  position <- function(field) {
    offset <- if (4L + 2L * field < integer_at(bytes, layout, 2L)) integer_at(bytes, layout + 4L + 2L * field, 2L)
    if (or_else(offset, 0L) > 0L) start + offset
  }
  has <- function(field) !is.null(position(field))
  first_item <- function(field) position(field) + integer_at(bytes, position(field)) + 4L
  count <- function(field) if (has(field)) integer_at(bytes, first_item(field) - 4L) else 0L
  contents <- function(field, size) if (has(field)) bytes_at(bytes, first_item(field), count(field) * size) else raw()
  list(
    has = has,
    number = function(field, size, default = 0L) if (has(field)) integer_at(bytes, position(field), size) else default,
    table = function(field) fb_reader(bytes, position(field)),
    tables = function(field) {
      lapply(seq_len(count(field)) - 1L, function(at) fb_reader(bytes, first_item(field) + 4L * at))
    },
    # Only the low half of each 8-byte field is read, which is all of it in a file under 2 GiB.
    structs = function(field, size) matrix(matrix(int32_from_bytes(contents(field, 8L * size)), 2L)[1L, ], size),
    string = function(field) as_utf8(rawToChar(contents(field, 1L)))
  )
}
