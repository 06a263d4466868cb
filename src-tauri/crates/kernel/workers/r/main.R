# Starts the worker. Its code lives in an environment above base R alone, which cells can neither mask nor clear.

base::local(envir = base::new.env(parent = base::baseenv()), {
  # Compiling the worker would take longer than starting R. Cells get the compiler back.
  jit_level <- compiler::enableJIT(0L)
  worker <- environment(function() NULL)
  script <- grep("^--file=", commandArgs(), value = TRUE)[[1L]]
  # R's front end passes spaces this way.
  worker_folder <- dirname(gsub("~+~", " ", substring(script, 8L), fixed = TRUE))

  load_files <- function(names) {
    for (path in file.path(worker_folder, paste0(names, ".R"))) {
      eval(parse(path, keep.source = FALSE), worker)
    }
  }

  load_files(c(
    "text", "json_read", "json_write", "channel", "replace", "cell", "conditions", "tracebacks", "usage", "display",
    "tables", "figures", "png", "prompts", "commands", "host", "packages", "loop"
  ))
  load_files("accesses")
  serve()
})
