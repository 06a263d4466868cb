# Finds the values that cannot outlive this process: connections, pointers into C code, and weak references.

# The environments that the next worker also has. They are saved by name.
named_environments <- function() {
  c(list(worker = worker, autoloads = .AutoloadEnv), attached_data(), package_environments())
}

# Returns a `refhook` for serialize(). It calls `found` for each reference that will not work in another process.
reference_hook <- function(found, problems) {
  places <- named_environments()
  open <- lapply(setdiff(getAllConnections(), 0:2), getConnection)
  connection_bytes <- serialize(attr(channel$input, "conn_id"), NULL)
  # Every S4 class holds this pointer, and works without it.
  class_key <- if (isNamespaceLoaded("methods")) asNamespace("methods")$.newExternalptr()
  # Loading takes more stack than saving, so only half of it may be used.
  stack_limit <- Cstack_info()[["size"]] / 2
  function(reference) {
    if (typeof(reference) == "environment") {
      return(environment_name(reference, places, stack_limit))
    } else if (typeof(reference) != "externalptr") {
      found("a weak reference")
    } else if (as.character(list(reference)) == address_of(NULL)) {
      # A data.table uses this pointer to tell whether it has been copied.
      return(c("data.table", address_of(reference)))
    } else if (!is.null(problems[[address_of(reference)]])) {
      return(c("problems", address_of(reference)))
    } else if (!is_null_pointer(reference) && !identical(reference, class_key)) {
      report_pointer(reference, open, connection_bytes, found)
    }
    NULL
  }
}

environment_name <- function(env, places, stack_limit) {
  if (isTRUE(Cstack_info()[[2L]] > stack_limit)) stop("it is nested too deeply")
  for (name in names(places)) if (identical(env, places[[name]])) return(name)
}

# Reports a pointer as lost, unless it belongs to a connection that is already closed.
report_pointer <- function(pointer, open, connection_bytes, found) {
  live <- Find(function(connection) identical(attr(connection, "conn_id"), pointer), open)
  if (!is.null(live)) {
    found("a connection", as.integer(live))
  } else if (!identical(serialize(pointer, NULL), connection_bytes)) {
    found("an external pointer")
  }
}

is_null_pointer <- function(pointer) grepl("<pointer: (\\(nil\\)|(0x)?0+)>", as.character(list(pointer)))

# Whether a value clearly holds no references. Most data is like that, and need not be serialized twice.
is_plain <- function(value, depth = 0L) {
  if (depth > 4L || !(is.null(value) || is.atomic(value) || typeof(value) == "list")) return(FALSE)
  parts <- c(if (is.list(value)) unclass(value), attributes(value), use.names = FALSE)
  length(parts) <= 2000L && all(vapply(parts, is_plain, NA, depth + 1L))
}

# Returns a function that serializes a value to the null device, and returns the references or the error that it met.
new_reference_probe <- function(null_device, problems) {
  found_in_value <- new.env(parent = emptyenv())
  hook <- reference_hook(function(kind, number = NULL) {
    found_in_value$kinds <- union(found_in_value$kinds, kind)
    found_in_value$numbers <- union(found_in_value$numbers, number)
  }, problems)
  function(value) {
    clear_bindings(found_in_value)
    tryCatch(serialize(value, null_device, xdr = FALSE, refhook = hook), error = function(error) {
      found_in_value$failure <- sub("^C stack usage.*", "it is nested too deeply", conditionMessage(error))
    })
    as.list(found_in_value)
  }
}

# Removes from `values` those that are useless without this process. Returns each loss's name, note and connections.
remove_unsavable <- function(values, probe, label = "%s") {
  seen <- peek_bindings(values)
  on.exit(seen[] <- list(NULL))
  suspects <- sorted(setdiff(names(values), names(seen)[vapply(seen, is_plain, NA)]))
  if (!length(probe(copy_bindings(values, names = suspects)))) return(list())
  losses <- lapply(suspects, function(name) {
    found_in_value <- probe(copy_bindings(values, names = name))
    if (!length(found_in_value)) return(NULL)
    kinds <- paste(found_in_value$kinds, collapse = " and ")
    is_handle <- typeof(seen[[name]]) %in% c("externalptr", "weakref") ||
      is.integer(seen[[name]]) && "connection" %in% oldClass(seen[[name]])
    if (is_handle || !is.null(found_in_value$failure)) rm(list = name, envir = values)
    note <- if (!is.null(found_in_value$failure)) {
      paste0("cannot be saved: ", found_in_value$failure, ".")
    } else if (is_handle) {
      paste0("is ", kinds, ", which cannot be saved.")
    } else {
      paste0("holds ", kinds, ", which cannot be saved. The rest of it is kept.")
    }
    name <- sprintf(label, name)
    list(name = name, note = paste0("`", name, "` ", note), connections = if (!is_handle) found_in_value$numbers)
  })
  losses[lengths(losses) > 0L]
}

# Reports open devices and sinks, which no variable need hold.
open_outputs <- function() {
  names <- c(
    paste0(names(grDevices::dev.list()), "() device", recycle0 = TRUE),
    if (sink.number() > 0L || sink.number("message") != 2L) "sink()"
  )
  lapply(unique(names), function(name) list(name = name, note = paste("An open", name, "cannot be saved.")))
}

# The Box-Muller generator makes two numbers at a time, and keeps the second where R code cannot read it.
box_muller_loss <- function() {
  note <- "The Box-Muller generator may hold a spare number, which cannot be saved. Set the seed again."
  if (RNGkind()[[2L]] == "Box-Muller") list(list(name = "RNGkind()", note = note))
}

# A connection is only a number, so a saved one inside a list would refer to whatever is next opened with that number.
# This occupies each such number with a file that cannot be opened.
block_connections <- function(numbers) {
  path <- file.path(nullfile(), "this connection was closed when the kernel slept")
  made <- list()
  while (!all(numbers %in% channel$all_connections())) made <- c(made, list(file(path, raw = TRUE)))
  is_needed <- vapply(made, as.integer, 0L) %in% numbers
  lapply(made[!is_needed], close)
  startup$blocked <- made[is_needed]
}
