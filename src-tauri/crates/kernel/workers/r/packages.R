# Sends installs to Assay's install tool, and finds the package that an error says is missing.

package_pattern <- "[A-Za-z][A-Za-z0-9.]*[A-Za-z0-9]"
packages <- new.env(parent = emptyenv())

# Sets the path directly, because .libPaths() would drop a folder that the first install has not created yet.
prefer_library <- function(folder) {
  packages$library <- folder
  if (is.null(folder)) return()
  folder <- normalizePath(folder, "/", mustWork = FALSE)
  assign(".lib.loc", unique(c(folder, .libPaths())), envir = environment(.libPaths))
  inherited <- strsplit(Sys.getenv("R_LIBS"), .Platform$path.sep, fixed = TRUE)[[1L]]
  Sys.setenv(R_LIBS = paste(unique(c(folder, inherited)), collapse = .Platform$path.sep))
}

refuse_source <- function(what) {
  stop(
    "Assay installs R packages by name from CRAN and Bioconductor, not with ", what, ". ",
    "Use install.packages(\"name\") or BiocManager::install(\"name\"), or install it from a terminal.",
    call. = FALSE
  )
}

install_named <- function(names, prefix = "") {
  if (!is.character(names) || !length(names) || anyNA(names)) {
    stop("Name the packages to install, as in install.packages(\"ggplot2\").", call. = FALSE)
  }
  other <- !grepl(paste0("^(bioc::)?", package_pattern, "$"), names) | grepl("\\.(tar\\.gz|tgz|zip)$", names)
  if (any(other)) refuse_source(dQuote(names[other][[1L]], FALSE))
  names <- ifelse(startsWith(names, "bioc::"), names, paste0(prefix, names))
  result <- call_host("install_packages", list(packages = as.list(unname(names)), language = "r"))
  prefer_library(packages$library)
  if (is.character(result)) writeLines(result)
  invisible()
}

install_from_cran <- function(pkgs = NULL, lib, repos = "", ...) {
  if (is.null(repos)) refuse_source("repos = NULL")
  # Scripts often pass the packages that are still missing, which may be none.
  if (identical(pkgs, character())) invisible() else install_named(pkgs)
}

# Without names, BiocManager::install() only sets itself up.
install_from_bioconductor <- function(pkgs = character(), ...) {
  if (length(pkgs)) install_named(pkgs, "bioc::") else invisible()
}

# Replaces BiocManager::install in a cell's code with the worker's version, so that BiocManager need not be installed.
without_bioc_manager <- function(code) {
  if (!is.call(code)) return(code)
  if (identical(code, quote(BiocManager::install))) return(install_from_bioconductor)
  for (at in seq_along(code)) {
    if (is.call(code[[at]])) code[[at]] <- without_bioc_manager(code[[at]])
  }
  code
}

redirect_remote_installs <- function(package) {
  when_loaded(package, function() {
    names <- grep("^install_|^pkg_install$|^pak$", getNamespaceExports(package), value = TRUE)
    lapply(names, function(name) {
      replace_function(package, name, switch(name,
        install_cran = ,
        pkg_install = ,
        pak = function(pkg = NULL, ..., pkgs = pkg) install_named(pkgs),
        install_bioc = function(repo, ...) install_from_bioconductor(repo),
        function(...) refuse_source(paste0(package, "::", name, "()"))
      ))
    })
  })
}

refuse_change <- function(verb) {
  function(...) {
    stop(
      "Cells cannot ", verb, " R packages, so nothing was changed. Run ", verb, ".packages() in a terminal, ",
      "with the library that find.package() names.",
      call. = FALSE
    )
  }
}

redirect_installs <- function() {
  replace_function("utils", "remove.packages", refuse_change("remove"))
  replace_function("utils", "update.packages", refuse_change("update"))
  replace_function("utils", "install.packages", install_from_cran)
  when_loaded("BiocManager", function() replace_function("BiocManager", "install", install_from_bioconductor))
  lapply(c("remotes", "devtools", "pak"), redirect_remote_installs)
}

# When a package fails to load, the dependency that it lacks is named only in the message.
missing_package <- function(condition, text) {
  name <- if (inherits(condition, "packageNotFoundError")) condition$package
  if (is.null(name)) {
    name <- regmatches(text, regexpr("there is no package called .\\K[A-Za-z0-9.]+", text, perl = TRUE))
  }
  if (length(name) == 1L && grepl(paste0("^", package_pattern, "$"), name)) unname(name)
}
