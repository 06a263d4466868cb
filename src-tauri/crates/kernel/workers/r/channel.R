# Frames to and from the app.

max_frame_bytes <- 256 * 2^20
channel <- new.env(parent = emptyenv())

connect <- function(settings) {
  channel$paths <- c(input = settings[["IN"]], output = settings[["OUT"]])
  channel$marker <- settings[["MARKER"]]
  channel$process <- Sys.getpid()
  channel$last_id <- 0L
  channel$all_connections <- getAllConnections
  # sink.number() is slow, because of match.arg(). This is the flag with which its internal form reports on messages.
  channel$message_flag <- .Internal(sink.number(TRUE)) == sink.number("message")
  pipe_end("input")
  pipe_end("output")
  # closeAllConnections() goes by this list, and a named pipe on Windows cannot be opened twice.
  replace_function("base", "getAllConnections", function() {
    numbers <- channel$all_connections()
    numbers[!numbers %in% c(channel$input, channel$output)]
  })
}

# Opens the pipe anew if a cell has closed it by its number.
pipe_end <- function(name) {
  end <- channel[[name]]
  alive <- !is.null(end) && any(channel$all_connections() == unclass(end)) &&
    identical(attr(getConnection(end), "conn_id"), attr(end, "conn_id"))
  if (!alive) {
    mode <- if (name == "input") "rb" else "wb"
    end <- channel[[name]] <- file(channel$paths[[name]], mode, raw = TRUE, encoding = "native.enc")
  }
  end
}

is_forked <- function() Sys.getpid() != channel$process

# An `ordered` frame comes after all that was printed before it.
send <- function(frame, ordered = FALSE) send_line(to_json(frame), ordered)

send_line <- function(line, ordered = FALSE) {
  size <- nchar(line, "bytes")
  if (size >= max_frame_bytes) {
    stop("Could not send ", size %/% 2^20, " MiB to Assay: the limit is 256 MiB. Write it to a file.", call. = FALSE)
  }
  if (is_forked()) return(invisible())
  suspendInterrupts({
    output <- pipe_end("output")
    if (ordered) mark_streams()
    writeLines(line, output, useBytes = TRUE)
    flush.connection(output)
  })
  invisible()
}

# No code of the user's has run since the last frame, so the pipe is still open and send_line()'s checks are not needed.
send_started <- function() {
  writeLines("{\"type\":\"started\"}", channel$output, useBytes = TRUE)
  flush.connection(channel$output)
}

# The markers go past any sink().
mark_streams <- function() {
  cat(channel$marker, file = getConnection(1L))
  diverted <- .Internal(sink.number(channel$message_flag))
  if (diverted != 2L) {
    sink(type = "message")
    on.exit(sink(getConnection(diverted), type = "message"))
  }
  cat(channel$marker, file = stderr())
}

# Keeps what was printed so far ahead of what comes next, on either stream. No output has this id.
keep_order <- function() send_line("{\"type\":\"update\",\"display_id\":\"\",\"data\":{}}", ordered = TRUE)

# The next frame, or NULL at the end of input.
receive <- function() {
  line <- readLines(pipe_end("input"), n = 1L, warn = FALSE)
  # A signal that cuts the read short looks like the end, but only once.
  if (!length(line)) line <- readLines(pipe_end("input"), n = 1L, warn = FALSE)
  if (length(line)) from_json(line)
}

# Sends a `host` or `input` frame and waits for its answer. An interrupt ends the wait too, as the app then answers.
ask <- function(frame) {
  id <- frame$id <- channel$last_id <- channel$last_id + 1L
  line <- to_json(frame)
  suspendInterrupts({
    send_line(line, ordered = TRUE)
    repeat {
      answer <- or_else(receive(), list(id = id, error = "Assay has closed."))
      if (isTRUE(answer[["id"]] == id)) break
    }
  })
  admit_interrupt()
  answer
}

# R only notes a signal, and acts on it at points such as this.
admit_interrupt <- function() Sys.sleep(0)
