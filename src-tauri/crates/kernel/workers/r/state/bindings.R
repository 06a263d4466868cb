# Moves and inspects bindings without forcing a promise or reading an active binding.

sorted <- function(names) sort(as.character(names), method = "radix")

# names() would call a method of the environment's class.
bound_names <- function(env) ls(envir = env, all.names = TRUE, sorted = FALSE)

copy_bindings <- function(from, to = new.env(parent = emptyenv()), names = sorted(base::names(from))) {
  import <- function(names) {
    tryCatch(is.null(.Internal(importIntoEnv(to, names, from, names))), error = function(error) FALSE)
  }
  # importIntoEnv() refuses a number that compiled code left unboxed, as a loop does. Such a binding is safe to read.
  if (!import(names)) for (name in names) if (!import(name)) assign(name, from[[name]], envir = to)
  to
}

# Empties a temporary environment. While it refers to a value, R would copy that value when a cell next changes it.
clear_bindings <- function(env) rm(list = names(env), envir = env)

# Returns the values as a list, without active bindings. A promise yields its code, except in the global environment.
peek_bindings <- function(env, names = sorted(bound_names(env))) {
  names <- names[names != "..." & !vapply(names, bindingIsActive, NA, env)]
  listing <- as.call(c(quote(list), lapply(names, as.name)))
  `names<-`(as.vector(do.call(substitute, list(listing, env)), "list")[-1L], names)
}

address_of <- function(value) format.default(.Internal(address(value)))

is_shared_environment <- function(env) {
  if (isNamespace(env) || identical(env, worker)) return(TRUE)
  nzchar(environmentName(env)) && any(vapply(search_environments(), identical, NA, env))
}

search_environments <- function() c(emptyenv(), lapply(seq_along(search()), as.environment))

# Returns the text with a placeholder for the workspace's path. Returns NULL if it has no such path, or is too long or
# malformed to be a path.
marked_paths <- function(text) {
  if (any(nchar(text, "bytes") > 4096L, na.rm = TRUE) || !all(validEnc(text)) || "bytes" %in% Encoding(text)) {
    return(NULL)
  }
  paths <- try_or(portable(text))
  if (!identical(paths, text)) paths
}

# Prepares an environment's bindings for saving. serialize() preserves sharing only for environments, so a second name
# for a vector or a list is saved as an alias.
pack_bindings <- function(env) {
  values <- copy_bindings(env)
  seen <- peek_bindings(values)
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
  list(values = values, aliases = aliases, marked = marked, locked = names[vapply(names, bindingIsLocked, NA, env)])
}

unpack_bindings <- function(packed, env) {
  values <- packed$values
  for (name in intersect(packed$marked, names(values))) assign(name, local_paths(values[[name]]), envir = values)
  for (name in names(packed$aliases)) assign(name, values[[packed$aliases[[name]]]], envir = values)
  rm(list = intersect(names(values), names(env)), envir = env)
  copy_bindings(values, env)
  for (name in intersect(packed$locked, names(values))) lockBinding(name, env)
  clear_bindings(values)
}
