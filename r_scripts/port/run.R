# Runs one statement of a lab, and reports its effects.

lab <- new.env()

# A loop that prints more values than this is checked on the first of them.
most_shown <- 200L

begin <- function(scratch, folders, skipped, seed) {
  lab$scratch <- normalizePath(scratch)
  lab$folders <- folders
  lab$skipped <- skipped
  lab$places <- lab$origins <- character()
  lab$sent <- list()
  setwd(lab$scratch)
  offer_stand_ins()
  guard_files()
  disarm_functions()
  suppressPackageStartupMessages(library(rpart))
  set.seed(seed)
}

note_shown <- function(value) {
  if (length(lab$shown) < most_shown) lab$shown <- c(lab$shown, list(portable(value)))
}

# Called from the workspace, so that a lab's own print methods are found.
from_workspace <- function(x, ...) base::print(x, ...)
environment(from_workspace) <- globalenv()

noting_print <- function(x, ...) {
  note_shown(x)
  from_workspace(x, ...)
}

# Autoloads is on every R's search path, so a lab sees no stranger there. One that detaches even
# that gets it back.
take_place <- function() {
  if (!"Autoloads" %in% search()) attach(NULL, length(search()), "Autoloads")
  ours <- list(
    .port_begin = begin, .port_split = split_code, .port_run = run_statement,
    .port_read = read_document, .port_lacking = lacking_packages,
    file.choose = choose_file, print = noting_print
  )
  skipped <- intersect(lab$skipped, names(baseenv()))
  ours[skipped] <- list(skip)
  invisible(list2env(ours, as.environment("Autoloads")))
}

workspace <- function() as.list(globalenv(), all.names = TRUE)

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
  on.exit(take_place())
  guarded({
    result <- withVisible(eval(disarm(code), globalenv()))
    if (result$visible) noting_print(result$value)
  })
  result$visible
}

# `assigned` names the variables to report even if their values stay the same.
run_statement <- function(text, assigned) {
  setwd(lab$scratch)
  lab$shown <- list()
  lab$missing <- lab$read <- character()
  code <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")[[1L]]
  outside <- outside_data(code)
  note_connections(code)
  before <- workspace()
  failure <- NULL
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
      FALSE
    }
  )
  if (!exists(".Random.seed", globalenv())) assign(".Random.seed", before$.Random.seed, globalenv())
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
    usual_printing = getOption("digits") == 7 && getOption("width") == 80 && !getOption("scipen")
  )
}
