# Follows a script under Rscript: keeps it inside its copy, and writes down what it did as R ends.
#
# Each fact is a character vector that starts with its kind. Each value is a file of its own.

facts <- new.env()

tell <- function(...) facts[[sprintf("%09d", length(facts))]] <- as.character(c(...))

# Runs what is no part of the script.
aside <- function(code) unguarded(unwatched(code))

# Returns the name of a file with the value. As in bridge.R, environments are left out.
kept <- function(value) {
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  name <- as.character(length(facts))
  saveRDS(value, file.path(run$job$folder, name), version = 2L, compress = FALSE, refhook = function(home) "")
  name
}

keep_earlier <- function(name, value) {
  size <- as.numeric(utils::object.size(value))
  if (size > min(run$job$largest, run$job$room_for_earlier)) return()
  run$job$room_for_earlier <- run$job$room_for_earlier - size
  tell("earlier", name, kept(value))
}

note_warning <- function(message) {
  key <- paste(c(run$place, substr(iconv(message, "", "UTF-8", "byte"), 1L, 1000L)), collapse = "\n")
  run$warned[[key]] <- sum(run$warned[[key]], 1L)
}

# Before R 4.0 there is no handler for a whole script.
note_last_warnings <- function() {
  last <- get0("last.warning", baseenv())
  if (getRversion() >= "4.0" || identical(last, run$last)) return()
  for (message in names(run$last <- last)) note_warning(message)
}

follow_warnings <- function() {
  run$warned <- new.env()
  if (getRversion() < "4.0") return()
  globalCallingHandlers(warning = function(condition) {
    if (isTRUE(gate$watching) && getOption("warn") >= 0) note_warning(conditionMessage(condition)[1L])
  })
}

follow_files <- function(job) {
  confine(unlist(job$room), function(path, how) path)
  precede("setwd", bquote(dir <- .(in_copy)(dir)))
  watch_files()
  run$first <- new.env()
  run$written <- new.env()
  gate$note <- function(paths, how) {
    for (path in vapply(could_be_paths(paths), full_path, "")) {
      if (is.null(run$first[[path]])) run$first[[path]] <- how
      if (how != "read") run$written[[path]] <- c(how, run$place)
    }
    note_paths(paths, how)
  }
}

in_copy <- function(folder) {
  force(folder)
  copy <- if (is_path(folder)) aside(paste0(run$job$mirror, full_path(folder)))
  if (length(copy) && dir.exists(copy)) copy else folder
}

# A package that asks for a variable may do so for the script, or for itself.
note_asked <- function(names, caller) {
  force(names)
  by <- if (isNamespace(topenv(caller))) "package" else "script"
  if (is.character(names)) run$asked[[by]] <- union(run$asked[[by]], names)
}

leave <- function(run) {
  error <- c(run$unparsed, geterrmessage())[[1L]]
  note_last_warnings()
  for (touch in stop_watching()) tell("touched", touch)
  gate$on <- FALSE
  if (run$quit) tell("quit", "", run$place) else if (length(c(run$left, run$unparsed))) tell("failed", error, run$place)
  settle()
  last <- variables()
  for (name in names(last)) {
    if (is.function(last[[name]])) tell("function", name) else tell("variable", name, kept(last[[name]]))
  }
  for (code in run$job$expressions) {
    home <- if (is.null(run$frame)) globalenv() else run$frame
    tryCatch(
      tell("expression", code, kept(eval(parse(text = code), home))),
      error = function(condition) tell("no value", code, conditionMessage(condition))
    )
  }
  for (path in names(run$first)) tell("opened", path, run$first[[path]])
  for (path in names(run$written)) tell("wrote", path, run$written[[path]])
  for (key in names(run$warned)) tell("warning", key, run$warned[[key]])
  for (by in names(run$asked)) for (name in run$asked[[by]]) tell("asked", name, by)
  settings <- Sys.getenv()
  for (name in names(settings)) tell("setting", name, settings[[name]])
  if (run$main == "main" && !is.null(run$followed) && is.null(run$frame)) tell("idle", "main")
  tell("rows", sprintf("%d", max(run$rows, 0L)))
  tell("home", normalizePath(R.home()))
  collation <- if (capabilities("ICU") && "a" < "B") icuGetCollate("valid") else Sys.getlocale("LC_COLLATE")
  about <- c(R = format(getRversion()), platform = R.version$platform, collation = collation)
  for (name in names(about)) tell("version", name, about[[name]])
  for (name in sort(loadedNamespaces())) {
    # R's own packages have its version.
    if (getNamespaceVersion(name) != about[["R"]] || !is_under(find.package(name), normalizePath(.Library))) {
      tell("version", name, getNamespaceVersion(name))
    }
  }
  saveRDS(unname(mget(sort(names(facts)), facts)), file.path(run$job$folder, "facts"), version = 2L)
}

follow <- function(job) {
  run$job <- job
  run$quit <- FALSE
  run$asked <- list()
  follow_files(job)
  follow_steps(job$script)
  follow_warnings()
  precede("Sys.getenv", bquote(.(note_asked)(x, parent.frame())))
  for (name in c("q", "quit")) precede(name, bquote({ status; assign("quit", TRUE, .(run)) }))
  reg.finalizer(run, leave, onexit = TRUE)
  start_watching()
  gate$on <- TRUE
  invisible()
}
