# The pages that a lab shows on the screen, so that R can draw those that Python cannot.

screen <- list2env(list(count = 0L, open = 0L, entries = 0L, pages = list()))

options(device = function(...) {
  grDevices::pdf(NULL, 7, 5)
  grDevices::dev.control("enable")
})

is_on_screen <- function() {
  device <- get(".Device", baseenv())
  device == "null device" || device == "pdf" && is.null(attr(device, "filepath"))
}

# These change what later plots look like, and draw nothing.
SETTINGS <- c("C_par", "C_layout", "palette", "palette2", "C_strWidth", "C_strHeight", "C_clip")

# Keeps the page of base graphics or of grid, if something has been drawn on it since the last look.
keep_page <- function() {
  if (!screen$open || grDevices::dev.cur() == 1L || !is_on_screen()) return()
  page <- grDevices::recordPlot()
  called <- lapply(page[[1L]], function(entry) if (is.list(entry[[2L]][[1L]])) entry[[2L]][[1L]]$name)
  entries <- sum(!vapply(called, function(name) isTRUE(name %in% SETTINGS), NA))
  if (entries != screen$entries) screen$pages[[as.character(screen$open)]] <- function() grDevices::replayPlot(page)
  screen$entries <- entries
}

turn_page <- function(draw = NULL) {
  if (isTRUE(screen$rendering) || !is_on_screen()) return()
  keep_page()
  screen$count <- screen$count + 1L
  screen$entries <- 0L
  screen$open <- if (is.null(draw)) screen$count else 0L
  if (!is.null(draw)) screen$pages[[as.character(screen$count)]] <- draw
}

setHook("before.plot.new", function() if (graphics::par("page")) turn_page())
setHook("before.grid.newpage", turn_page)

# The numbers of the pages on which the statement has drawn.
pages_drawn <- function() {
  keep_page()
  screen$last <- screen$pages
  screen$pages <- list()
  as.integer(names(screen$last))
}

# Returns one of the last statement's pages as a PNG file, or nothing if R cannot draw it.
page_picture <- function(number) {
  file <- tempfile(fileext = ".png")
  seed <- globalenv()$.Random.seed
  before <- grDevices::dev.cur()
  screen$rendering <- TRUE
  grDevices::png(file, 7, 5, "in", res = 130)
  drawn <- try(suppressWarnings(suppressMessages(screen$last[[as.character(number)]]())), silent = TRUE)
  grDevices::dev.off()
  screen$rendering <- FALSE
  if (before > 1L) grDevices::dev.set(before)
  assign(".Random.seed", seed, globalenv())
  if (inherits(drawn, "try-error") || !file.exists(file)) raw() else readBin(file, "raw", file.size(file))
}
