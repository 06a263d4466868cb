# Runs an exported script as a person would, from a cell of a replay's kernel.
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
errors <- tempfile()
if (system2(file.path(R.home("bin"), "Rscript"), "reproduce.R", stdout = FALSE, stderr = errors) != 0) {
  stop(paste(utils::tail(readLines(errors), 10), collapse = "\n"), call. = FALSE)
}
