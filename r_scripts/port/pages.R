# The pages that a lab shows on the screen, so that R can draw those that Python cannot.

screen <- list2env(list(count = 0L, open = 0L, entries = 0L, pages = list(), kept = list()))
# Of one statement's pages, the first so many are kept.
MOST_PAGES <- 50L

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

# A device notes each measuring of text as if it drew, and a tree's layout takes thousands of them,
# which every copy of the page would hold.
for (name in c("strwidth", "strheight")) {
  measure <- get(name, asNamespace("graphics"))
  environment(measure) <- list2env(list(.External.graphics = .External), parent = environment(measure))
  replace_function(name, compiler::cmpfun(measure), "graphics")
}

replaying <- function(page) {
  force(page)
  function() grDevices::replayPlot(page)
}

# Keeps the page of base graphics or of grid, if something has been drawn on it since the last look.
keep_page <- function() {
  if (!screen$open || grDevices::dev.cur() == 1L || !is_on_screen()) return()
  page <- grDevices::recordPlot()
  entries <- as.list(page[[1L]])
  seen <- if (screen$entries > length(entries)) 0L else screen$entries
  screen$entries <- length(entries)
  draws <- function(entry) !(is.list(entry[[2L]][[1L]]) && isTRUE(entry[[2L]][[1L]]$name %in% SETTINGS))
  if (is.null(Find(draws, entries[seq_along(entries) > seen], right = TRUE))) return()
  screen$pages[[as.character(screen$open)]] <- replaying(page)
}

# A page is drawn once the lab has ended, so `draw` must need nothing of the workspace.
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
  drawn <- utils::head(screen$pages, MOST_PAGES)
  screen$pages <- list()
  if (lab$keeps_pages) screen$kept[names(drawn)] <- drawn
  as.integer(names(drawn))
}

# Returns a page as a PNG file, or nothing if R cannot draw it.
page_picture <- function(number) {
  file <- tempfile(fileext = ".png")
  seed <- globalenv()$.Random.seed
  before <- grDevices::dev.cur()
  screen$rendering <- TRUE
  grDevices::png(file, 7, 5, "in", res = 130)
  drawn <- try(suppressWarnings(suppressMessages(screen$kept[[as.character(number)]]())), silent = TRUE)
  grDevices::dev.off()
  screen$rendering <- FALSE
  if (before > 1L) grDevices::dev.set(before)
  assign(".Random.seed", seed, globalenv())
  if (inherits(drawn, "try-error") || !file.exists(file)) raw() else readBin(file, "raw", file.size(file))
}
