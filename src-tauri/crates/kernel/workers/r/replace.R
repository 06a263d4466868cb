# Puts the worker's functions in place of those that need a console, a terminal or a writable library.

set_binding <- function(place, name, value) {
  locked <- bindingIsLocked(name, place)
  unlockBinding(name, place)
  assign(name, value, envir = place)
  if (locked) lockBinding(name, place)
}

# Reaches `name()`, `package::name()` and the package's own calls.
replace_function <- function(package, name, replacement) {
  attached <- match(paste0("package:", package), search())
  for (place in c(asNamespace(package), if (!is.na(attached)) as.environment(attached))) {
    if (exists(name, envir = place, inherits = FALSE)) set_binding(place, name, replacement)
  }
}

when_loaded <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), function(...) action())
  if (isNamespaceLoaded(package)) action()
}
