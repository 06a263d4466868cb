# Writes and reads a snapshot. It has a signature, a prelude with what must be restored first, all values as one graph,
# and an end mark.

snapshot_signature <- charToRaw("Assay R snapshot 1\n")
snapshot_end <- charToRaw("End of snapshot\n")
load_state <- new.env(parent = emptyenv())

add_note <- function(...) load_state$notes <- c(load_state$notes, paste0(...))

# Runs a step and returns whether it worked. A failure adds a note for the user, and loading continues.
try_noting_failure <- function(failure, step) {
  tryCatch(
    {
      force(step)
      TRUE
    },
    error = function(error) {
      add_note(failure, ": ", conditionMessage(error))
      FALSE
    }
  )
}

field_of <- function(losses, field) unlist(lapply(losses, `[[`, field), use.names = FALSE)
text_array <- function(text) I(unique(as.character(text)))

answer_save <- function(path) {
  read_statements()
  places <- lapply(c(list(global = globalenv()), attached_data()), pack_bindings)
  on.exit(for (env in places) clear_bindings(env$values))
  graph <- list(
    places = places, options = list2env(changed_options(), parent = emptyenv()),
    methods = registered_methods(), libraries = describe_libraries(), packages = describe_package_state(),
    files = temporary_files()
  )
  problems <- parsing_problems(c(lapply(places, `[[`, "values"), graph$libraries, graph$options))
  losses <- c(find_losses(graph, problems), open_outputs(), box_muller_loss())
  for (key in names(places)) {
    aliases <- places[[key]]$aliases
    graph$places[[key]]$aliases <- aliases <- aliases[names(aliases) %in% names(places[[key]]$values)]
    rm(list = names(aliases), envir = places[[key]]$values)
  }
  notes <- c(field_of(losses, "note"), if (is.null(graph$files)) temporary_files_note)
  prelude <- list(
    settings = describe_settings(), packages = describe_packages(), search = describe_search(),
    lost = field_of(losses, "name"), notes = notes, connections = field_of(losses, "connections"),
    journal = as.list(journal), problems = problems
  )
  write_snapshot(path, prelude, graph)
  list(unsaved = text_array(prelude$lost), notes = text_array(notes))
}

find_losses <- function(graph, problems) {
  nowhere <- file(nullfile(), "wb", raw = TRUE)
  on.exit(close(nowhere))
  probe <- new_reference_probe(nowhere, problems)
  c(
    unlist(lapply(unname(graph$places), function(env) remove_unsavable(env$values, probe)), recursive = FALSE),
    remove_unsavable(graph$options, probe, "options(%s)"),
    remove_unsavable(graph$methods, probe),
    remove_unsavable(graph$libraries, probe),
    package_losses(graph$packages, probe)
  )
}

temporary_files_note <- "The files in tempdir() are too large to be saved. Keep those that you need in the workspace."

write_snapshot <- function(path, prelude, graph) {
  hook <- reference_hook(function(...) NULL, prelude$problems)
  failed <- function(condition) stop("The snapshot could not be written: ", conditionMessage(condition), call. = FALSE)
  stream <- NULL
  on.exit(if (!is.null(stream)) try_or(close(stream)))
  # R reports a failed open, a short write and a failed close as warnings.
  tryCatch(
    {
      stream <- file(path, "wb", raw = TRUE)
      writeBin(snapshot_signature, stream)
      serialize(prelude, stream, xdr = FALSE)
      serialize(graph, stream, xdr = FALSE, refhook = hook)
      writeBin(snapshot_end, stream)
    },
    error = failed, warning = failed
  )
  written <- stream
  stream <- NULL
  status <- tryCatch(close(written), error = failed)
  if (isTRUE(status != 0L)) failed(simpleError("its last bytes were refused. The disk may be full."))
}

answer_load <- function(path) {
  load_state$notes <- load_state$lost <- NULL
  load_state$pointers <- list()
  snapshot <- read_snapshot(path)
  graph <- snapshot$graph
  try_noting_failure("Lost connections could not be set aside", block_connections(snapshot$prelude$connections))
  try_noting_failure("The files in tempdir() could not be restored", restore_temporary_files(graph$files))
  if (isNamespaceLoaded("vroom")) accept_problem_tables()
  restore_package_state(graph$packages)
  restore_options(as.list(graph$options, all.names = TRUE))
  restore_methods(graph$methods)
  restore_libraries(graph$libraries)
  rm(list = names(globalenv()), envir = globalenv())
  for (key in rev(names(graph$places))) {
    packed <- graph$places[[key]]
    if (length(load_state$pointers) && isNamespaceLoaded("data.table")) {
      try_noting_failure("Some data.tables need setDT() before they can grow", reallocate_tables(packed$values))
    }
    env <- snapshot$places[[key]]
    unpack_bindings(packed, env)
    restore_classes(env)
  }
  lost <- c(snapshot$prelude$lost, load_state$lost)
  list(lost = text_array(lost), notes = text_array(c(load_state$notes, snapshot$prelude$notes)))
}

read_snapshot <- function(path) {
  stream <- tryCatch(file(path, "rb", raw = TRUE), warning = function(warning) {
    stop("The snapshot could not be read: ", conditionMessage(warning), call. = FALSE)
  })
  on.exit(close(stream))
  expect_mark(stream, snapshot_signature, "it does not start as this version's R snapshots do")
  prelude <- read_part(stream)
  restore_settings(prelude$settings)
  restore_packages(prelude$packages)
  places <- c(list(global = globalenv(), worker = worker, autoloads = .AutoloadEnv), restore_search(prelude$search))
  list2env(as.list(prelude$journal), journal)
  in_packages <- package_environments()
  graph <- read_part(stream, function(name) {
    switch(name[[1L]],
      data.table = table_pointer(paste(name, collapse = " "), attr(stream, "conn_id")),
      problems = prelude$problems[[name[[2L]]]],
      or_else(c(places, in_packages)[[name]], new.env())
    )
  })
  expect_mark(stream, snapshot_end, "its end is missing")
  list(prelude = prelude, graph = graph, places = places)
}

# Returns a null pointer, the same one for all tables that shared a pointer. `model` is any external pointer.
table_pointer <- function(key, model) {
  if (is.null(load_state$pointers[[key]])) load_state$pointers[[key]] <- unserialize(serialize(model, NULL))
  load_state$pointers[[key]]
}

damaged <- function(cause) stop("The snapshot is damaged: ", cause, ".", call. = FALSE)

expect_mark <- function(stream, mark, cause) if (!identical(readBin(stream, "raw", length(mark)), mark)) damaged(cause)

read_part <- function(stream, hook = NULL) {
  tryCatch(
    withCallingHandlers(unserialize(stream, hook), warning = function(warning) add_note(conditionMessage(warning))),
    error = function(error) {
      cause <- conditionMessage(error)
      if (grepl("allocate|memory", cause)) stop("The snapshot does not fit in memory: ", cause, call. = FALSE)
      damaged(paste0("it is cut short or has been changed (", cause, ")"))
    }
  )
}
