# The R side of parity's bridge: one serialized request in, one serialized reply out.
#
# This file, paths.R and those named bridge_*.R are read into an environment whose parent is R's
# base, so nothing that a user defines can mask what they call.

start <- function() {
  # The private R starts nearly bare, because rpy2 runs R twice more while it is starting.
  if (identical(Sys.getenv("R_DEFAULT_PACKAGES"), "utils")) {
    detach("package:utils")
    Sys.unsetenv("R_DEFAULT_PACKAGES")
    usual <- c("datasets", "utils", "grDevices", "graphics", "stats", "methods")
    options(defaultPackages = usual)
    for (package in c("methods", usual)) library(package, character.only = TRUE)
  }
  if (capabilities("ICU")) icuSetCollate(locale = "en_US")
  # A plot with no device of its own must not leave an Rplots.pdf behind.
  options(device = function(...) grDevices::pdf(NULL), keep.source = FALSE)
  watch_state()
}

finish <- function() {
  grDevices::graphics.off()
  # It collects garbage first, which is slow, so it is left out when there is nothing to close.
  if (length(getAllConnections()) > 3L || sink.number() > 0L) closeAllConnections()
}

answer <- function(bytes) {
  warned <- character()
  keep_warning <- function(condition) {
    level <- getOption("warn", 0)
    if (level >= 2) return()
    if (level >= 0) warned[[length(warned) + 1L]] <<- conditionMessage(condition)
    tryInvokeRestart("muffleWarning")
  }
  reply <- tryCatch(
    withCallingHandlers(perform(unserialize(bytes)), warning = keep_warning),
    error = function(condition) list(error = error_text(condition))
  )
  reply$warnings <- warned
  reply$touched <- stop_watching()
  flush(stdout())
  # Format 2 has no compact vectors, so R itself spells out 1:n and as.character(x). The hook
  # leaves out environments, through which a formula could drag a whole workspace along.
  serialize(reply, NULL, version = 2L, refhook = function(environment) "")
}

perform <- function(request) {
  if (!is.null(request$directory)) setwd(request$directory)
  if (request$watch) start_watching()
  result <- operations[[request$operation]](request$text, request$values)
  if (request$printed) result["value"] <- list(with_printout(result$value))
  list(value = result$value, visible = result$visible, class = class(result$value))
}

# Classes that Python prints for itself, and those that draw or open a window when printed.
not_printed <- c(
  "data.frame", "rpart", "randomForest", "POSIXlt", "gg", "trellis", "grob", "recordedplot",
  "htmlwidget", "shiny.appobj", "packageIQR", "libraryIQR", "hsearch", "packageInfo"
)

# Gives a classed list, also one inside plain lists, the lines that R prints for it.
with_printout <- function(value) {
  if (typeof(value) != "list" || inherits(value, not_printed)) return(value)
  if (!is.object(value)) {
    for (at in which(vapply(value, typeof, "") == "list")) value[[at]] <- with_printout(value[[at]])
    return(value)
  }
  # Printing must not move the random stream.
  seed <- get0(".Random.seed", globalenv(), inherits = FALSE)
  if (!is.null(seed)) on.exit(assign(".Random.seed", seed, globalenv()))
  printing <- quote(utils::capture.output(print(value)))
  attr(value, "parity_printed") <- tryCatch(
    suppressMessages(suppressWarnings(eval(printing, list(value = value), globalenv()))),
    error = function(condition) NULL
  )
  value
}

error_text <- function(condition) {
  text <- paste(conditionMessage(condition), collapse = "\n")
  call <- conditionCall(condition)
  if (is.null(call) || identical(call[[1L]], quote(eval))) return(paste("Error:", text))
  if (identical(call[[1L]], quote(parse))) return(paste("Error:", text))
  paste0("Error in ", deparse(call, width.cutoff = 100L, nlines = 1L), ": ", text)
}

nothing <- list(value = NULL, visible = FALSE)

shown <- function(value) list(value = value, visible = TRUE)

is_assignment <- function(code) {
  is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% c("<-", "<<-", "=")
}

run_code <- function(text, values) {
  statements <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")
  note_names(all.names(statements))
  list2env(values, globalenv())
  if (!length(statements)) return(nothing)
  result <- withVisible(eval(statements, globalenv()))
  if (is_assignment(statements[[length(statements)]])) nothing else result
}

# `text` is a function's name, or its package and its name.
run_function <- function(text, values) {
  note_names(text)
  symbols <- lapply(text, as.name)
  head <- if (length(text) == 1L) symbols[[1L]] else as.call(symbols)
  # Arguments go by name, so that a message or a stored call does not spell out a whole table.
  holders <- sprintf(".arg%d", seq_along(values))
  scope <- list2env(structure(values, names = holders), parent = globalenv())
  arguments <- structure(lapply(holders, as.name), names = names(values))
  withVisible(eval(as.call(c(head, arguments)), scope))
}

run_file <- function(text, values) {
  source(text, encoding = "UTF-8", chdir = isTRUE(values$chdir))
  nothing
}

versions <- function(packages) {
  packages <- setdiff(packages, c("base", getOption("defaultPackages")))
  installed <- Filter(function(package) nzchar(system.file(package = package)), sort(packages))
  numbers <- vapply(installed, function(package) utils::packageDescription(package)$Version, "")
  collation <- if (capabilities("ICU")) icuGetCollate("valid") else Sys.getlocale("LC_COLLATE")
  about <- c(R = format(getRversion()), platform = R.version$platform, collation = collation)
  as.list(c(about, numbers))
}

operations <- list(
  eval = run_code,
  call = run_function,
  source = run_file,
  rpart = function(text, values) shown(fit_rpart(text, values)),
  forest = function(text, values) shown(fit_forest(values)),
  fit = function(text, values) shown(fit_plainly(text, values)),
  versions = function(text, values) shown(versions(c("rpart", used_packages()))),
  stamp = function(text, values) shown(versions(used_packages())),
  reset = function(text, values) shown(reset_state())
)
