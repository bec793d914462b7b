# Where a lab's paths lead: reads to a copy of the user's file, writes into the scratch folder.

forward <- function(path) gsub("\\", "/", path, fixed = TRUE)

is_address <- function(path) grepl("^[A-Za-z]+://", path)

stays_inside <- function(path) !grepl("^[/~]|:|(^|/)[.][.](/|$)", path)

is_file <- function(path) file.exists(path) & !dir.exists(path)

file_name <- function(path) {
  if (is_address(path)) path <- utils::URLdecode(sub("[?#].*", "", path))
  sub(".*/", "", path)
}

# Authors on Windows and macOS need not mind the case of a name.
by_name <- function(name) {
  files <- list.files(c(lab$folders, file.path(lab$folders, "data")), full.names = TRUE)
  c(file.path(lab$folders, name), files[tolower(basename(files)) == tolower(name)])
}

# A package may work in a folder of its own for a while.
located <- function(path) {
  if (stays_inside(path) && !identical(getwd(), lab$scratch)) file.path(getwd(), path) else path
}

# What R and its packages keep for themselves is no file of the lab's.
is_temporary <- function(path) {
  folders <- c(tempdir(), normalizePath(tempdir()), "/dev")
  path %in% c("stdin", "clipboard") || is_under(located(path), folders)
}

is_installed <- function(path) {
  system <- c(R.home(), .libPaths(), "/proc", "/sys", "/etc", "/usr/share", "/usr/lib")
  is_under(located(path), c(system, normalizePath(system, mustWork = FALSE)))
}

# The path from the scratch folder if it lies in there, and else as it was given, with slashes.
tidy_path <- function(given) {
  path <- forward(given)
  if (is_under(path, lab$scratch)) path <- substring(path, nchar(lab$scratch) + 2L)
  sub("^([.]/)+", "", path)
}

in_scratch <- function(place) file.path(lab$scratch, place)

reachable <- function(place) if (identical(getwd(), lab$scratch)) place else in_scratch(place)

make_room <- function(place) {
  unguarded(dir.create(dirname(in_scratch(place)), showWarnings = FALSE, recursive = TRUE))
}

take_in <- function(given, found, place) {
  owner <- lab$origins[place]
  if (!is.na(owner) && owner != found) {
    place <- file.path("data", length(lab$origins), basename(place))
  }
  if (!file.exists(in_scratch(place))) {
    make_room(place)
    unguarded(file.copy(found, in_scratch(place), copy.mode = FALSE))
    lab$origins[[place]] <- found
  }
  if (isTRUE(lab$beside_inputs)) lab$folders <- union(lab$folders, dirname(found))
  lab$places[[given]] <- place
  place
}

# The user's file that a path means, or NULL.
users_file <- function(given) {
  path <- tidy_path(given)
  found <- c(if (!is_address(path)) file.path(lab$folders, path), by_name(file_name(path)))
  Find(is_file, c(if (grepl("^[/~]", path)) path, found))
}

# Returns the place of a file to read, or NULL if there is no such file.
find_input <- function(given) {
  path <- tidy_path(given)
  place <- if (given %in% names(lab$places)) lab$places[[given]] else if (stays_inside(path)) path
  if (!is.null(place) && is_file(in_scratch(place))) return(place)
  found <- users_file(given)
  if (is.null(found)) return(NULL)
  if (is.null(place)) place <- file.path("data", file_name(path))
  take_in(given, normalizePath(found), place)
}

input <- function(given) {
  if (is_temporary(given) || is_installed(given)) return(given)
  place <- find_input(given)
  if (is.null(place)) {
    stop(
      "there is no file '", file_name(forward(given)), "'",
      if (is_address(given)) ", and nothing is downloaded",
      "; put it beside the script, or name its folder with --data", call. = FALSE
    )
  }
  lab$read <- union(lab$read, place)
  reachable(place)
}

choose_file <- function(...) {
  for (folder in lab$folders) {
    found <- list.files(folder, "[.](csv|tsv|txt|dat|data|xlsx?|rds)$", ignore.case = TRUE)
    if (length(found)) break
  }
  if (length(found) != 1L) {
    stop(
      "file.choose() could mean any of ", length(found), " data files; ",
      "name a folder that holds only the right one with --data", call. = FALSE
    )
  }
  take_in("file.choose()", normalizePath(file.path(folder, found)), file.path("data", found))
}

output <- function(given) {
  if (is_temporary(given)) return(given)
  place <- tidy_path(given)
  if (lab$is_project && given %in% names(lab$places)) place <- lab$places[[given]]
  if (!stays_inside(place)) place <- file_name(sub("/+$", "", place))
  if (!stays_inside(place)) place <- make.names(paste0("outside", place))
  make_room(place)
  lab$places[[given]] <- place
  reachable(place)
}

# A connection that is not opened yet may be read or written. Either way it gets our own copy.
either <- function(given) {
  is_there <- is_installed(given) || is_address(given) || !is.null(find_input(given))
  if (is_temporary(given) || is_there) input(given) else output(given)
}

guard_files <- function(room) {
  confine(room, function(path, how) switch(how, read = input, either = either, output)(path))
  replace_function("url", function(description, open = "", ...) file(description, open), "base")
}

# A connection that one statement makes is read by a later one.
note_connections <- function(code) {
  for (name in intersect(all.names(code), names(globalenv()))) {
    value <- globalenv()[[name]]
    if (!inherits(value, "connection") || !value %in% getAllConnections()) next
    about <- summary.connection(value)
    place <- tidy_path(about$description)
    if (about$`can read` == "yes" && is_file(in_scratch(place))) lab$read <- union(lab$read, place)
  }
}
