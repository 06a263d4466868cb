# Suggests completions for the code before the cursor.

max_matches <- 200L
keywords <- c(
  "if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"
)
package_loaders <- c("library", "require", "requireNamespace", "loadNamespace")

answer_complete <- function(code, cursor) {
  cursor <- min(cursor, nchar(code))
  context <- read_context(code, cursor)
  if (context$quote %in% c("\"", "'")) {
    found <- string_matches(context)
  } else if (context$quote == "#") {
    found <- list(typed = "", matches = list())
  } else {
    typed <- if (context$quote == "`") context$quoted else trailing_match(context$text, "[\\p{L}\\p{N}._]*")
    before <- if (context$quote == "`") context$text else drop_end(context$text, typed)
    found <- list(typed = paste0(context$quote, typed), matches = name_matches(context, before, typed))
  }
  matches <- found$matches[!duplicated(vapply(found$matches, `[[`, "", "text"))]
  list(start = cursor - nchar(found$typed), end = cursor, matches = utils::head(matches, max_matches))
}

# Returns a match for each name that starts with `typed`. `kind` is a string, or a function from a name to its kind.
make_matches <- function(names, typed, kind, write = as_code) {
  names <- as_utf8(as.character(names))
  names <- names[!is.na(names) & nzchar(names) & startsWith(names, typed) & (nzchar(typed) | !startsWith(names, "."))]
  lapply(utils::head(names, max_matches), function(name) {
    list(text = write(name), kind = if (is.function(kind)) kind(name) else kind)
  })
}

as_code <- function(name) if (make.names(name) == name || name == "...") name else encodeString(name, quote = "`")

# Returns a function that gives a name's kind. A package's data sets are not inspected, since that would load them.
kind_in <- function(env) {
  package <- sub("^package:", "", environmentName(env))
  data <- if (is_package(env)) try_or(names(getNamespaceInfo(package, "lazydata")))
  function(name) if (!name %in% data && is.function(try_or(peek_binding(env, name)))) "function" else "variable"
}

installed_names <- function() sort(unique(list.files(.libPaths(), paste0("^", package_pattern, "$"))))

name_matches <- function(context, before, typed) {
  operator <- trailing_match(before, "\\$|@|:::?")
  if (nzchar(operator)) return(member_matches(trailing_expression(drop_end(before, operator)), operator, typed))
  call <- open_call(context)
  if (is.name(call$callee) && as.character(call$callee) %in% package_loaders && call$at == nchar(before)) {
    return(make_matches(installed_names(), typed, "module"))
  }
  c(if (!is.null(call)) argument_matches(context, call, before, typed), global_matches(typed))
}

global_matches <- function(typed) {
  matches <- list()
  for (env in if (nzchar(typed)) search_path() else list(globalenv())) {
    if (length(matches) >= max_matches) break
    names <- member_names(env)
    matches <- c(matches, make_matches(sort(setdiff(names[startsWith(names, typed)], keywords)), typed, kind_in(env)))
  }
  if (!nzchar(typed)) return(matches)
  c(
    matches,
    make_matches(keywords, typed, "keyword", identity),
    make_matches(sort(loadedNamespaces()), typed, "module", with_colons)
  )
}

with_colons <- function(name) paste0(name, "::")

# Matches parameters, and the columns of a data frame that is the first argument or starts the pipeline.
argument_matches <- function(context, call, before, typed) {
  callee <- resolve_function(call$callee)
  starts_argument <- nzchar(trailing_match(before, "[(,]\\s*"))
  parameters <- if (!is.null(callee) && starts_argument) setdiff(names(parameters_of(callee)), "...")
  first <- sub("(?s),.*", "", substring(context$text, call$at + 1L), perl = TRUE)
  pipeline <- trailing_match(context$bare, paste0(name_pattern, "\\s*(?:\\|>|%>%)(?:[^\n]|(?<=[>,(+])\\s*\n)*"))
  past_first <- grepl(",", substring(context$bare, call$at), fixed = TRUE)
  sources <- c(if (past_first) first, sub("(?s)[\\s|%].*", "", pipeline, perl = TRUE))
  table <- Find(is_data_frame, lapply(sources, function(text) resolve(try_or(str2lang(text)))))
  c(
    make_matches(parameters, typed, "parameter", function(name) paste(as_code(name), "= ")),
    make_matches(member_names(table), typed, "property")
  )
}

member_matches <- function(code, operator, typed) {
  if (is.null(code)) return(list())
  if (startsWith(operator, ":")) return(export_matches(as.character(code)[[1L]], operator == ":::", typed))
  owner <- resolve(code)
  if (operator == "@") return(make_matches(setdiff(names(attributes(owner)), "class"), typed, "property"))
  kind <- function(name) if (is.function(member(owner, name))) "function" else "property"
  make_matches(member_names(owner), typed, kind)
}

# A package is never loaded for this. If it is not loaded, its exports are read from its files.
export_matches <- function(package, internal, typed) {
  if (isNamespaceLoaded(package)) {
    env <- asNamespace(package)
    data <- try_or(names(getNamespaceInfo(env, "lazydata")))
    return(make_matches(sort(if (internal) names(env) else c(getNamespaceExports(env), data)), typed, kind_in(env)))
  }
  path <- system.file("Meta", "nsInfo.rds", package = package)
  if (nzchar(path)) make_matches(sort(readRDS(path)$exports), typed, "function") else list()
}

string_matches <- function(context) {
  typed <- context$quoted
  bracket <- trailing_match(context$text, "\\[\\[\\s*|\\[[^][]*")
  keys <- if (nzchar(bracket)) member_names(resolve(trailing_expression(drop_end(context$text, bracket))))
  if (length(keys)) return(list(typed = typed, matches = make_matches(keys, typed, "property", identity)))
  name <- sub(".*/", "", typed)
  folder <- drop_end(typed, name)
  if (!nzchar(folder)) folder <- "./"
  with_slash <- function(entry) paste0(entry, if (dir.exists(paste0(folder, entry))) "/")
  entries <- list.files(folder, all.files = TRUE, no.. = TRUE)
  list(typed = name, matches = make_matches(entries, name, "path", with_slash))
}
