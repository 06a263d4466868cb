# Draws a kept page again, on a device of its own.

max_figure_bytes <- 64 * 2^20
usual_points <- 12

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
  notes <- keeping_device(replay(kept, gsub("%", "%%", path, fixed = TRUE), request))
  if (file.size(path) > max_figure_bytes) stop("the file would be larger than 64 MiB.")
  list(base64 = base64(readBin(path, "raw", file.size(path))), notes = as.list(notes))
}

replay <- function(kept, path, request) {
  recording <- kept$recording
  size <- c(request[["width"]], request[["height"]])
  points <- usual_points
  # Base graphics lay a legend out once, so its text must scale with the page. Grid lays everything out anew.
  if (is_base(recording)) {
    points <- max(floor(usual_points * min(size / kept$size) + 0.1), 1)
    if (points != usual_points) recording[[1L]] <- as.pairlist(c(text_size_step(points), recording[[1L]]))
  }
  notes <- open_device(path, request[["format"]], size[[1L]], size[[2L]], request[["dpi"]], points)
  if (points < 5) notes <- c(notes, sprintf("Its text is only %.0f pt. Draw it smaller, with repr.plot.width.", points))
  device <- grDevices::dev.cur()
  on.exit(grDevices::dev.off(device))
  grDevices::replayPlot(recording)
  notes
}

is_base <- function(recording) {
  starts_plot <- function(step) identical(or_nothing(step[[2L]][[1L]][["name"]]), "C_plot_new")
  any(vapply(recording[[1L]], starts_plot, TRUE))
}

# A recording brings its own size of text, whatever the device's. This step of a display list overrides it.
text_size_step <- function(points) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  graphics::plot.new()
  graphics::par(ps = points)
  utils::tail(as.list(grDevices::recordPlot()[[1L]]), 1L)
}

# Gives what the user should know of the device.
open_device <- function(path, format, width, height, dpi, points) {
  is_quartz <- identical(getOption("bitmapType"), "quartz")
  if (format == "png") {
    type <- if (!is_quartz && capabilities("cairo")) list(type = "cairo")
    do.call(grDevices::png, c(list(path, width, height, units = "in", pointsize = points, res = dpi), type))
  } else if (format == "svg" && requireNamespace("svglite", quietly = TRUE)) {
    svglite::svglite(path, width, height, pointsize = points)
  } else if (format == "svg") {
    grDevices::svg(path, width, height, pointsize = points)
    return("Its text is drawn as outlines. For text that can be edited, install the R package svglite.")
  } else if (is_quartz) {
    grDevices::quartz(type = "pdf", file = path, width = width, height = height, pointsize = points)
  } else if (capabilities("cairo")) {
    grDevices::cairo_pdf(path, width, height, pointsize = points, fallback_resolution = dpi)
  } else {
    grDevices::pdf(path, width, height, pointsize = points)
    return("Its fonts are not embedded, since this R was built without Cairo.")
  }
  NULL
}
