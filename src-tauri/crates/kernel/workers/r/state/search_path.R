# Saves and restores the loaded packages and the order of the search path.

# Returns the environments that attach() put on the path, named by their position from its end.
attached_data <- function() {
  path <- search()
  at <- which(!is_package_entry(path) & !path %in% c(".GlobalEnv", "Autoloads"))
  `names<-`(lapply(at, as.environment), sprintf("attached %d", length(path) - at))
}

is_package_entry <- function(path) startsWith(path, "package:") & substring(path, 9L) %in% loadedNamespaces()

package_version_text <- function(name) unname(getNamespaceVersion(name))

describe_packages <- function() {
  lapply(sorted(setdiff(loadedNamespaces(), "base")), function(name) {
    list(name = name, version = package_version_text(name), library = portable(dirname(getNamespaceInfo(name, "path"))))
  })
}

# Describes the entries of the search path, last entry first.
describe_search <- function() {
  path <- search()
  lapply(rev(seq_along(path)[-1L]), function(at) {
    entry <- list(name = path[[at]], key = sprintf("attached %d", length(path) - at))
    if (!is_package_entry(entry$name) || at == length(path)) return(entry)
    package <- substring(entry$name, 9L)
    env <- as.environment(at)
    left_out <- sorted(setdiff(getNamespaceExports(package), names(env)))
    c(entry, list(package = package, exclude = left_out, depends = env$.Depends))
  })
}

restore_packages <- function(saved) {
  for (package in saved) {
    name <- package$name
    try_noting_failure(paste("The package", name, "could not be loaded, so what needs it will fail"), {
      loadNamespace(name, lib.loc = c(.libPaths(), local_paths(package$library)))
      version <- package_version_text(name)
      if (version != package$version) {
        add_note(name, " was version ", package$version, " and is now ", version, ".")
        load_state$changed_packages <- c(load_state$changed_packages, name)
      }
    })
  }
}

# Rebuilds the search path from its end. Returns the environments for attached data, which are still empty.
restore_search <- function(entries) {
  places <- list()
  settled <- 0L
  for (entry in entries) {
    at <- length(search()) - settled
    if (search()[[at]] != entry$name) {
      if (is.null(entry$package)) {
        places[[entry$key]] <- attach(NULL, at + 1L, entry$name)
      } else if (!attach_package(entry, settled)) {
        next
      }
    } else if (is.null(entry$package)) {
      places[[entry$key]] <- as.environment(at)
    }
    settled <- settled + 1L
  }
  while (length(search()) > settled + 1L) detach(pos = 2L, force = TRUE)
  places
}

attach_package <- function(entry, settled) {
  if (!isNamespaceLoaded(entry$package)) return(FALSE)
  try_noting_failure(paste("The package", entry$package, "could not be attached"), {
    if (entry$name %in% search()) detach(entry$name, character.only = TRUE, force = TRUE)
    attachNamespace(entry$package, length(search()) - settled + 1L, entry$depends, exclude = entry$exclude)
  })
}
