# Saves what cells changed inside packages. The changes are found from the names in the statements that ran, and their
# current values are saved.

setter_words <- "set|reset|use|register|enable|disable|init|config|configure|update|add|options?"
setter_pattern <- sprintf("(^|[._])(%s)([._A-Z]|$)|^d?q?set", setter_words)
draw_pattern <- "sample|rnorm|runif|rand|shuffle|boot|simul"
wrapper_names <- c("invisible", "suppressMessages", "suppressWarnings", "try", "(", "{", "print")
# R itself sets up the state of these packages, or a snapshot saves it by other means.
standard_packages <- c("base", "compiler", "datasets", "graphics", "grid", "methods")

# What has been found in the statements so far. A snapshot saves it, under these names.
#   places:  environments inside packages, each as a package's name and the names that lead from there
#   getters: for a compiled setter, named "package::name", the function that reads its setting
#   calls:   calls of compiled setters that have no such function, which loading repeats
#   patched: bindings in packages, as c("stats", name) or c("package:stats", name)
journal <- list2env(list(places = list(), getters = list(), calls = list(), patched = list()), parent = emptyenv())

read_statements <- function() {
  statements <- unlist(lapply(cell$statements, with_sourced), recursive = FALSE)
  cell$statements <- list()
  words <- lapply(statements, all.names)
  heads <- lapply(statements, top_calls)
  head_words <- unlist(lapply(unlist(heads), function(call) all.names(call[[1L]])))
  for (found in package_objects(unlist(words))) {
    try_or(record_object(found$package, found$name, found$name %in% head_words))
  }
  for (at in seq_along(statements)) {
    record_draws(words[[at]])
    for (call in heads[[at]]) try_or(record_call(call, unlist(words[-seq_len(at)])))
    if (any(c("assignInNamespace", "unlockBinding") %in% words[[at]])) record_patches(statements[[at]])
  }
}

# Returns a list of the statement, or of the statements in the file if it is a call of source().
with_sourced <- function(statement) {
  is_source <- is.call(statement) && identical(statement[[1L]], quote(source)) && length(statement) > 1L
  path <- if (is_source && is.character(statement[[2L]]) && file.exists(statement[[2L]])) statement[[2L]]
  if (is.null(path)) list(statement) else as.list(try_or(parse(path, keep.source = FALSE)))
}

# Returns the outermost calls that a statement has certainly made.
top_calls <- function(statement) {
  if (!is.call(statement)) return(list())
  head <- if (is.name(statement[[1L]])) as.character(statement[[1L]]) else ""
  if (head %in% wrapper_names) return(unlist(lapply(as.list(statement)[-1L], top_calls)))
  if (head %in% c("<-", "=")) return(top_calls(statement[[3L]]))
  list(statement)
}

call_name <- function(call) rev(c("", all.names(call[[1L]])))[[1L]]
is_setter <- function(name) grepl(setter_pattern, name)

# Returns the objects of packages that the words name, through the search path or after `::`.
package_objects <- function(words) {
  loaded <- setdiff(loadedNamespaces(), standard_packages)
  at <- which(words %in% c("::", ":::"))
  pairs <- Map(c, words[at + 1L], words[at + 2L])
  for (package in loaded[paste0("package:", loaded) %in% search()]) {
    pairs <- c(pairs, Map(c, package, intersect(words, getNamespaceExports(package))))
  }
  pairs <- Filter(function(pair) length(pair) == 2L && pair[[1L]] %in% loaded, unique(unname(pairs)))
  lapply(pairs, function(pair) list(package = pair[[1L]], name = pair[[2L]]))
}

record_object <- function(package, name, is_head) {
  path <- c(package, name)
  object <- get(name, asNamespace(package))
  if (!is.function(object)) {
    record_environment(path)
  } else if (is_setter(name)) {
    if (!record_writes(path, 2L) && is_compiled(object)) record_getter(package, name)
  } else if (is_head) {
    record_writes(path, 0L)
  }
}

record_getter <- function(package, setter) {
  getter <- sub("set", "get", setter, fixed = TRUE)
  if (getter != setter && getter %in% getNamespaceExports(package)) {
    journal$getters[[paste0(package, "::", setter)]] <- getter
  }
}

is_compiled <- function(fun) any(c(".Call", ".External", ".External2", ".C") %in% all.names(body(fun)))

# Returns the environment in which an object keeps its state: itself, or that of a closure or a list of closures.
state_environment <- function(object) {
  if (typeof(object) == "list") object <- Find(function(part) typeof(part) == "closure", unclass(object))
  if (typeof(object) == "closure") environment(object) else if (typeof(object) == "environment") object
}

follow_path <- function(path) {
  Reduce(function(env, name) state_environment(get(name, env)), path[-1L], asNamespace(path[[1L]]))
}

record_environment <- function(path) {
  env <- follow_path(path)
  is_private <- !is.null(env) && !is_shared_environment(env)
  if (is_private) journal$places[[paste(path, collapse = "::")]] <- path
  is_private
}

# Records the environments that a function, or one that it calls, assigns into. Returns whether there are any.
record_writes <- function(path, depth) {
  fun <- get(path[[length(path)]], follow_path(path[-length(path)]))
  if (typeof(fun) != "closure" || environmentName(topenv(environment(fun))) %in% standard_packages) return(FALSE)
  words <- unique(all.names(body(fun)))
  is_written <- "<<-" %in% words && record_environment(path)
  words <- words[!vapply(words, exists, NA, baseenv())]
  any(is_written, vapply(words, record_write, NA, fun, path, depth))
}

# Does the work of record_writes() for one name in the body of the function at `path`.
record_write <- function(word, fun, path, depth) {
  object <- get0(word, environment(fun))
  if (is.null(object) || identical(object, get0(word, globalenv(), inherits = FALSE))) return(FALSE)
  if (is.function(object)) return(depth > 0L && record_writes(c(path, word), depth - 1L))
  if (is.null(state_environment(object))) return(record_rebinding(word, fun))
  assigns(fun, word, "[$[].* <<?- |\\$set") && record_environment(c(path, word))
}

record_rebinding <- function(word, fun) {
  env <- environment(fun)
  isNamespace(env) && assigns(fun, word, " <<- ") && record_patch(getNamespaceName(env), word)
}

assigns <- function(fun, name, how) {
  lines <- deparse(body(fun), width.cutoff = 500L)
  pattern <- sprintf("\\Q%s\\E(%s)|(assign|poke|bind|options)\\w*\\(.*\\Q%s\\E", name, how, name)
  any(grepl(pattern, lines, perl = TRUE))
}

record_patch <- function(package, name) {
  journal$patched[[paste0(package, "::", name)]] <- unname(c(package, name))
  TRUE
}

record_patches <- function(statement) {
  text <- paste(deparse(statement), collapse = " ")
  words <- strsplit(text, "[^[:alnum:]._]+")[[1L]]
  quoted <- words[vapply(paste0("\"", words, "\""), grepl, NA, text, fixed = TRUE)]
  for (package in intersect(words, loadedNamespaces())) {
    env <- if ("package" %in% words) paste0("package:", package) else package
    for (name in intersect(quoted, names(asNamespace(package)))) record_patch(env, name)
  }
}

patched_environment <- function(name) if (startsWith(name, "package:")) as.environment(name) else asNamespace(name)

# Returns the package function that a call names. `options$set(...)` names none, since that `set` belongs to an object.
called_function <- function(call, name) {
  words <- all.names(call[[1L]])
  if (is.name(call[[1L]])) return(Find(function(object) object$name == name, package_objects(words)))
  if (length(words) == 3L && words[[1L]] %in% c("::", ":::")) {
    Find(function(object) identical(c(object$package, object$name), words[-1L]), package_objects(words))
  }
}

record_call <- function(call, later_words) {
  name <- call_name(call)
  found <- if (is_setter(name)) called_function(call, name)
  key <- paste0(found$package, "::", name)
  if (is.null(found) || !is.null(journal$getters[[key]])) return()
  arguments <- as.list(call)[-1L]
  variables <- unlist(lapply(arguments, all.vars))
  if (!is_compiled(get(name, asNamespace(found$package))) || !are_constants(arguments, variables)) return()
  label <- substr(deparse(call, width.cutoff = 500L)[[1L]], 1L, 80L)
  journal$calls[[if (grepl("seed", name, ignore.case = TRUE)) key else label]] <- list(
    label = label, package = found$package, name = name, arguments = lapply(arguments, eval, globalenv()),
    problem = if (any(variables %in% later_words)) "its arguments may have changed since"
  )
}

# Whether the arguments are small constants. A call with a table or the like changes that argument, which is saved like
# any variable.
are_constants <- function(arguments, variables) {
  values <- mget(as.character(variables), globalenv(), inherits = TRUE, ifnotfound = list(list()))
  functions <- setdiff(unlist(lapply(arguments, all.names)), variables)
  is_small <- vapply(values, function(value) is.atomic(value) && length(value) <= 100L, NA)
  all(is_small, functions %in% c("c", "list", "-", ":", "*", "/", "^"))
}

# Marks seed calls as unrepeatable once numbers are drawn, since seeding again would repeat numbers already used.
record_draws <- function(words) {
  seeds <- grep("seed", names(journal$calls), ignore.case = TRUE, value = TRUE)
  if (!length(seeds) || !any(grepl(draw_pattern, words))) return()
  for (key in seeds) journal$calls[[key]]$problem <- "numbers were drawn after it"
}

# Returns the environments of `journal$places` that currently exist. A snapshot refers to them by name.
package_environments <- function() {
  loaded <- Filter(function(path) isNamespaceLoaded(path[[1L]]), journal$places)
  Filter(Negate(is.null), lapply(loaded, function(path) try_or(follow_path(path))))
}

# Returns an environment's data. A package's own functions and environments are left out, since it recreates them when
# it loads.
settings_in <- function(env) {
  names <- bound_names(env)
  names <- names[names != "..." & !vapply(names, bindingIsActive, NA, env)]
  values <- lapply(`names<-`(names, names), function(name) try_or(get(name, env)))
  is_internal <- function(value) is.environment(value) || is.function(value) && !is_from_cell(value)
  list2env(Filter(Negate(is_internal), values), parent = emptyenv())
}

describe_package_state <- function() {
  read_getter <- function(getter, key) try_or(list(getExportedValue(sub("::.*", "", key), getter)()))
  read_patch <- function(pair) try_or(list(get(pair[[2L]], patched_environment(pair[[1L]]))))
  patched <- Filter(function(pair) pair[[1L]] %in% c(loadedNamespaces(), search()), journal$patched)
  list(
    places = lapply(package_environments(), settings_in),
    getters = Map(read_getter, journal$getters, names(journal$getters)),
    patched = lapply(patched, read_patch)
  )
}

# Reports connections as lost, but not pointers, which a package recreates when it loads.
package_losses <- function(state, probe) {
  losses <- list()
  for (key in names(state$places)) {
    for (loss in remove_unsavable(state$places[[key]], probe)) {
      suppressWarnings(rm(list = loss$name, envir = state$places[[key]]))
      if (!grepl("connection", loss$note, fixed = TRUE)) next
      losses[[key]] <- list(name = key, note = paste0("`", key, "` holds a connection, which cannot be saved."))
    }
  }
  for (call in Filter(function(call) !is.null(call$problem), journal$calls)) {
    note <- paste0("What `", call$label, "` set cannot be saved: ", call$problem, ".")
    losses[[call$label]] <- list(name = call$label, note = note)
  }
  unname(losses)
}

restore_package_state <- function(state) {
  journal$calls <- Filter(function(call) is.null(call$problem), journal$calls)
  for (call in journal$calls) {
    try_restoring(call$label, do.call(get(call$name, asNamespace(call$package)), call$arguments))
  }
  for (key in names(Filter(length, state$getters))) {
    try_restoring(paste0(sub(".*::", "", key), "("), restore_by_setter(key, state$getters[[key]][[1L]]))
  }
  for (key in names(Filter(length, state$patched))) {
    pair <- journal$patched[[key]]
    try_restoring(key, set_binding(patched_environment(pair[[1L]]), pair[[2L]], state$patched[[key]][[1L]]))
  }
  for (key in names(state$places)) try_restoring(key, restore_bindings(state$places[[key]], journal$places[[key]]))
}

restore_by_setter <- function(key, value) {
  package <- sub("::.*", "", key)
  getter <- getExportedValue(package, journal$getters[[key]])
  if (!identical(getter(), value)) getExportedValue(package, sub(".*::", "", key))(value)
  if (!identical(getter(), value)) stop("the package did not take the old value")
}

restore_bindings <- function(values, path) {
  if (path[[1L]] %in% load_state$changed_packages) stop("the package has another version")
  env <- follow_path(path)
  for (name in names(values)) {
    if (name %in% bound_names(env)) set_binding(env, name, values[[name]]) else assign(name, values[[name]], env)
  }
}

try_restoring <- function(name, step) {
  is_restored <- try_noting_failure(paste0("`", name, "` could not be restored"), step)
  if (!is_restored) load_state$lost <- c(load_state$lost, name)
}
