# What a script asks of the world around it. It gets the user's answers, and each question is noted.

# `given` has the script's name, its arguments, the environment and the date.
be_invoked <- function(given, is_project) {
  lab$given <- given
  lab$is_project <- is_project
  lab$environment <- Sys.getenv()
  if (!is_project) return()
  lab$skipped <- setdiff(lab$skipped, c("q", "quit"))
  # Packages that parse the arguments ask for them too.
  replace_function("commandArgs", command_arguments, "base")
}

ask <- function(what) if (isTRUE(gate$on)) lab$asked <- union(lab$asked, what)

command_arguments <- function(trailingOnly = FALSE) {
  ask("the arguments")
  given <- lab$given$arguments
  own <- c("R", "--no-echo", "--no-restore", paste0("--file=", lab$given$script))
  if (trailingOnly) given else c(own, if (length(given)) "--args", given)
}

users_variable <- function(x = NULL, unset = "", names = NA) {
  if (is.null(x)) return(Sys.getenv())
  now <- Sys.getenv(x, NA, names)
  is_users <- mapply(identical, unname(now), as.character(lab$environment[x]))
  ask(x[is_users])
  now[is_users] <- lab$given$environment[x[is_users]]
  replace(now, is.na(now), as.character(unset))
}

users_date <- function() {
  ask("the date")
  as.Date(lab$given$date)
}

# The user's own file or folder at this path, if there is one.
users_path <- function(given) {
  path <- tidy_path(given)
  found <- if (grepl("^[/~]", path)) path else file.path(lab$folders, path)
  utils::head(found[file.exists(found)], 1L)
}

# Where the port has what is at this path, or would have it.
place_of <- function(given) {
  path <- tidy_path(given)
  if (stays_inside(path)) return(path)
  lab$is_astray <- !lab$is_project
  if (!given %in% names(lab$places)) {
    lab$places[[given]] <- file.path("data", length(lab$places), make.names(basename(path)))
  }
  lab$places[[given]]
}

see <- function(places, real) lab$seen <- union(lab$seen, paste0(places, ifelse(dir.exists(real), "/", "")))

with_users_files <- function(exists) function(...) {
  vapply(c(...), USE.NAMES = FALSE, FUN.VALUE = NA, function(given) {
    if (!is_path(given) || is_temporary(given) || is_installed(given)) return(exists(given))
    place <- place_of(given)
    if (exists(in_scratch(place))) return(TRUE)
    real <- Filter(exists, users_path(given))
    if (length(real)) see(place, real)
    length(real) > 0L
  })
}

users_listing <- function(path = ".", pattern = NULL, all.files = FALSE, full.names = FALSE, ...) {
  listed <- function(folder) list.files(folder, pattern, all.files, FALSE, ...)
  sort(as.character(unlist(lapply(path, function(given) {
    if (is_temporary(given) || is_installed(given)) {
      lab$is_astray <- TRUE
      return(list.files(given, pattern, all.files, full.names, ...))
    }
    place <- place_of(given)
    # A port has files of its own at its top.
    if (place %in% c(".", "") && is.null(pattern)) lab$is_astray <- TRUE
    real <- users_path(given)
    names <- listed(real)
    if (length(names)) see(tidy_path(file.path(place, names)), file.path(real, names))
    names <- union(names, listed(in_scratch(place)))
    if (full.names) file.path(given, names) else names
  }))))
}

# These hide R's own from the lab's code alone.
surroundings <- function() {
  for_all <- list(
    Sys.getenv = users_variable, Sys.Date = users_date, list.files = users_listing,
    dir = users_listing, file.exists = with_users_files(file.exists),
    dir.exists = with_users_files(dir.exists),
    sys.nframe = function() if (identical(parent.frame(), globalenv())) 4L * lab$is_sourced else sys.parent()
  )
  # The scratch folder's name is nothing to the port.
  leave <- function(...) invokeRestart("port_quit")
  for_projects <- list(getwd = function() ".", normalizePath = function(path, ...) path, q = leave, quit = leave)
  c(for_all, if (isTRUE(lab$is_project)) for_projects)
}
