# Replaces the R functions that need a console, a terminal or a writable library with the worker's own.

set_binding <- function(env, name, value) {
  locked <- bindingIsLocked(name, env)
  unlockBinding(name, env)
  assign(name, value, envir = env)
  if (locked) lockBinding(name, env)
}

# The replacement applies to `name()`, to `package::name()` and to the package's own calls.
replace_function <- function(package, name, replacement) {
  attached <- match(paste0("package:", package), search())
  for (env in c(asNamespace(package), if (!is.na(attached)) as.environment(attached))) {
    if (exists(name, envir = env, inherits = FALSE)) set_binding(env, name, replacement)
  }
}

when_loaded <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), function(...) action())
  if (isNamespaceLoaded(package)) action()
}
