# Saves two things that values refer to outside R's memory: readr's parsing problems, and temporary files.

max_temporary_bytes <- 256 * 2^20

# readr keeps a table's parsing problems behind a pointer, but also accepts them as a table. This returns those tables,
# keyed by the pointer's address.
parsing_problems <- function(roots) {
  found <- new.env(parent = emptyenv())
  if (isNamespaceLoaded("vroom")) find_problems(roots, found, new.env(parent = emptyenv()), 0L)
  Filter(Negate(is.null), as.list(found))
}

find_problems <- function(value, found, visited, depth) {
  if (typeof(value) == "list") record_problems(value, found)
  if (depth < 10L) lapply(parts_of(value, visited), find_problems, found, visited, depth + 1L)
}

record_problems <- function(table, found) {
  pointer <- attr(table, "problems", exact = TRUE)
  if (typeof(pointer) != "externalptr" || is_null_pointer(pointer) || !is.null(found[[address_of(pointer)]])) return()
  found[[address_of(pointer)]] <- try_or(vroom::problems(`oldClass<-`(table, c("tbl_df", "tbl", "data.frame"))))
}

# Returns the lists, environments and functions that a value holds. Each environment is visited only once.
parts_of <- function(value, visited) {
  parts <- switch(typeof(value),
    list = unclass(value),
    closure = list(environment(value)),
    environment = if (!is_shared_environment(value) && is.null(visited[[address_of(value)]])) {
      visited[[address_of(value)]] <- TRUE
      peek_bindings(value)
    }
  )
  parts <- c(parts, attributes(value), use.names = FALSE)
  parts[vapply(parts, typeof, "") %in% c("list", "environment", "closure", "S4")]
}

# Makes vroom::problems() accept a table. Unlike readr, it otherwise accepts only the pointer.
accept_problem_tables <- function() {
  original <- vroom::problems
  replace_function("vroom", "problems", function(x = .Last.value, ...) {
    if (is.data.frame(attr(x, "problems"))) attr(x, "problems") else original(x, ...)
  })
}

# Returns the contents of the files in tempdir(), which differs in each process, or NULL if they are too large.
temporary_files <- function() {
  names <- list.files(tempdir(), recursive = TRUE, all.files = TRUE)
  sizes <- file.size(file.path(tempdir(), names))
  if (sum(sizes, na.rm = TRUE) > max_temporary_bytes) return(NULL)
  read <- function(name, size) if (size > 0) readBin(file.path(tempdir(), name), "raw", size) else raw()
  Map(read, names[!is.na(sizes)], sizes[!is.na(sizes)])
}

restore_temporary_files <- function(files) {
  for (name in names(files)) {
    path <- file.path(tempdir(), name)
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    if (!file.exists(path)) writeBin(files[[name]], path)
  }
}
