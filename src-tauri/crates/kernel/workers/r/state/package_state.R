# What cells changed inside packages. It is found from the names in the statements that ran, and saved as it is now.

setter_words <- "set|reset|use|register|enable|disable|init|config|configure|update|add|options?"
setter_pattern <- sprintf("(^|[._])(%s)([._A-Z]|$)|^d?q?set", setter_words)
draw_pattern <- "sample|rnorm|runif|rand|shuffle|boot|simul"
wrapper_names <- c("invisible", "suppressMessages", "suppressWarnings", "try", "(", "{", "print")
# R itself sets up the state of these, or a snapshot has it by other means.
standard_packages <- c("base", "compiler", "datasets", "graphics", "grid", "methods")

# What has been learnt from the statements so far. A snapshot carries it on.
#   places:  environments inside packages, each as a package's name and the names that lead from there
#   getters: for a compiled setter, named "package::name", the function that reads its setting
#   calls:   calls of compiled setters that have no such function, which a wake repeats
#   patched: bindings in packages, as c("stats", name) or c("package:stats", name)
journal <- list2env(list(places = list(), getters = list(), calls = list(), patched = list()), parent = emptyenv())

read_statements <- function() {
  statements <- unlist(lapply(cell$statements, with_sourced), recursive = FALSE)
  cell$statements <- list()
  words <- lapply(statements, all.names)
  heads <- lapply(statements, top_calls)
  head_words <- unlist(lapply(unlist(heads), function(call) all.names(call[[1L]])))
  for (found in package_objects(unlist(words))) {
    or_nothing(note_object(found$package, found$name, found$name %in% head_words))
  }
  for (at in seq_along(statements)) {
    note_draws(words[[at]])
    for (call in heads[[at]]) or_nothing(note_call(call, unlist(words[-seq_len(at)])))
    if (any(c("assignInNamespace", "unlockBinding") %in% words[[at]])) note_patches(statements[[at]])
  }
}

# The statement, or those of the file that it reads.
with_sourced <- function(statement) {
  is_source <- is.call(statement) && identical(statement[[1L]], quote(source)) && length(statement) > 1L
  path <- if (is_source && is.character(statement[[2L]]) && file.exists(statement[[2L]])) statement[[2L]]
  if (is.null(path)) list(statement) else as.list(or_nothing(parse(path, keep.source = FALSE)))
}

# The outermost calls that a statement is sure to have made.
top_calls <- function(statement) {
  if (!is.call(statement)) return(list())
  head <- if (is.name(statement[[1L]])) as.character(statement[[1L]]) else ""
  if (head %in% wrapper_names) return(unlist(lapply(as.list(statement)[-1L], top_calls)))
  if (head %in% c("<-", "=")) return(top_calls(statement[[3L]]))
  list(statement)
}

call_name <- function(call) rev(c("", all.names(call[[1L]])))[[1L]]
is_setter <- function(name) grepl(setter_pattern, name)

# The objects of packages that the words name, through the search path or after `::`.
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

note_object <- function(package, name, is_head) {
  path <- c(package, name)
  object <- get(name, asNamespace(package))
  if (!is.function(object)) {
    note_place(path)
  } else if (is_setter(name)) {
    if (!note_writes(path, 2L) && is_compiled(object)) note_getter(package, name)
  } else if (is_head) {
    note_writes(path, 0L)
  }
}

note_getter <- function(package, setter) {
  getter <- sub("set", "get", setter, fixed = TRUE)
  if (getter != setter && getter %in% getNamespaceExports(package)) {
    journal$getters[[paste0(package, "::", setter)]] <- getter
  }
}

is_compiled <- function(fun) any(c(".Call", ".External", ".External2", ".C") %in% all.names(body(fun)))

# Where an object keeps its state: in itself, or in the environment of a closure or of a list of closures.
state_place <- function(object) {
  if (typeof(object) == "list") object <- Find(function(part) typeof(part) == "closure", unclass(object))
  if (typeof(object) == "closure") environment(object) else if (typeof(object) == "environment") object
}

follow_path <- function(path) {
  Reduce(function(place, name) state_place(get(name, place)), path[-1L], asNamespace(path[[1L]]))
}

note_place <- function(path) {
  place <- follow_path(path)
  is_private <- !is.null(place) && !is_shared_place(place)
  if (is_private) journal$places[[paste(path, collapse = "::")]] <- path
  is_private
}

# Notes the environments that a function assigns into, itself or through those it calls. Tells whether there is one.
note_writes <- function(path, depth) {
  fun <- get(path[[length(path)]], follow_path(path[-length(path)]))
  if (typeof(fun) != "closure" || environmentName(topenv(environment(fun))) %in% standard_packages) return(FALSE)
  words <- unique(all.names(body(fun)))
  is_written <- "<<-" %in% words && note_place(path)
  words <- words[!vapply(words, exists, NA, baseenv())]
  any(is_written, vapply(words, note_write, NA, fun, path, depth))
}

# For one name in the body of the function at `path`.
note_write <- function(word, fun, path, depth) {
  object <- get0(word, environment(fun))
  if (is.null(object) || identical(object, get0(word, globalenv(), inherits = FALSE))) return(FALSE)
  if (is.function(object)) return(depth > 0L && note_writes(c(path, word), depth - 1L))
  if (is.null(state_place(object))) return(note_rebinding(word, fun))
  assigns(fun, word, "[$[].* <<?- |\\$set") && note_place(c(path, word))
}

note_rebinding <- function(word, fun) {
  place <- environment(fun)
  isNamespace(place) && assigns(fun, word, " <<- ") && note_patch(getNamespaceName(place), word)
}

assigns <- function(fun, name, how) {
  lines <- deparse(body(fun), width.cutoff = 500L)
  pattern <- sprintf("\\Q%s\\E(%s)|(assign|poke|bind|options)\\w*\\(.*\\Q%s\\E", name, how, name)
  any(grepl(pattern, lines, perl = TRUE))
}

note_patch <- function(package, name) {
  journal$patched[[paste0(package, "::", name)]] <- unname(c(package, name))
  TRUE
}

note_patches <- function(statement) {
  text <- paste(deparse(statement), collapse = " ")
  words <- strsplit(text, "[^[:alnum:]._]+")[[1L]]
  quoted <- words[vapply(paste0("\"", words, "\""), grepl, NA, text, fixed = TRUE)]
  for (package in intersect(words, loadedNamespaces())) {
    place <- if ("package" %in% words) paste0("package:", package) else package
    for (name in intersect(quoted, names(asNamespace(package)))) note_patch(place, name)
  }
}

patched_place <- function(name) if (startsWith(name, "package:")) as.environment(name) else asNamespace(name)

# The package's function that a call names. In `options$set(...)` there is none, since that `set` is the object's own.
called_function <- function(call, name) {
  words <- all.names(call[[1L]])
  if (is.name(call[[1L]])) return(Find(function(object) object$name == name, package_objects(words)))
  if (length(words) == 3L && words[[1L]] %in% c("::", ":::")) {
    Find(function(object) identical(c(object$package, object$name), words[-1L]), package_objects(words))
  }
}

note_call <- function(call, later_words) {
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

# With a table or the like as an argument, a call changes that, and it is saved like any variable.
are_constants <- function(arguments, variables) {
  values <- mget(as.character(variables), globalenv(), inherits = TRUE, ifnotfound = list(list()))
  functions <- setdiff(unlist(lapply(arguments, all.names)), variables)
  is_small <- vapply(values, function(value) is.atomic(value) && length(value) <= 100L, NA)
  all(is_small, functions %in% c("c", "list", "-", ":", "*", "/", "^"))
}

# Seeding again would repeat numbers that were already used.
note_draws <- function(words) {
  seeds <- grep("seed", names(journal$calls), ignore.case = TRUE, value = TRUE)
  if (!length(seeds) || !any(grepl(draw_pattern, words))) return()
  for (key in seeds) journal$calls[[key]]$problem <- "numbers were drawn after it"
}

# The environments of `journal$places` that exist now. A snapshot refers to them by name.
package_places <- function() {
  loaded <- Filter(function(path) isNamespaceLoaded(path[[1L]]), journal$places)
  Filter(Negate(is.null), lapply(loaded, function(path) or_nothing(follow_path(path))))
}

# A package's own functions and environments are its machinery, which it sets up when it loads.
settings_in <- function(place) {
  names <- bound_names(place)
  names <- names[names != "..." & !vapply(names, bindingIsActive, NA, place)]
  values <- lapply(`names<-`(names, names), function(name) or_nothing(get(name, place)))
  is_machinery <- function(value) is.environment(value) || is.function(value) && !is_from_cell(value)
  list2env(Filter(Negate(is_machinery), values), parent = emptyenv())
}

describe_package_state <- function() {
  read_getter <- function(getter, key) or_nothing(list(getExportedValue(sub("::.*", "", key), getter)()))
  read_patch <- function(pair) or_nothing(list(get(pair[[2L]], patched_place(pair[[1L]]))))
  patched <- Filter(function(pair) pair[[1L]] %in% c(loadedNamespaces(), search()), journal$patched)
  list(
    places = lapply(package_places(), settings_in),
    getters = Map(read_getter, journal$getters, names(journal$getters)),
    patched = lapply(patched, read_patch)
  )
}

# A pointer in a package's environment is made anew when the package loads. A connection is not.
package_losses <- function(state, probe) {
  losses <- list()
  for (key in names(state$places)) {
    for (loss in sift(state$places[[key]], probe)) {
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
    restoring(call$label, do.call(get(call$name, asNamespace(call$package)), call$arguments))
  }
  for (key in names(Filter(length, state$getters))) {
    restoring(paste0(sub(".*::", "", key), "("), restore_by_setter(key, state$getters[[key]][[1L]]))
  }
  for (key in names(Filter(length, state$patched))) {
    pair <- journal$patched[[key]]
    restoring(key, set_binding(patched_place(pair[[1L]]), pair[[2L]], state$patched[[key]][[1L]]))
  }
  for (key in names(state$places)) restoring(key, restore_bindings(state$places[[key]], journal$places[[key]]))
}

restore_by_setter <- function(key, value) {
  package <- sub("::.*", "", key)
  getter <- getExportedValue(package, journal$getters[[key]])
  if (!identical(getter(), value)) getExportedValue(package, sub(".*::", "", key))(value)
  if (!identical(getter(), value)) stop("the package did not take the old value")
}

restore_bindings <- function(values, path) {
  if (path[[1L]] %in% waking$changed_packages) stop("the package has another version")
  place <- follow_path(path)
  for (name in names(values)) {
    if (name %in% bound_names(place)) set_binding(place, name, values[[name]]) else assign(name, values[[name]], place)
  }
}

restoring <- function(name, step) {
  if (!noting(paste0("`", name, "` could not be restored"), step)) waking$lost <- c(waking$lost, name)
}
