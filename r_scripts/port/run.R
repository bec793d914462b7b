# Runs one statement of a lab, and reports its effects.

lab <- list2env(list(printing = FALSE, sinks = -1L, is_sourced = FALSE, keeps_pages = TRUE))

begin <- function(scratch, room, folders, skipped, seed, sample_kind, factors, given, is_project) {
  lab$scratch <- normalizePath(scratch)
  lab$folders <- folders
  lab$skipped <- skipped
  lab$places <- lab$origins <- character()
  lab$sent <- list()
  setwd(lab$scratch)
  offer_stand_ins()
  guard_files(c(scratch, room))
  be_invoked(given, is_project)
  disarm_functions()
  suppressPackageStartupMessages(library(rpart))
  lab$seed <- seed
  lab$sample_kind <- sample_kind
  use_factors(factors)
  lab$search <- search()
  lab$options <- options(
    "digits", "scipen", "width", "na.action", "contrasts", "OutDec", "warn", "stringsAsFactors"
  )
  first_seed()
}

# Begins the lab anew, with `data_sets` in the place of R's own. Packages stay loaded.
again <- function(places, data_sets, factors) {
  for (place in setdiff(search(), lab$search)) {
    try(suppressWarnings(detach(place, character.only = TRUE, force = TRUE)), silent = TRUE)
  }
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  setwd(lab$scratch)
  grDevices::graphics.off()
  options(lab$options)
  suppressPackageStartupMessages(library(rpart))
  lab$places <- places
  lab$data_sets <- data_sets
  lab$keeps_pages <- FALSE
  screen$kept <- list()
  use_factors(factors)
  first_seed()
}

# A data set stands in the workspace, where it hides R's own, until the lab sets that name.
stand_in_data <- function(names) {
  list2env(as.list(lab$data_sets)[intersect(names, names(lab$data_sets))], globalenv())
}

is_data_call <- function(code) is.call(code) && "data" %in% as.character(code[[1L]])

# Called from the workspace, so that a lab's own print methods are found.
from_workspace <- function(x, ...) base::print(x, ...)
environment(from_workspace) <- globalenv()

# Marks where the value's text starts and ends, and whether it is printed in R's usual way.
noting_print <- function(x, ...) {
  force(x)
  if (lab$printing || sink.number() > lab$sinks) return(from_workspace(x, ...))
  lab$shown[length(lab$shown) + 1L] <- list(unguarded(portable(x)))
  usual <- !...length() && getOption("digits") == 7 && getOption("width") == 80
  cat(if (usual && !getOption("scipen")) "\002" else "\004")
  lab$printing <- TRUE
  on.exit({
    lab$printing <- FALSE
    cat("\003")
  })
  if (is_chart(x)) print_chart(x) else from_workspace(x, ...)
}

noting_message <- function(..., domain = NULL, appendLF = TRUE) {
  lab$messages <- c(lab$messages, .makeMessage(..., appendLF = appendLF))
  base::message(..., appendLF = appendLF)
}

# Autoloads is on every R's search path, so a lab sees no stranger there. One that detaches even
# that gets it back.
take_place <- function() {
  if (!"Autoloads" %in% search()) attach(NULL, length(search()), "Autoloads")
  ours <- list(
    .port_begin = begin, .port_again = again,
    .port_split = split_code, .port_sourced = sourced_scripts, .port_run = run_statement,
    .port_picture = page_picture,
    .port_read = read_document,
    knitr_options = knitr_options, knitr_hook = knitr_hook,
    file.choose = choose_file, print = noting_print, message = noting_message
  )
  skipped <- intersect(lab$skipped, names(baseenv()))
  ours[skipped] <- list(skip)
  invisible(list2env(c(ours, surroundings()), as.environment("Autoloads")))
}

workspace <- function() as.list(globalenv(), all.names = TRUE)

# data.table changes tables where they are, so that only a copy shows what they were.
workspace_before <- function(code) {
  if (!"data.table" %in% c(.packages(), all.names(code))) return(workspace())
  copies <- isNamespaceLoaded("data.table")
  lapply(workspace(), function(x) if (copies && is.data.frame(x)) data.table::copy(x) else x)
}

# The result of data.table's := is visible, and yet is not printed.
is_printed <- function(result) {
  is_own <- inherits(result$value, "data.table") && isNamespaceLoaded("data.table")
  result$visible && (!is_own || data.table::shouldPrint(result$value))
}

# The data that the code can see outside the workspace: built-in sets and attached columns.
outside_data <- function(code) {
  found <- list()
  keep <- function(name, value, home) {
    if (is.function(value) || identical(lab$sent[[name]], list(value))) return()
    lab$sent[[name]] <- list(value)
    found[[name]] <<- list(value = portable(value), home = home)
  }
  for (name in setdiff(all.names(code, unique = TRUE), c("", names(globalenv())))) {
    home <- Find(function(place) exists(name, place, inherits = FALSE), search())
    if (!is.null(home)) try(keep(name, get(name, home), home), silent = TRUE)
  }
  visit <- function(part) {
    if (identical(part[[1L]], quote(`::`))) {
      return(try(keep(deparse1(part), eval(part), "package:"), silent = TRUE))
    }
    for (at in seq_along(part)) if (is.call(part[[at]])) visit(part[[at]])
  }
  if (is.call(code)) visit(code)
  found
}

# Labs load all of the tidyverse for dplyr and ggplot2, so those are attached if it is missing.
note_missing <- function(package) {
  lab$missing <- union(lab$missing, package)
  if (package != "tidyverse") return()
  for (part in c("ggplot2", "tibble", "dplyr")) {
    suppressMessages(suppressWarnings(require(part, character.only = TRUE)))
  }
}

note_condition <- function(condition) {
  text <- conditionMessage(condition)
  named <- regmatches(text, regexec("there is no package called .([[:alnum:].]+)", text))[[1L]]
  if (length(named)) note_missing(named[[2L]])
}

evaluate <- function(code) {
  # While a package loads, R would compile only the functions that guard the files.
  compiles <- !(is.call(code) && called_name(code) %in% loaders)
  if (compiles) compiler::enableJIT(lab$jit)
  on.exit({
    if (compiles) lab$jit <- compiler::enableJIT(0)
    take_place()
  })
  guarded({
    result <- withRestarts(withVisible(eval(disarm(code), globalenv())), port_quit = function() NULL)
    result$visible <- !is.null(result) && !lab$is_sourced && is_printed(result)
    if (result$visible) noting_print(result$value)
  })
  result$visible
}

# `assigned` names the variables to report even if their values stay the same. As in R, a
# statement of a script that is run by source() shows no value.
run_statement <- function(text, assigned, is_sourced) {
  lab$is_sourced <- is_sourced
  lab$is_astray <- FALSE
  setwd(lab$scratch)
  lab$shown <- list()
  lab$asked <- lab$seen <- lab$missing <- lab$read <- lab$messages <- character()
  lab$sinks <- sink.number()
  for (watcher in watchers) watcher$start()
  code <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")[[1L]]
  stand_in_data(setdiff(names(lab$data_sets), names(globalenv())))
  outside <- outside_data(code)
  note_connections(code)
  before <- workspace_before(code)
  failure <- unfound <- NULL
  visible <- tryCatch(
    withCallingHandlers(
      evaluate(code),
      message = function(condition) tryInvokeRestart("muffleMessage"),
      warning = function(condition) {
        note_condition(condition)
        tryInvokeRestart("muffleWarning")
      }
    ),
    error = function(condition) {
      note_condition(condition)
      failure <<- paste(conditionMessage(condition), collapse = "\n")
      unfound <<- unguarded(unfound_in(failure))
      FALSE
    }
  )
  if (!exists(".Random.seed", globalenv())) assign(".Random.seed", before$.Random.seed, globalenv())
  if (is_data_call(code)) stand_in_data(assigned)
  if (is.call(code) && as.character(code[[1L]])[[1L]] %in% c("<-", "=") && is_data_call(code[[3L]])) {
    stand_in_data(setdiff(as.character(code[[3L]]), as.character(code[[2L]])))
  }
  after <- workspace()
  changed <- Filter(function(name) {
    is_new <- !name %in% names(before) || !identical(before[[name]], after[[name]], num.eq = FALSE)
    is_new || (is.null(failure) && name %in% assigned)
  }, sort(names(after)))
  list(
    error = failure, visible = visible, shown = lab$shown, missing = lab$missing,
    changed = lapply(after[setdiff(changed, ".Random.seed")], portable),
    removed = setdiff(names(before), names(after)), outside = outside,
    stream = after$.Random.seed, moved = ".Random.seed" %in% changed,
    places = as.list(lab$places), origins = as.list(lab$origins), read = lab$read,
    messages = lab$messages, packages = .packages(), unfound = unfound,
    factors = text_becomes_factors(), options = lapply(options("digits", "scipen"), as.integer),
    pages = pages_drawn(), asked = lab$asked, seen = lab$seen, is_astray = lab$is_astray,
    watched = Filter(Negate(is.null), lapply(watchers, function(watcher) watcher$seen()))
  )
}
