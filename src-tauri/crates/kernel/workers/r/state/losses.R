# Finds the values that hold something of this process: a connection, a pointer into C code, or a weak reference.

# Environments that the next worker has too are saved as a name.
named_places <- function() {
  c(list(worker = worker, autoloads = .AutoloadEnv), attached_data(), package_places())
}

# The `refhook` of serialize(). It gives `found` what will not work in another process.
reference_hook <- function(found, problems) {
  places <- named_places()
  open <- lapply(setdiff(getAllConnections(), 0:2), getConnection)
  connection_bytes <- serialize(attr(channel$input, "conn_id"), NULL)
  # Every S4 class holds this pointer, and works without it.
  class_key <- if (isNamespaceLoaded("methods")) asNamespace("methods")$.newExternalptr()
  # Reading takes more stack than writing.
  stack_limit <- Cstack_info()[["size"]] / 2
  function(reference) {
    if (typeof(reference) == "environment") {
      return(place_name(reference, places, stack_limit))
    } else if (typeof(reference) != "externalptr") {
      found("a weak reference")
    } else if (as.character(list(reference)) == address_of(NULL)) {
      # By this pointer a data.table tells whether it has been copied.
      return(c("data.table", address_of(reference)))
    } else if (!is.null(problems[[address_of(reference)]])) {
      return(c("problems", address_of(reference)))
    } else if (!is_null_pointer(reference) && !identical(reference, class_key)) {
      report_pointer(reference, open, connection_bytes, found)
    }
    NULL
  }
}

place_name <- function(place, places, stack_limit) {
  if (isTRUE(Cstack_info()[[2L]] > stack_limit)) stop("it is nested too deeply")
  for (name in names(places)) if (identical(place, places[[name]])) return(name)
}

# A connection that is closed already is no loss.
report_pointer <- function(pointer, open, connection_bytes, found) {
  live <- Find(function(connection) identical(attr(connection, "conn_id"), pointer), open)
  if (!is.null(live)) {
    found("a connection", as.integer(live))
  } else if (!identical(serialize(pointer, NULL), connection_bytes)) {
    found("an external pointer")
  }
}

is_null_pointer <- function(pointer) grepl("<pointer: (\\(nil\\)|(0x)?0+)>", as.character(list(pointer)))

# Most data is plainly free of references, and need not be gone through twice.
is_plain <- function(value, depth = 0L) {
  if (depth > 4L || !(is.null(value) || is.atomic(value) || typeof(value) == "list")) return(FALSE)
  parts <- c(if (is.list(value)) unclass(value), attributes(value), use.names = FALSE)
  length(parts) <= 2000L && all(vapply(parts, is_plain, NA, depth + 1L))
}

# Gives a function that writes a value to nowhere, and tells what it met.
new_probe <- function(nowhere, problems) {
  met <- new.env(parent = emptyenv())
  hook <- reference_hook(function(kind, number = NULL) {
    met$kinds <- union(met$kinds, kind)
    met$numbers <- union(met$numbers, number)
  }, problems)
  function(value) {
    release(met)
    tryCatch(serialize(value, nowhere, xdr = FALSE, refhook = hook), error = function(error) {
      met$failure <- sub("^C stack usage.*", "it is nested too deeply", conditionMessage(error))
    })
    as.list(met)
  }
}

# Takes out of `values` what is of no use without this process. Gives each loss, with its name, note and connections.
sift <- function(values, probe, label = "%s") {
  seen <- peek_all(values)
  on.exit(seen[] <- list(NULL))
  suspects <- sorted(setdiff(names(values), names(seen)[vapply(seen, is_plain, NA)]))
  if (!length(probe(copy_bindings(values, names = suspects)))) return(list())
  losses <- lapply(suspects, function(name) {
    met <- probe(copy_bindings(values, names = name))
    if (!length(met)) return(NULL)
    kinds <- paste(met$kinds, collapse = " and ")
    is_handle <- typeof(seen[[name]]) %in% c("externalptr", "weakref") ||
      is.integer(seen[[name]]) && "connection" %in% oldClass(seen[[name]])
    if (is_handle || !is.null(met$failure)) rm(list = name, envir = values)
    note <- if (!is.null(met$failure)) {
      paste0("cannot be saved: ", met$failure, ".")
    } else if (is_handle) {
      paste0("is ", kinds, ", which cannot be saved.")
    } else {
      paste0("holds ", kinds, ", which cannot be saved. The rest of it is kept.")
    }
    name <- sprintf(label, name)
    list(name = name, note = paste0("`", name, "` ", note), connections = if (!is_handle) met$numbers)
  })
  losses[lengths(losses) > 0L]
}

# What is open, though no variable need hold it.
open_outputs <- function() {
  names <- c(
    paste0(names(grDevices::dev.list()), "() device", recycle0 = TRUE),
    if (sink.number() > 0L || sink.number("message") != 2L) "sink()"
  )
  lapply(unique(names), function(name) list(name = name, note = paste("An open", name, "cannot be saved.")))
}

# This generator makes two numbers at a time, and keeps the second where R code cannot read it.
spare_normal <- function() {
  note <- "The Box-Muller generator may hold a spare number, which cannot be saved. Set the seed again."
  if (RNGkind()[[2L]] == "Box-Muller") list(list(name = "RNGkind()", note = note))
}

# A connection is only a number, and one inside a list would reach whatever is next opened under that number. So the
# number goes to a file that cannot be opened.
block_connections <- function(numbers) {
  path <- file.path(nullfile(), "this connection was closed when the kernel slept")
  made <- list()
  while (!all(numbers %in% channel$all_connections())) made <- c(made, list(file(path, raw = TRUE)))
  is_needed <- vapply(made, as.integer, 0L) %in% numbers
  lapply(made[!is_needed], close)
  origin$blocked <- made[is_needed]
}
