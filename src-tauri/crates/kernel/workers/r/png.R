# The PNG files behind figures. They have twice the density of their displayed size, for high-resolution screens.

max_pixels <- 4096
blank_pages <- new.env(parent = emptyenv())
png_end <- as.raw(c(0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82))

png_density <- function(size) max(1, floor(min(200, max_pixels / max(size))))

open_png <- function(stem, size) {
  pattern <- paste0(gsub("%", "%%", stem, fixed = TRUE), "-%d.png")
  arguments <- list(pattern, width = size[[1L]], height = size[[2L]], units = "in", res = png_density(size))
  # Xlib needs a display, and the Windows device does not smooth lines.
  if (!identical(getOption("bitmapType"), "quartz") && capabilities("cairo")) arguments$type <- "cairo"
  do.call(grDevices::png, arguments)
}

# Returns a page's bytes and deletes its file, or returns NULL if the device has not finished writing it.
take_png <- function(stem, page) {
  path <- sprintf("%s-%d.png", stem, page)
  size <- file.size(path)
  if (is.na(size) || size < length(png_end)) return(NULL)
  image <- readBin(path, "raw", size)
  if (!identical(image[size - 7:0], png_end)) return(NULL)
  unlink(path)
  image
}

# A page is blank if it equals an empty page of the same size. Large files are ruled out without that comparison.
is_blank <- function(image, size) {
  if (length(image) > 1000 + prod(size * png_density(size)) / 100) return(FALSE)
  key <- paste(size, collapse = " ")
  if (is.null(blank_pages[[key]])) blank_pages[[key]] <- suspendInterrupts(with_current_device_kept(draw_blank(size)))
  identical(image, blank_pages[[key]])
}

draw_blank <- function(size) {
  figures$quiet <- TRUE
  on.exit(figures$quiet <- FALSE)
  stem <- tempfile("blank")
  open_png(stem, size)
  graphics::par(mar = rep(0, 4L))
  graphics::plot.new()
  grDevices::dev.off()
  take_png(stem, 1L)
}

base64 <- function(bytes) {
  digits <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))
  padding <- -length(bytes) %% 3L
  triples <- matrix(c(as.integer(bytes), integer(padding)), 3L)
  groups <- triples[1L, ] * 65536L + triples[2L, ] * 256L + triples[3L, ]
  text <- digits[rbind(groups %/% 262144L, groups %/% 4096L %% 64L, groups %/% 64L %% 64L, groups %% 64L) + 1L]
  text[length(text) + 1L - seq_len(padding)] <- charToRaw("=")
  rawToChar(text)
}
