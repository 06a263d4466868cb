# Finds what a name or an expression such as `fit$model` stands for, without running the user's code.

# Stands for an active binding, which is code.
active_binding <- structure(list(), class = "active binding")

is_package <- function(place) {
  identical(place, baseenv()) || isNamespace(place) || startsWith(or_else(attr(place, "name"), ""), "package:")
}

# A promise gives its expression, and stays unforced.
peek <- function(place, name) {
  if (!exists(name, envir = place, inherits = FALSE)) return(NULL)
  if (bindingIsActive(name, place)) return(active_binding)
  if (is_package(place)) return(get(name, envir = place))
  # substitute() does not look into the global environment, and only this copies a binding as it is.
  copy <- new.env(parent = emptyenv())
  copied <- or_nothing(is.null(.Internal(importIntoEnv(copy, name, place, name))), FALSE)
  # It fails on the bare numbers that compiled loops store.
  if (!copied) return(get(name, envir = place))
  on.exit(rm(list = name, envir = copy))
  do.call(substitute, list(as.name(name), copy))
}

search_path <- function() lapply(seq_along(search()), as.environment)

find_name <- function(name, wanted = Negate(is.null)) {
  for (place in search_path()) {
    value <- peek(place, name)
    if (wanted(value)) return(value)
  }
  NULL
}

# class() and inherits() on an S4 object would consult its methods.
has_class <- function(value, names) any(oldClass(value) %in% names)

member <- function(owner, key) {
  if (typeof(owner) == "environment" && is.character(key)) return(peek(owner, key))
  if (typeof(owner) == "list" && (is.character(key) || is.numeric(key))) or_nothing(.subset2(owner, key))
}

member_names <- function(owner) {
  if (typeof(owner) == "environment") return(ls(envir = owner, all.names = TRUE, sorted = FALSE))
  as.character(attr(owner, "names"))
}

resolve <- function(code) {
  if (is.name(code)) return(find_name(as.character(code)))
  if (!is.call(code) || length(code) != 3L || !is.name(code[[1L]])) return(NULL)
  key <- code[[3L]]
  switch(as.character(code[[1L]]),
    `$` = member(resolve(code[[2L]]), as.character(key)),
    `[[` = member(resolve(code[[2L]]), key),
    `@` = attr(resolve(code[[2L]]), as.character(key), exact = TRUE),
    `::` = ,
    `:::` = if (isNamespaceLoaded(as.character(code[[2L]]))) or_nothing(eval(code, baseenv()))
  )
}

resolve_function <- function(code) {
  value <- if (is.name(code)) find_name(as.character(code), is.function) else resolve(code)
  if (is.function(value)) value
}

parameters_of <- function(callee) formals(or_else(args(callee), function() NULL))
