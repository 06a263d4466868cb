# What a value holds: a list's items, an environment's bindings or an object's slots. None of the user's code runs.
#
# A member's key is its name after a dot, or else its position from 1. A name still finds it after others were added.

answer_members <- function(name, path, offset, limit) {
  members <- members_of(find_variable(name, path))
  positions <- offset + seq_len(max(min(limit, members$count - offset), 0))
  names <- or_else(members$names(), character())
  labels <- names[positions]
  is_named <- !is.na(labels) & nzchar(labels)
  is_key <- is_named & validUTF8(labels) & match(labels, names) == positions
  keys <- ifelse(is_key, paste0(".", labels), sprintf("%.0f", positions))
  labels <- ifelse(is_named, shorten(labels, max_preview), sprintf("[[%.0f]]", positions))
  describe <- function(key, label, at) describe_variable(key, label, members$get(at, names[at]))
  list(items = Map(describe, keys, labels, positions, USE.NAMES = FALSE), count = members$count)
}

# Returns the variable, or the member of it that the keys lead to.
find_variable <- function(name, path) {
  if (!nzchar(name) || !exists(name, envir = globalenv(), inherits = FALSE)) {
    stop("There is no variable ", sQuote(name, FALSE), ". Run the cell that makes it.")
  }
  value <- peek_binding(globalenv(), name)
  for (key in path) {
    members <- members_of(value)
    names <- or_else(members$names(), character())
    at <- if (startsWith(key, ".")) match(substring(key, 2L), names) else strtoi(key, 10L)
    if (is.na(at) || at < 1L || at > members$count) {
      stop(name, " no longer has the member ", sQuote(sub("^[.]", "", key), FALSE), ".")
    }
    value <- members$get(at, names[at])
  }
  value
}

# Returns the `count` of members, a function for their `names`, and one to `get` a member by its position and name.
members_of <- function(value) {
  # A reference class's object wraps an environment.
  if (isS4(value) && is.environment(attr(value, ".xData", exact = TRUE))) value <- attr(value, ".xData")
  if (typeof(value) == "environment") return(bindings_of(value))
  if (typeof(value) == "list") {
    names <- function() attr(value, "names")
    return(list(count = bare_length(value), names = names, get = function(at, name) .subset2(value, at)))
  }
  slots <- if (isS4(value) && !is.function(value)) setdiff(names(attributes(value)), "class")
  list(count = length(slots), names = function() slots, get = function(at, name) slot_value(value, name))
}

bindings_of <- function(env) {
  names <- ls(envir = env, sorted = FALSE)
  get_binding <- function(at, name) {
    # A reference class checks a field's type in an active binding, and keeps its value under this name.
    stored <- paste0(".->", name)
    peek_binding(env, if (exists(stored, envir = env, inherits = FALSE)) stored else name)
  }
  list(count = length(names), names = function() sort(names), get = get_binding)
}

# An attribute cannot be NULL, so R stores a symbol in its place.
slot_value <- function(object, name) {
  value <- attr(object, name, exact = TRUE)
  if (!identical(value, as.name("\001NULL\001"))) value
}
