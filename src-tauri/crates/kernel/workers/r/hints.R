# Adds a hint to an error when the sandbox is the reason that a file could not be written or found.

sandbox_hint <- function(text) {
  # file() gives the path and the cause in a warning, just before its error.
  if (grepl("cannot open", text, fixed = TRUE) && cell$warning_count %in% seq_len(max_warnings)) {
    text <- paste(text, names(cell$warnings)[[cell$warning_count]])
  }
  quoted <- regmatches(text, gregexpr("(?<=['\"\u2018])[/~.][^'\"\u2019]+", text, perl = TRUE))[[1L]]
  unique(unlist(lapply(path.expand(quoted), hint_for_path, text)))
}

nearest_existing <- function(path) {
  if (file.exists(path) || path == dirname(path)) normalizePath(path) else nearest_existing(dirname(path))
}

hint_for_path <- function(path, text) {
  nearest <- nearest_existing(path)
  if (any(startsWith(paste0(nearest, "/"), paste0(cell$writable, "/")))) return(NULL)
  if (grepl("No such file|does not exist|not found", text)) {
    if (cell$sandbox == "bubblewrap" && nearest == "/tmp") {
      "In Assay's sandbox, /tmp is private. If this file is in the computer's /tmp, add it to the workspace."
    }
  } else if (dir.exists(dirname(path)) && is_refused_write(text, nearest)) {
    paste(
      "Assay's sandbox lets cells write only to the workspace and to granted folders.",
      "Save it in the workspace, or grant the folder in Settings and restart the kernel."
    )
  }
}

is_refused_write <- function(text, nearest) {
  cause <- if (cell$sandbox == "seatbelt") "Operation not permitted" else "Read-only file system"
  # readr and the graphics devices give no cause.
  if (!grepl(paste0(cause, "|open file for writing|^(could not|cannot) open file '[^']*'$"), text)) return(FALSE)
  # file.access() ignores Landlock, so under Landlock it tells whether the file's own permissions are the cause.
  if ((file.access(nearest, 2L) == 0L) != (cell$sandbox == "landlock")) return(FALSE)
  # Granting a folder would not help with a hidden file. Only Seatbelt reports the same cause for one.
  if (dir.exists(nearest) || cell$sandbox != "seatbelt") return(TRUE)
  !inherits(try(suppressWarnings(close(file(nearest, "rb", blocking = FALSE))), silent = TRUE), "try-error")
}
