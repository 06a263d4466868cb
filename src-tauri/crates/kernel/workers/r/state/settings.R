# Saves what cells changed in the process: its folder, libraries, environment variables, locale and options.

# A snapshot may be loaded in another workspace, so paths are saved with a placeholder for the workspace's folder.
workspace_mark <- "\001workspace"
temporary_mark <- "\001temporary"
inherited_mark <- "\001inherited"
locale_categories <- c("LC_COLLATE", "LC_CTYPE", "LC_MONETARY", "LC_NUMERIC", "LC_TIME")
reserved_variables <- "^ASSAY_|_PROXY$|^(R_SESSION_TMPDIR|TMPDIR|TMP|TEMP)$"

swap_prefix <- function(paths, from, to) {
  if (!is.character(paths) || is.object(paths)) return(paths)
  under <- which(startsWith(paste0(paths, "/"), paste0(from, "/")))
  if (length(under)) paths[under] <- sub(from, to, paths[under], fixed = TRUE)
  paths
}

portable <- function(paths) {
  swap_prefix(swap_prefix(paths, tempdir(), temporary_mark), startup$workspace, workspace_mark)
}

local_paths <- function(paths) {
  swap_prefix(swap_prefix(paths, temporary_mark, tempdir()), workspace_mark, startup$workspace)
}

# Returns the entries that differ, with NULL for those that were removed.
changes <- function(now, before) {
  names <- sorted(union(names(now), names(before)))
  names <- names[!vapply(names, function(name) identical(now[[name]], before[[name]]), NA)]
  lapply(`names<-`(names, names), function(name) now[[name]])
}

split_variables <- function(entries) {
  `names<-`(as.list(sub("^[^=]*=", "", entries, useBytes = TRUE)), sub("=.*", "", entries, useBytes = TRUE))
}

changed_variables <- function() {
  before <- split_variables(startup$variables)
  changed <- changes(split_variables(raw_variables()), before)
  changed <- changed[!grepl(reserved_variables, names(changed), ignore.case = TRUE)]
  # In a list of folders, save only what a cell added. On loading, it is put around the new worker's own list.
  for (name in grep("PATH$|^R_LIBS", intersect(names(changed), names(before)), value = TRUE)) {
    if (is.null(changed[[name]]) || !nzchar(before[[name]])) next
    changed[[name]] <- sub(before[[name]], inherited_mark, changed[[name]], fixed = TRUE, useBytes = TRUE)
  }
  lapply(changed, portable)
}

# An option that is a bare pointer belongs to a package's compiled code, which recreates it.
changed_options <- function() {
  lapply(Filter(function(value) typeof(value) != "externalptr", changes(options(), startup$options)), portable)
}

current_locale <- function() lapply(`names<-`(locale_categories, locale_categories), Sys.getlocale)

describe_settings <- function() {
  list(
    folder = portable(getwd()),
    libraries = if (!identical(.libPaths(), startup$libraries)) portable(.libPaths()),
    variables = changed_variables(),
    locale = if (Sys.getlocale() != startup$locale) current_locale(),
    # Some packages read their options only as they load.
    options = Filter(function(value) is.atomic(value) && is_plain(value), changed_options())
  )
}

restore_settings <- function(settings) {
  folder <- local_paths(settings$folder)
  try_noting_failure(paste("The working folder", folder, "is gone, so cells run in their first one"), setwd(folder))
  if (!is.null(settings$libraries)) {
    libraries <- local_paths(settings$libraries)
    assign(".lib.loc", unique(c(libraries[dir.exists(libraries)], .Library)), envir = environment(.libPaths))
    if (!any(packages$library %in% .libPaths())) prefer_library(packages$library)
  }
  for (name in names(settings$variables)) {
    value <- local_paths(settings$variables[[name]])
    if (is.null(value)) {
      Sys.unsetenv(name)
    } else {
      parts <- strsplit(paste0(value, inherited_mark), inherited_mark, fixed = TRUE, useBytes = TRUE)[[1L]]
      do.call(Sys.setenv, `names<-`(list(paste(parts, collapse = Sys.getenv(name))), name))
    }
  }
  for (name in names(settings$locale)) {
    locale <- settings$locale[[name]]
    if (!nzchar(Sys.setlocale(name, locale))) add_note("The locale ", locale, " is no longer available.")
  }
  restore_options(settings$options)
}

restore_options <- function(values) {
  for (name in names(values)) {
    # Leave an equal value in place, because compiled code may point into it.
    if (identical(getOption(name), values[[name]])) next
    try_noting_failure(paste("The option", name, "could not be set"), options(lapply(values[name], local_paths)))
  }
}
