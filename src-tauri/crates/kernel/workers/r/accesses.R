# Logs which files of the workspace this process reads and changes, before it does. docs/workers.md has the format.

accesses <- new.env(parent = emptyenv())
unlogged_file <- file
unlogged_expand <- path.expand
writing_verbs <- "^(f?write|save|ggsave|export|dump|sink|vroom_write)"
reading_verbs <- "^(f?read|load|import|scan|vroom)"

log_accesses <- function() {
  variables <- c("ASSAY_WORKER_ACCESS_LOG", "ASSAY_WORKER_WORKSPACE")
  settings <- Sys.getenv(variables, names = FALSE)
  Sys.unsetenv(variables)
  if (!nzchar(settings[[1L]])) return(invisible())
  accesses$log <- settings[[1L]]
  accesses$roots <- unique(paste0(c(with_slashes(settings[[2L]]), getwd()), "/"))
  for (name in c("file", "gzfile", "bzfile", "xzfile")) call_first(name, note_opening, description, open)
  call_first("open.connection", note_reopening, con, open)
  call_first("file.create", note_paths, "w", c(...))
  call_first("file.remove", note_paths, "d", c(...))
  call_first("unlink", note_removal, x)
  call_first("dir.create", note_paths, "w", path)
  call_first("Sys.chmod", note_paths, "w", paths)
  call_first("file.rename", note_rename, from, to)
  call_first("file.append", note_copy, file2, file1)
  for (name in c("file.copy", "file.symlink", "file.link")) call_first(name, note_copy, from, to)
  call_first("system", note_command, command)
  call_first("system2", note_command, c(command, args, if (is.character(stdout)) c(">", stdout)))
  call_first("pipe", note_command, description)
  # Packages that open files in native code first pass the path to this, or to normalizePath(), which calls it.
  call_first("path.expand", note_mention, path)
  call_first("file.info", note_inspection, c(...))
  # Every graphics device that writes a file checks its name with this.
  when_loaded("grDevices", function() call_first("checkIntFormat", note_device, s, package = "grDevices"))
}

# Makes one of R's functions start with `note(...)`. The arguments are evaluated in its own frame, as its errors say.
call_first <- function(name, note, ..., package = "base") {
  original <- get(name, asNamespace(package))
  arguments <- substitute(list(...))
  first <- as.call(list(note_quietly, note, arguments))
  body(original) <- call("{", arguments, first, body(original))
  replace_function(package, name, original)
}

# A failure here must not fail the cell's own call. The worker reads /proc after every cell, which must stay quick.
note_quietly <- function(note, arguments) {
  first <- arguments[[1L]]
  if (is.character(first) && length(first) == 1L && !is.na(first) && startsWith(first, "/proc/")) return(NULL)
  tryCatch(do.call(note, arguments, quote = TRUE), error = identity, warning = identity)
}

with_slashes <- function(paths) if (.Platform$OS.type == "windows") chartr("\\", "/", paths) else paths

absolute_paths <- function(paths) {
  paths <- with_slashes(unlogged_expand(paths[!is.na(paths) & nzchar(paths)]))
  is_relative <- !startsWith(paths, "/") & substr(paths, 2L, 2L) != ":"
  paths[is_relative] <- paste0(getwd(), "/", paths[is_relative])
  paths
}

in_workspace <- function(paths) {
  paths <- absolute_paths(paths)
  is_inside <- FALSE
  for (root in accesses$roots) is_inside <- is_inside | startsWith(paths, root)
  paths[is_inside]
}

append_records <- function(kinds, texts) {
  if (!length(texts) || !file.exists(accesses$log)) return(NULL)
  log <- unlogged_file(accesses$log, "ab", raw = TRUE)
  on.exit(close(log))
  writeBin(enc2utf8(paste0(kinds, texts)), log, useBytes = TRUE)
}

note_paths <- function(kind, paths) append_records(kind, in_workspace(paths))

note_removal <- function(patterns) note_paths("d", c(patterns, Sys.glob(in_workspace(patterns))))

note_opening <- function(path, mode) {
  if (!nzchar(mode)) return(note_mention(path))
  note_paths(if (startsWith(mode, "r+")) "u" else if (startsWith(mode, "r")) "r" else "w", path)
}

note_reopening <- function(connection, mode) note_opening(summary(connection)$description, mode)

# The last two records of each file stay side by side, which is how the app knows where a folder's files came from.
note_rename <- function(from, to) {
  if (!length(in_workspace(c(from, to)))) return(NULL)
  append_records(c("u", "d", "w"), rbind(absolute_paths(from), absolute_paths(from), absolute_paths(to)))
}

note_copy <- function(from, to) {
  if (length(to) == 1L && dir.exists(to)) {
    for (folder in from[dir.exists(from)]) {
      inside <- list.files(folder, all.files = TRUE, recursive = TRUE, include.dirs = TRUE)
      note_paths("r", file.path(folder, inside))
      note_paths("w", file.path(to, basename(folder), inside))
    }
    to <- file.path(to, basename(from))
  }
  note_paths("r", from)
  note_paths("w", to)
}

note_command <- function(words) append_records("x", paste0(getwd(), "\n", paste(words, collapse = " ")))

# A name with a page number, such as `plot%03d.png`, stands for any number of files.
note_device <- function(name) {
  pattern <- sub("%[0-9]*d", "*", name)
  note_paths(if (pattern == name) "w" else "n", pattern)
}

note_mention <- function(paths) {
  paths <- in_workspace(paths)
  if (length(paths)) append_records(intent(), paths)
}

# Some readers, such as fread(), only look at a file's size before they open it in native code.
note_inspection <- function(paths) {
  paths <- in_workspace(paths)
  if (length(paths) && intent() == "r") append_records("r", paths)
}

# A path that is handled inside fwrite() is about to be written, and inside fread() to be read.
intent <- function() {
  for (at in rev(seq_len(sys.nframe()))) {
    # The user's own function may do anything, whatever its name.
    if (identical(environment(sys.function(at)), globalenv())) break
    called <- called_name(sys.call(at))
    if (grepl(writing_verbs, called)) return("w")
    if (grepl(reading_verbs, called)) return("r")
  }
  "n"
}

# The name of the function in a call, without its package. It is empty if the function has none.
called_name <- function(call) {
  called <- call[[1L]]
  if (is.call(called) && identical(called[[1L]], quote(`::`))) called <- called[[3L]]
  if (is.name(called)) as.character(called) else ""
}

# Writes out what cells have left in the buffers of their connections, so that a copy of such a file is whole.
answer_flush <- function() {
  paths <- character()
  for (number in setdiff(getAllConnections(), 0:2)) {
    connection <- getConnection(number)
    about <- summary(connection)
    if (about$class %in% c("file", "gzfile", "bzfile", "xzfile") && isOpen(connection) && isOpen(connection, "w")) {
      flush(connection)
      paths <- c(paths, in_workspace(about$description))
    }
  }
  list(open = I(paths), mapped = I(character()))
}
