# Draws a kept page again, on a device of its own.

max_figure_bytes <- 64 * 2^20

answer_figure <- function(request) {
  kept <- Find(function(kept) kept$number == request[["number"]], figures$kept)
  if (is.null(kept)) return(NULL)
  path <- tempfile("figure", tempdir(check = TRUE))
  seed <- globalenv()$.Random.seed
  figures$quiet <- TRUE
  on.exit({
    figures$quiet <- FALSE
    unlink(path)
    # Some labels are placed at random as they are drawn.
    if (is.null(seed)) rm(list = ".Random.seed", envir = globalenv()) else assign(".Random.seed", seed, globalenv())
  })
  notes <- keeping_device(replay(kept$recording, gsub("%", "%%", path, fixed = TRUE), request))
  if (file.size(path) > max_figure_bytes) stop("the file would be larger than 64 MiB.")
  list(base64 = base64(readBin(path, "raw", file.size(path))), notes = as.list(notes))
}

replay <- function(recording, path, request) {
  notes <- open_device(path, request[["format"]], request[["width"]], request[["height"]], request[["dpi"]])
  device <- grDevices::dev.cur()
  on.exit(grDevices::dev.off(device))
  grDevices::replayPlot(recording)
  notes
}

# Gives what the user should know of the device.
open_device <- function(path, format, width, height, dpi) {
  is_quartz <- identical(getOption("bitmapType"), "quartz")
  if (format == "png") {
    type <- if (!is_quartz && capabilities("cairo")) list(type = "cairo")
    do.call(grDevices::png, c(list(path, width = width, height = height, units = "in", res = dpi), type))
  } else if (format == "svg" && requireNamespace("svglite", quietly = TRUE)) {
    svglite::svglite(path, width, height)
  } else if (format == "svg") {
    grDevices::svg(path, width, height)
    return("Its text is drawn as outlines. For text that can be edited, install the R package svglite.")
  } else if (is_quartz) {
    grDevices::quartz(type = "pdf", file = path, width = width, height = height)
  } else if (capabilities("cairo")) {
    grDevices::cairo_pdf(path, width, height, fallback_resolution = dpi)
  } else {
    grDevices::pdf(path, width, height)
    return("Its fonts are not embedded, since this R was built without Cairo.")
  }
  NULL
}
