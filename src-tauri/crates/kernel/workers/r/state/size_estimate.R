# The `weigh` query: quickly estimates a snapshot's size, and tells whether a process that a cell started is running.

max_weighed_items <- 200L
max_weighed_values <- 20000L
item_bytes <- c(logical = 4, integer = 4, double = 8, complex = 16, raw = 1)

answer_weigh <- function() {
  places <- lapply(c(globalenv(), attached_data()), copy_bindings)
  on.exit(lapply(places, clear_bindings))
  walk <- new.env(parent = emptyenv())
  walk$seen <- new.env(parent = emptyenv())
  sizes <- lapply(places, function(env) {
    values <- peek_bindings(env)
    on.exit(values[] <- list(NULL))
    vapply(values, function(value) {
      walk$left <- max(max_weighed_values %/% length(values), 50L)
      if (is_first_visit(value, walk)) estimate_parts(value, walk, 0L) else 0
    }, 0)
  })
  list(
    size = round(sum(unlist(sizes))), is_empty = is_unchanged_since_start(), is_working = has_children(),
    names = I(utils::head(ls(globalenv()), 5000L))
  )
}

is_unchanged_since_start <- function() {
  if (length(globalenv()) || !identical(search(), startup$search) || isNamespaceLoaded("ggplot2")) return(FALSE)
  settings <- describe_settings()
  methods <- Filter(is_from_cell, as.list(registered_methods()))
  changed <- c(settings[-1L], list(changed_options(), open_outputs(), methods))
  identical(settings$folder, portable(startup$folder)) && !any(lengths(changed))
}

is_first_visit <- function(value, walk) {
  key <- address_of(value)
  is.null(walk$seen[[key]]) && (walk$seen[[key]] <- TRUE)
}

estimate <- function(value, walk, depth) {
  if (typeof(value) == "environment" && !is_first_visit(value, walk)) 0 else estimate_parts(value, walk, depth)
}

# Long lists and texts are sampled.
estimate_parts <- function(value, walk, depth) {
  walk$left <- walk$left - 1L
  type <- typeof(value)
  if (type == "symbol" || depth > 30L) return(16)
  if (type == "environment") return(estimate_bindings(value, walk, depth))
  # length() would call a method of the value's class.
  count <- if (is.atomic(value) || type == "list") length(unclass(value)) else 0
  own <- switch(type,
    character = if (count) count * (8 + mean_text_bytes(value, count)) else 0,
    list = estimate_items(.subset(value, sample_indices(count)), count, walk, depth),
    closure = 1000 + estimate(environment(value), walk, depth + 1L),
    if (count) count * item_bytes[[type]] else 0
  )
  parts <- if (type != "closure") attributes(value)
  if (is.integer(parts[["row.names"]])) parts[["row.names"]] <- NULL
  16 + own + estimate_items(parts, length(parts), walk, depth)
}

mean_text_bytes <- function(text, count) mean(nchar(.subset(text, sample_indices(count)), "bytes", keepNA = FALSE))

estimate_bindings <- function(env, walk, depth) {
  if (is_shared_environment(env)) return(16)
  names <- bound_names(env)
  64 + estimate_items(peek_bindings(env, names[sample_indices(length(names))]), length(names), walk, depth)
}

sample_indices <- function(count) round(seq.int(1, count, length.out = min(count, max_weighed_items)))

# Once the budget of visits is spent, only a few items are sampled, and finally none.
estimate_items <- function(items, count, walk, depth) {
  if (walk$left < 0L) items <- items[seq_len(min(length(items), if (walk$left > -200L) 3L else 0L))]
  if (length(items)) count * mean(vapply(items, estimate, 0, walk, depth + 1L)) else 16 * count
}

# A command that a cell left in the background may have lost its parent, but is still in the worker's process group.
has_children <- function() {
  if (.Platform$OS.type != "unix") return(any(showConnections()[, "class"] %in% c("pipe", "sockconn")))
  rows <- try_or(if (has_proc) processes_from_proc() else processes_from_ps())
  me <- as.character(Sys.getpid())
  any(vapply(rows, function(row) row[[1L]] != me && !startsWith(row[[2L]], "Z") && me %in% row[3:4], NA))
}

# Lists all processes. Each row starts with the id, the state, the parent's id and the group's id.
processes_from_proc <- function() {
  lines <- lapply(file.path(list.files("/proc", "^[0-9]+$", full.names = TRUE), "stat"), function(path) {
    try_or(rawToChar(readBin(path, "raw", 512L)))
  })
  Filter(length, strsplit(sub(" \\(.*\\)", "", unlist(lines), useBytes = TRUE), " ", fixed = TRUE))
}

processes_from_ps <- function() {
  lines <- system("echo $$; exec ps -A -o pid= -o stat= -o ppid= -o pgid=", intern = TRUE)
  Filter(function(row) row[[1L]] != lines[[1L]], strsplit(trimws(lines[-1L]), " +"))
}
