# Reads and writes Arrow files without the arrow package: one batch of flat columns, without compression.
#
# The numbers of fields and types are those of the format's Schema.fbs, Message.fbs and File.fbs.

arrow_magic <- charToRaw("ARROW1")
arrow_version <- 4L
message_ids <- c(schema = 1L, dictionary = 2L, batch = 3L)
type_ids <- c(integer = 2L, number = 3L, text = 5L, boolean = 6L, date = 8L, timestamp = 10L, duration = 18L)

encode_flat_file <- function(columns) {
  schema <- fb_table(NULL, fb_vector(Map(encode_field, columns, seq_along(columns))))
  dictionaries <- lapply(which(vapply(columns, `[[`, "", "kind") == "factor"), function(id) {
    levels <- columns[[id]]$levels
    batch <- encode_batch(list(list(kind = "text", values = levels, missing = logical(length(levels)))))
    encode_message("dictionary", fb_table(id, batch$header), batch$body)
  })
  batch <- encode_batch(columns)
  messages <- c(list(encode_message("schema", schema)), dictionaries)
  messages <- c(messages, list(encode_message("batch", batch$header, batch$body)))
  sizes <- vapply(messages, function(message) as.double(lengths(message)), c(0, 0))
  blocks <- rbind(8 + cumsum(colSums(sizes)) - colSums(sizes), sizes)
  last <- length(messages)
  places <- list(fb_structs(blocks[, -c(1L, last), drop = FALSE]), fb_structs(blocks[, last, drop = FALSE]))
  footer <- fb_root(fb_table(arrow_version, schema, places[[1L]], places[[2L]]))
  ending <- c(int32_bytes(c(-1L, 0L)), footer, int32_bytes(length(footer)), arrow_magic)
  unlist(list(padded(arrow_magic), messages, ending), use.names = FALSE)
}

encode_message <- function(kind, header, body = raw()) {
  if (length(body) > .Machine$integer.max) stop("The data frame takes over 2 GiB. Write it in parts.")
  message <- fb_root(fb_table(arrow_version, message_ids[[kind]], header, length(body)))
  list(c(int32_bytes(c(-1L, length(message))), message), body)
}

encode_field <- function(column, id) {
  kind <- if (column$kind == "factor") "text" else column$kind
  unit <- match(column$unit, names(time_units)) - 1L
  details <- switch(kind,
    integer = fb_table(64L, 1L),
    number = fb_table(2L),
    date = fb_table(0L),
    timestamp = fb_table(unit, fb_string(column$zone)),
    duration = fb_table(unit),
    fb_table()
  )
  dictionary <- if (column$kind == "factor") fb_table(id, fb_table(32L, 1L), column$is_ordered)
  fb_table(fb_string(column$name), 1L, type_ids[[kind]], details, dictionary, fb_vector(list()))
}

encode_batch <- function(columns) {
  buffers <- unlist(lapply(columns, encode_buffers), recursive = FALSE)
  sizes <- as.double(lengths(buffers))
  room <- 8 * ceiling(sizes / 8)
  nodes <- vapply(columns, function(column) c(length(column$missing), sum(column$missing)), c(0, 0))
  header <- fb_table(nodes[[1L]], fb_structs(nodes), fb_structs(rbind(cumsum(room) - room, sizes)))
  list(header = header, body = unlist(lapply(buffers, padded), use.names = FALSE))
}

encode_buffers <- function(column) {
  bits <- function(flags) packBits(c(flags, logical(-length(flags) %% 8L)))
  values <- column$values
  if (column$kind == "text") {
    text <- writeBin(values, raw(), useBytes = TRUE)
    return(list(bits(!column$missing), int32_bytes(cumsum(c(0, nchar(values, "bytes")))), text[text != as.raw(0L)]))
  }
  encode <- switch(column$kind, boolean = bits, date = , factor = int32_bytes, double_bytes)
  list(bits(!column$missing), encode(values))
}

decode_flat_file <- function(bytes) {
  footer <- fb_reader(bytes, length(bytes) - 10L - integer_at(bytes, length(bytes) - 10L))
  batches <- footer$structs(3L, 3L)
  if (ncol(batches) != 1L || footer$table(1L)$number(0L, 2L) != 0L) needs_arrow("This file's layout")
  columns <- lapply(footer$table(1L)$tables(1L), decode_field)
  header_of <- function(block) fb_reader(bytes, block[[1L]] + 8L)$table(2L)
  dictionaries <- footer$structs(2L, 3L)
  levels <- list()
  for (at in seq_len(ncol(dictionaries))) {
    header <- header_of(dictionaries[, at])
    words <- decode_batch(list(list(name = "levels", kind = "text")), header$table(1L), bytes, dictionaries[, at])
    levels[[as.character(header$number(0L, 4L))]] <- words[[1L]]$values
  }
  lapply(decode_batch(columns, header_of(batches), bytes, batches), function(column) {
    if (column$kind == "factor") column$levels <- as.character(levels[[column$dictionary]])
    column
  })
}

needs_arrow <- function(what) stop(what, " can be read only with the arrow package. Install it.")

decode_field <- function(field) {
  kind <- c(names(which(type_ids == field$number(2L, 1L))), "other")[[1L]]
  column <- list(name = field$string(0L), kind = kind)
  details <- field$table(3L)
  is_known <- switch(kind,
    integer = details$number(0L, 4L) == 64L && details$number(1L, 1L) == 1L,
    number = details$number(0L, 2L) == 2L,
    date = details$number(0L, 2L, default = 1L) == 0L,
    kind != "other"
  )
  if (kind %in% c("timestamp", "duration")) {
    column$unit <- names(time_units)[[1L + details$number(0L, 2L, default = as.integer(kind == "duration"))]]
    column$zone <- details$string(1L)
  }
  if (field$has(4L)) {
    dictionary <- field$table(4L)
    is_known <- kind == "text" && dictionary$table(1L)$number(0L, 4L) == 32L
    column$kind <- "factor"
    column$dictionary <- as.character(dictionary$number(0L, 4L))
    column$is_ordered <- dictionary$number(2L, 1L) == 1L
  }
  if (!is_known) needs_arrow(the_column(column$name))
  column
}

decode_batch <- function(columns, batch, bytes, block) {
  if (batch$has(3L)) needs_arrow("A compressed file")
  nodes <- batch$structs(1L, 2L)
  places <- batch$structs(2L, 2L)
  taken <- 0L
  next_buffer <- function() {
    taken <<- taken + 1L
    bytes_at(bytes, block[[1L]] + block[[2L]] + places[1L, taken], places[2L, taken])
  }
  lapply(seq_along(columns), function(at) {
    column <- columns[[at]]
    rows <- nodes[1L, at]
    bits <- function(buffer) as.logical(rawToBits(buffer))[seq_len(rows)]
    present <- next_buffer()
    column$missing <- if (nodes[2L, at]) !bits(present) else logical(rows)
    buffer <- next_buffer()
    column$values <- switch(column$kind,
      boolean = bits(buffer),
      text = decode_text(int32_from_bytes(buffer, rows + 1L), next_buffer(), column$name),
      date = ,
      factor = int32_from_bytes(buffer, rows),
      double_from_bytes(buffer, rows)
    )
    if (length(column$values) != rows) stop("The Arrow file is damaged.")
    column
  })
}

# Puts a NUL after each string, so that R can read them all at once.
decode_text <- function(offsets, text, name) {
  force(text)
  count <- length(offsets) - 1L
  if (count < 1L) return(character())
  text <- bytes_at(text, offsets[[1L]], offsets[[count + 1L]] - offsets[[1L]])
  if (any(text == as.raw(0L))) stop(the_column(name), " has a NUL character, which R's text cannot hold. Remove it.")
  ended <- raw(length(text) + count)
  ended[-(offsets[-1L] - offsets[[1L]] + seq_len(count))] <- text
  `Encoding<-`(readBin(ended, "character", count), "UTF-8")
}
