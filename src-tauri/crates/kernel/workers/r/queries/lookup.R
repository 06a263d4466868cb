# Finds what a name or an expression such as `fit$model` stands for, without running the user's code.

# A placeholder for an active binding, since reading one would run code.
active_binding <- structure(list(), class = "active binding")

is_package <- function(env) {
  identical(env, baseenv()) || isNamespace(env) || startsWith(or_else(attr(env, "name"), ""), "package:")
}

# Returns a binding's value. For a promise it returns the expression, and does not force it.
peek_binding <- function(env, name) {
  if (!exists(name, envir = env, inherits = FALSE)) return(NULL)
  if (bindingIsActive(name, env)) return(active_binding)
  if (is_package(env)) return(get(name, envir = env))
  # substitute() does not look into the global environment, and only importIntoEnv() copies a binding unevaluated.
  copy <- new.env(parent = emptyenv())
  copied <- try_or(is.null(.Internal(importIntoEnv(copy, name, env, name))), FALSE)
  # importIntoEnv() fails on the unboxed numbers that compiled loops store, which are safe to read.
  if (!copied) return(get(name, envir = env))
  on.exit(rm(list = name, envir = copy))
  do.call(substitute, list(as.name(name), copy))
}

search_path <- function() lapply(seq_along(search()), as.environment)

find_name <- function(name, wanted = Negate(is.null)) {
  for (env in search_path()) {
    value <- peek_binding(env, name)
    if (wanted(value)) return(value)
  }
  NULL
}

# class() and inherits() on an S4 object would consult its methods.
has_class <- function(value, names) any(oldClass(value) %in% names)

member <- function(owner, key) {
  if (typeof(owner) == "environment" && is.character(key)) return(peek_binding(owner, key))
  if (typeof(owner) == "list" && (is.character(key) || is.numeric(key))) try_or(.subset2(owner, key))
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
    `:::` = if (isNamespaceLoaded(as.character(code[[2L]]))) try_or(eval(code, baseenv()))
  )
}

resolve_function <- function(code) {
  value <- if (is.name(code)) find_name(as.character(code), is.function) else resolve(code)
  if (is.function(value)) value
}

parameters_of <- function(callee) formals(or_else(args(callee), function() NULL))
