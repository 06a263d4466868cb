# Moves and inspects bindings without forcing a promise or reading an active binding.

sorted <- function(names) sort(as.character(names), method = "radix")

# names() would call a method of the environment's class.
bound_names <- function(place) ls(envir = place, all.names = TRUE, sorted = FALSE)

copy_bindings <- function(from, to = new.env(parent = emptyenv()), names = sorted(base::names(from))) {
  import <- function(names) {
    tryCatch(is.null(.Internal(importIntoEnv(to, names, from, names))), error = function(error) FALSE)
  }
  # It refuses a number that compiled code has left unboxed, as a loop does. Such a binding is safe to read.
  if (!import(names)) for (name in names) if (!import(name)) assign(name, from[[name]], envir = to)
  to
}

# A value that is still referred to would be copied when a cell next changes it.
release <- function(place) rm(list = names(place), envir = place)

# The values as a list, without active bindings. A promise gives its code, except in the global environment.
peek_all <- function(place, names = sorted(bound_names(place))) {
  names <- names[names != "..." & !vapply(names, bindingIsActive, NA, place)]
  listing <- as.call(c(quote(list), lapply(names, as.name)))
  `names<-`(as.vector(do.call(substitute, list(listing, place)), "list")[-1L], names)
}

address_of <- function(value) format.default(.Internal(address(value)))

is_shared_place <- function(place) {
  if (isNamespace(place) || identical(place, worker)) return(TRUE)
  nzchar(environmentName(place)) && any(vapply(fixed_places(), identical, NA, place))
}

fixed_places <- function() c(emptyenv(), lapply(seq_along(search()), as.environment))

# The text with the workspace's path marked, or NULL if it has no such path, or is too long or malformed to hold one.
marked_paths <- function(text) {
  if (any(nchar(text, "bytes") > 4096L, na.rm = TRUE) || !all(validEnc(text)) || "bytes" %in% Encoding(text)) {
    return(NULL)
  }
  paths <- or_nothing(portable(text))
  if (!identical(paths, text)) paths
}

# serialize() keeps only environments shared, so a second name for a vector or a list is saved as a name.
pack <- function(place) {
  values <- copy_bindings(place)
  seen <- peek_all(values)
  addresses <- vapply(seen[vapply(seen, is.atomic, NA) | vapply(seen, is.list, NA)], address_of, "")
  repeated <- duplicated(addresses)
  aliases <- `names<-`(names(addresses)[match(addresses, addresses)], names(addresses))[repeated]
  marked <- character()
  for (at in which(vapply(seen, is.character, NA))) {
    paths <- if (!is.object(seen[[at]]) && length(seen[[at]]) <= 1000L) marked_paths(seen[[at]])
    if (is.null(paths)) next
    assign(names(seen)[[at]], paths, envir = values)
    marked <- c(marked, names(seen)[[at]])
  }
  seen[] <- list(NULL)
  names <- sorted(names(values))
  list(values = values, aliases = aliases, marked = marked, locked = names[vapply(names, bindingIsLocked, NA, place)])
}

unpack <- function(packed, place) {
  values <- packed$values
  for (name in intersect(packed$marked, names(values))) assign(name, local_paths(values[[name]]), envir = values)
  for (name in names(packed$aliases)) assign(name, values[[packed$aliases[[name]]]], envir = values)
  rm(list = intersect(names(values), names(place)), envir = place)
  copy_bindings(values, place)
  for (name in intersect(packed$locked, names(values))) lockBinding(name, place)
  release(values)
}
