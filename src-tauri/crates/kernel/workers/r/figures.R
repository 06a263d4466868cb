# Shows each page that a cell draws on the default device, which opens on first use and closes when the cell ends.
#
# A page is complete only when the next one starts. To keep its position among the outputs, an empty display is sent
# when the page begins, and filled in later.

figures <- new.env(parent = emptyenv())
figures$canvases <- list()
figures$count <- 0L
figures$kept <- list()
figures$kept_count <- 0L
max_kept_figures <- 20L
max_kept_bytes <- 64 * 2^20
figures$quiet <- FALSE
figures$printing <- FALSE
carried_parameters <- c("mfrow", "mar", "oma", "mgp", "las", "cex", "bg", "family")

watch_figures <- function() {
  options(device = open_canvas)
  setHook("before.plot.new", function() before_new_plot(base = TRUE))
  setHook("before.grid.newpage", function() before_new_plot(base = FALSE))
  for (hook in c("plot.new", "persp", "grid.newpage")) setHook(hook, on_new_plot)
}

# Returns a unique id. It must also differ from the ids of earlier kernels, and must not consume random numbers.
new_figure_name <- function() {
  figures$count <- figures$count + 1L
  sprintf("%s-figure-%d", basename(tempdir(check = TRUE)), figures$count)
}

inches <- function(value, name) {
  if (is.numeric(value) && length(value) == 1L && isTRUE(value > 0 & value < Inf)) return(value)
  stop("A figure's ", name, " must be a positive number of inches. Set options(repr.plot.", name, ").", call. = FALSE)
}

wanted_size <- function() {
  c(inches(getOption("repr.plot.width", 7), "width"), inches(getOption("repr.plot.height", 5), "height"))
}

open_canvas <- function(width = NULL, height = NULL, ...) {
  canvas <- new.env(parent = emptyenv())
  canvas$wanted <- wanted_size()
  canvas$size <- canvas$wanted
  if (!is.null(width)) canvas$size[[1L]] <- inches(width, "width")
  if (!is.null(height)) canvas$size[[2L]] <- inches(height, "height")
  canvas$stem <- file.path(tempdir(check = TRUE), new_figure_name())
  canvas$page <- 1L
  suspendInterrupts({
    open_png(canvas$stem, canvas$size)
    # recordPlot() and dev.copy() need the display list.
    grDevices::dev.control("enable")
    canvas$number <- grDevices::dev.cur()
    canvas$entry <- .Devices[[canvas$number]]
    figures$canvases <- c(figures$canvases, canvas)
  })
  invisible()
}

# Compares more than the number: a cell may close the device, and the next one that it opens gets the same number.
is_open <- function(canvas) canvas$number <= length(.Devices) && identical(.Devices[[canvas$number]], canvas$entry)

current_canvas <- function() {
  if (figures$quiet || is_forked()) return(NULL)
  Find(function(canvas) canvas$number == grDevices::dev.cur() && is_open(canvas), figures$canvases, right = TRUE)
}

before_new_plot <- function(base) {
  canvas <- current_canvas()
  if (is.null(canvas) || (base && !graphics::par("page"))) return()
  record_page(canvas)
  if (identical(canvas$wanted, wanted_size())) return()
  parameters <- if (base) graphics::par(carried_parameters)
  grDevices::dev.off()
  open_canvas()
  if (base) graphics::par(parameters)
}

on_new_plot <- function() {
  canvas <- current_canvas()
  if (is.null(canvas)) return()
  send_finished_pages()
  canvas$recording <- NULL
  if (figures$printing) figures$begun <- canvas else hold_place(canvas)
}

# Reserves a figure's position only after printing succeeds, because a ggplot starts its page before it finds out that
# it cannot be drawn.
print_then_place_figure <- function(printing) {
  figures$printing <- TRUE
  figures$begun <- NULL
  on.exit(figures$printing <- FALSE)
  force(printing)
  if (!is.null(figures$begun) && is_open(figures$begun)) hold_place(figures$begun)
}

hold_place <- function(canvas) {
  if (!is.null(canvas$place)) return()
  canvas$place <- new_figure_name()
  display(list(`text/plain` = ""), id = canvas$place)
}

send_finished_pages <- function() {
  for (canvas in figures$canvases) {
    while (!is.null(image <- take_png(canvas$stem, canvas$page))) {
      canvas$page <- canvas$page + 1L
      if (!is_blank(image, canvas$size)) send_page(canvas, image)
      canvas$recording <- NULL
    }
  }
}

send_page <- function(canvas, image) {
  size <- round(canvas$size * 100)
  data <- list(`image/png` = base64(image), `text/plain` = sprintf("<Figure %.0f x %.0f>", size[[1L]], size[[2L]]))
  metadata <- list(`image/png` = list(width = size[[1L]], height = size[[2L]]))
  if (!is.null(canvas$recording)) metadata$assay <- keep_figure(canvas$recording, canvas$size)
  if (is.null(canvas$place)) return(display(data, metadata))
  send(list(type = "update", display_id = canvas$place, data = data, metadata = metadata), ordered = TRUE)
  canvas$place <- NULL
}

# Records the current page, which is about to end. Earlier pages are sent first, so that none gets its recording.
record_page <- function(canvas) {
  send_finished_pages()
  canvas$recording <- tryCatch(grDevices::recordPlot(), error = function(error) NULL)
}

# Stores a page so that it can be redrawn at another size, and returns its metadata.
keep_figure <- function(recording, size) {
  bytes <- unclass(utils::object.size(recording))
  if (bytes > max_kept_bytes) return(NULL)
  figures$kept_count <- figures$kept_count + 1L
  kept <- c(list(list(number = figures$kept_count, recording = recording, size = size, bytes = bytes)), figures$kept)
  figures$kept <- kept[seq_along(kept) <= max_kept_figures & cumsum(vapply(kept, `[[`, 0, "bytes")) <= max_kept_bytes]
  list(figure = figures$kept_count)
}

finish_figures <- function() {
  on.exit(figures$canvases <- list())
  suspendInterrupts(with_current_device_kept(for (canvas in figures$canvases) {
    if (!is_open(canvas)) next
    grDevices::dev.set(canvas$number)
    record_page(canvas)
    grDevices::dev.off(canvas$number)
  }))
  send_finished_pages()
}

# Restores the current device after `work`, because closing any device makes the next one current.
with_current_device_kept <- function(work) {
  current <- grDevices::dev.cur()
  on.exit(if (current %in% grDevices::dev.list()) grDevices::dev.set(current))
  work
}
