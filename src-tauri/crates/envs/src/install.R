# Installs the packages that are missing, or says which it would install.
# Arguments: the library, "install" or "plan", and then names, with "bioc::" for Bioconductor.

local({
  options(warn = 1)
  arguments <- commandArgs(trailingOnly = TRUE)
  target <- arguments[[1]]
  from_bioconductor <- startsWith(arguments[-(1:2)], "bioc::")
  packages <- sub("^bioc::", "", arguments[-(1:2)])
  .libPaths(c(target, .libPaths()))
  is_absent <- function(names) !vapply(names, function(name) nzchar(system.file(package = name)), logical(1))

  repos <- getOption("repos")
  if (!length(repos)) repos <- c(CRAN = "@CRAN@")
  # The first of R's own list of mirrors is the one that serves the whole world.
  repos[repos == "@CRAN@"] <- sub("/$", "", utils::getCRANmirrors(local.only = TRUE)$URL[[1]])
  options(repos = repos, timeout = max(600, getOption("timeout")))
  options(Ncpus = getOption("Ncpus", max(1, parallel::detectCores() %/% 2, na.rm = TRUE)))

  wanted <- is_absent(packages)
  bioconductor <- packages[wanted & from_bioconductor]
  if (arguments[[2]] == "plan") {
    if (!any(wanted)) quit()
    if (length(bioconductor)) repos <- getExportedValue("BiocManager", "repositories")()
    available <- utils::available.packages(repos = repos)
    unknown <- setdiff(packages[wanted], rownames(available))
    if (length(unknown)) stop("Not in the repositories: ", toString(unknown), call. = FALSE)
    # This is how install.packages() adds the dependencies that are missing or too old.
    planned <- asNamespace("utils")$getDependencies(packages[wanted], available = available, lib = target)
    writeLines(paste0(" + ", planned, "==", available[planned, "Version"]))
    quit()
  }
  cran <- c(packages[wanted & !from_bioconductor], if (length(bioconductor) && is_absent("BiocManager")) "BiocManager")
  if (length(cran)) utils::install.packages(cran, lib = target)
  if (length(bioconductor) && !is_absent("BiocManager")) {
    getExportedValue("BiocManager", "install")(bioconductor, lib = target, update = FALSE, ask = FALSE)
  }

  # R only warns of a package that it could not install.
  failed <- packages[is_absent(packages)]
  if (length(failed)) {
    message("Not installed: ", toString(failed), ". A package of Bioconductor is asked for as bioc::NAME.")
    quit(status = 1)
  }
})
