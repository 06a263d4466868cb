# Sets R up, and serves the app's requests until they end.

worker_version <- "1"
host_version <- "1"

serve <- function() {
  suspendInterrupts({
    use_utf8_locale()
    settings <- take_settings()
    connect(settings)
    prefer_library(settings[["R_LIBRARY"]])
    cell$sandbox <- settings[["SANDBOX"]]
    cell$writable <- strsplit(or_else(settings[["WRITABLE"]], ""), "\n", fixed = TRUE)[[1L]]
    stand_in_for_console()
    log_accesses()
    if (!is.null(settings[["ORIGINALS"]])) {
      load_files("originals")
      close_originals(strsplit(settings[["ORIGINALS"]], "\n", fixed = TRUE)[[1L]])
    }
    note_origin()
    send(list(type = "ready", environment = describe_environment(), libraries = I(.libPaths())))
    while (!is.null(request <- receive())) {
      switch(request[["type"]],
        execute = execute(request[["code"]], request[["revision"]]),
        query = reply(request)
      )
    }
    # The cells' own devices and files are written out on the way.
    console_quit("no", 0L, runLast = FALSE)
  })
}

take_settings <- function() {
  names <- c("IN", "OUT", "MARKER", "INTERRUPT", "R_LIBRARY", "SANDBOX", "WRITABLE", "ORIGINALS")
  variables <- paste0("ASSAY_WORKER_", names)
  values <- `names<-`(Sys.getenv(variables), names)
  Sys.unsetenv(variables)
  as.list(values[nzchar(values)])
}

stand_in_for_console <- function() {
  options(keep.source = TRUE, pager = page_files, help_type = "text", menu.graphics = FALSE)
  replace_function("base", "quit", end_cell)
  replace_function("base", "q", end_cell)
  replace_function("base", "warnings", last_warnings)
  replace_function("base", ".traceback", last_traceback)
  replace_function("utils", "View", view_table)
  if (.Platform$OS.type == "unix") make_commands_interruptible()
  watch_figures()
  route_irdisplay()
  route_prompts()
  route_installs()
  provide_host()
}

# How things stood before the first cell. A snapshot holds only what differs.
origin <- new.env(parent = emptyenv())

note_origin <- function() {
  origin$workspace <- getwd()
  origin$options <- as.list(.Options)
  origin$variables <- raw_variables()
  origin$libraries <- .libPaths()
  origin$locale <- Sys.getlocale()
  origin$search <- search()
}

# Sys.getenv() fails on a value that is not text.
raw_variables <- function() .Internal(Sys.getenv(character(), ""))

describe_environment <- function() {
  list(
    runtime_version = paste(R.version$major, R.version$minor, sep = "."),
    interpreter = "",
    prefix = R.home(),
    base_prefix = R.home(),
    locale = Sys.getlocale("LC_CTYPE"),
    worker_version = worker_version,
    host_version = host_version
  )
}

# The kernel's variables are worth more than any query.
reply <- function(request) {
  usage$is_stale <- TRUE
  frame <- list(type = "reply", id = request[["id"]])
  tryCatch(
    send(c(frame, list(result = suppressMessages(suppressWarnings(query_result(request)))))),
    error = function(error) send(c(frame, error = conditionMessage(error)))
  )
}

query_result <- function(request) {
  if (request[["what"]] == "flush") return(answer_flush())
  if (request[["what"]] == "log_accesses") return(NULL)
  if (request[["what"]] %in% c("weigh", "save", "load")) return(state_result(request))
  if (request[["what"]] == "chunk") {
    if (is.null(worker$answer_chunk)) load_files("chunks")
    return(answer_chunk(request))
  }
  if (is.null(worker$answer_table)) {
    names <- c("lookup", "context", "completion", "signatures", "variables", "tables", "figures")
    load_files(file.path("queries", names))
  }
  switch(request[["what"]],
    complete = answer_complete(request[["code"]], request[["cursor"]]),
    signature = answer_signature(request[["code"]], request[["cursor"]]),
    variables = answer_variables(),
    table = answer_table(request[["name"]], or_else(request[["offset"]], 0), or_else(request[["limit"]], 100)),
    figure = answer_figure(request),
    stop("The R kernel has no query ", sQuote(request[["what"]], FALSE), ".")
  )
}

state_result <- function(request) {
  if (is.null(worker$answer_weigh)) {
    names <- c("bindings", "losses", "settings", "search", "libraries", "package_state", "attachments", "snapshot")
    load_files(file.path("state", c(names, "weigh")))
  }
  switch(request[["what"]],
    weigh = answer_weigh(),
    save = answer_save(request[["path"]]),
    load = answer_load(request[["path"]])
  )
}
