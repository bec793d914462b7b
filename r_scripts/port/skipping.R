# The calls that a port never runs.

skip <- function(...) invisible()

# Base's own are masked by take_place(), since packages need the real setwd() and sink().
disarm_functions <- function() {
  for (home in c("package:utils", "package:grDevices")) {
    home <- as.environment(home)
    for (name in intersect(lab$skipped, names(home))) rebind(name, skip, home)
  }
  take_place()
}

called_name <- function(code) {
  head <- code[[1L]]
  if (is.call(head) && identical(head[[1L]], quote(`::`))) head <- head[[3L]]
  if (is.name(head)) as.character(head) else ""
}

# Returns the code without its skipped calls, also those into a package that R lacks.
disarm <- function(code) {
  if (!is.call(code)) return(code)
  if (called_name(code) %in% lab$skipped) return(as.call(list(skip)))
  for (at in seq_along(code)) if (is.call(code[[at]])) code[[at]] <- disarm(code[[at]])
  code
}
