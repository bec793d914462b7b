# Which statement gave each variable each of its values.
#
# A step is a statement of the script, of a file that it sources, or of its main function. A place
# is that statement's file, first line and last line.

run <- new.env()
run$seen <- list()
run$bodies <- list()
run$place <- c("", "", "")

places_of <- function(file, references) {
  lapply(references, function(lines) c(file, lines[[1L]], lines[[3L]]))
}

is_call_of <- function(code, names) {
  is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% names
}

# Returns a file's statements and their places, and notes those inside the functions it defines.
outline <- function(file) {
  lines <- readLines(file, warn = FALSE)
  statements <- parse(text = lines, srcfile = srcfilecopy(basename(file), lines), keep.source = TRUE)
  for (code in statements) {
    if (!is_call_of(code, c("<-", "=")) || !is.name(code[[2L]])) next
    if (!is_call_of(code[[3L]], "function") || !is_call_of(code[[3L]][[3L]], "{")) next
    run$bodies[[as.character(code[[2L]])]] <- places_of(file, attr(code[[3L]][[3L]], "srcref")[-1L])
  }
  list(code = parse(text = lines, keep.source = FALSE), places = places_of(file, attr(statements, "srcref")))
}

# The function that a last statement calls to do the work: under a condition, or with no arguments.
started_by <- function(code, guarded = FALSE) {
  if (is_call_of(code, "if")) return(started_by(code[[3L]], TRUE))
  if (is_call_of(code, c("{", "invisible", "quit", "q")) && length(code) > 1L) {
    return(started_by(code[[length(code)]], guarded))
  }
  if (is.call(code) && is.name(code[[1L]]) && (guarded || length(code) == 1L)) as.character(code[[1L]])
}

# Makes the main function, once it is defined, report its frame and each of its statements.
follow_main <- function() {
  main <- get0(run$main, globalenv(), inherits = FALSE)
  if (typeof(main) != "closure" || identical(main, run$followed)) return()
  if (bindingIsLocked(run$main, globalenv())) return()
  code <- if (is_call_of(body(main), "{")) as.list(body(main))[-1L] else list(body(main))
  places <- run$bodies[[run$main]]
  steps <- list(bquote(.(enter)(environment(), .(names(formals(main))))))
  for (at in seq_along(code)) {
    steps <- c(steps, if (length(places) == length(code)) bquote(.(begin)(.(places[[at]]))), code[at])
  }
  body(main) <- as.call(c(as.name("{"), steps))
  assign(run$main, run$followed <- main, globalenv())
}

enter <- function(frame, arguments) {
  run$frame <- frame
  run$arguments <- c(arguments, "...")
}

variables_in <- function(home, skipped) {
  names <- setdiff(ls(home, all.names = TRUE, sorted = FALSE), skipped)
  mget(names[!vapply(names, bindingIsActive, NA, home)], home)
}

variables <- function() {
  own <- if (!is.null(run$frame)) variables_in(run$frame, run$arguments)
  if (length(own)) names(own) <- paste0("main$", names(own))
  c(variables_in(globalenv(), ".Random.seed"), own)
}

# Notes what the last step changed. A value is written down once another has replaced it.
settle <- function() {
  now <- Filter(Negate(is.function), variables())
  for (name in names(now)) {
    known <- name %in% names(run$seen)
    if (known && identical(now[[name]], run$seen[[name]])) next
    if (known) keep_earlier(name, run$seen[[name]])
    if (is.data.frame(now[[name]])) run$rows <- max(run$rows, nrow(now[[name]]))
    tell("changed", name, run$place)
  }
  run$seen <- now
}

begin <- function(place) {
  aside({
    settle()
    follow_main()
  })
  run$place <- place
}

# Returns what source() is to call for each statement of this file, in the place of withVisible().
sourcing <- function(file) {
  force(file)
  places <- if (is_path(file)) aside(tryCatch(outline(full_path(file))$places, condition = function(e) NULL))
  outer <- run$place
  at <- 0L
  function(x) {
    at <<- at + 1L
    if (at > length(places)) return(withVisible(x))
    begin(places[[at]])
    result <- withVisible(x)
    begin(outer)
    result
  }
}

follow_steps <- function(file) {
  script <- tryCatch(outline(file), error = function(condition) {
    run$unparsed <- conditionMessage(condition)
    NULL
  })
  count <- length(script$code)
  run$main <- c(if (count && !"main" %in% all.names(script$code)) started_by(script$code[[count]]), "main")[[1L]]
  run$left <- seq_len(count)
  if (count) run$place <- script$places[[1L]]
  precede("source", bquote(withVisible <- .(sourcing)(if (!missing(file)) file)))
  addTaskCallback(function(code, ...) {
    # With options(error =), R goes on after a statement that failed, and does not call this for it.
    done <- Position(function(at) identical(code, script$code[[at]]), run$left, nomatch = 1L)
    if (done > 1L) tell("failed", geterrmessage(), run$place)
    run$left <- run$left[-seq_len(done)]
    note_last_warnings()
    begin(if (length(run$left)) script$places[[run$left[[1L]]]] else run$place)
    TRUE
  })
}
