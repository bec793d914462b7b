# Which files a call reads and writes.
#
# A file counts as touched when its name reaches one of R's file functions. Packages that read or
# write in compiled code, such as data.table, readr and haven, first pass the name through one too.

files <- new.env()

# The folders of R and its packages, and R's temporary one, are no part of anyone's analysis.
is_rs_own <- function(path) {
  any(startsWith(paste0(path, "/"), paste0(normalizePath(c(tempdir(), R.home(), .libPaths())), "/")))
}

could_be_paths <- function(x) {
  if (!is.character(x)) return(character())
  x <- unclass(x)
  x <- x[!is.na(x) & nzchar(x) & nchar(x, "bytes") < 1000L & validUTF8(x)]
  setdiff(x[!grepl("\n|^(https?|ftps?)://", x)], c("stdin", "clipboard"))
}

last_change <- function(path) unlist(file.info(path, extra_cols = FALSE)[c("size", "mtime")])

# `how` is as in paths.R, or "list", for a wildcard and a pattern of names.
touch <- function(paths, how, pattern = NULL) {
  if (!isTRUE(gate$watching)) return()
  force(paths)
  force(pattern)
  unwatched(note_paths(paths, how, pattern))
}

note_paths <- function(paths, how, pattern = NULL) {
  for (path in vapply(could_be_paths(paths), full_path, "")) {
    if (is_rs_own(path)) next
    key <- paste(c(path, pattern), collapse = "\n")
    if (!is.null(files$touched[[key]]) || (how != "list" && dir.exists(path))) next
    entry <- list(path = path, how = if (how %in% c("append", "either")) "read" else how, detail = "")
    if (how == "list" && length(pattern)) entry$detail <- pattern[[1L]]
    if (entry$how == "read") {
      entry$change <- last_change(path)
      # A pipe or a device has no size, and reading it would use it up.
      if (isTRUE(entry$change[["size"]] > 0)) entry$detail <- unname(tools::md5sum(path))
    }
    files$touched[[key]] <- entry
  }
}

command_words <- function(command) {
  words <- unlist(strsplit(could_be_paths(command), "[[:space:]'\"<>|;]+"))
  words[grepl("[./]", words)]
}

wildcard <- function(folders, recursive) {
  file.path(gsub("([[*?])", "[\\1]", could_be_paths(folders)), if (recursive) "**/*" else "*")
}

copied_to <- function(from, to) {
  if (length(to) == 1L && dir.exists(to)) file.path(to, basename(from)) else to
}

watch_files <- function() {
  loadNamespace("tools")
  intercept_base()
  gate$note <- note_paths
  precede("url", bquote(.(touch)(description, .(opened_to)(open))))
  for (name in c("normalizePath", "path.expand")) precede(name, bquote(.(touch)(path, "read")))
  for (name in c("file.exists", "file.info")) precede(name, bquote(.(touch)(c(...), "read")))
  precede("file.access", bquote(.(touch)(names, "read")))
  precede("file.append", bquote(.(touch)(file2, "read")))
  precede("file.copy", bquote(.(touch)(.(copied_to)(from, to), "append")))
  precede("system", bquote(.(touch)(.(command_words)(command), "read")))
  precede("system2", bquote(.(touch)(.(command_words)(c(command, args)), "read")))
  precede("pipe", bquote(.(touch)(.(command_words)(description), "read")))
  precede("Sys.glob", bquote(.(touch)(paths, "list")))
  for (name in c("list.files", "dir")) {
    precede(name, bquote(.(touch)(.(wildcard)(path, recursive), "list", pattern)))
  }
  for (name in c("png", "jpeg", "bmp", "tiff", "svg", "cairo_pdf")) {
    precede(name, bquote(if (missing(filename)) .(touch)(filename, "write")), "grDevices")
  }
}

start_watching <- function() {
  if (is.null(gate$note)) watch_files()
  files$touched <- new.env()
  gate$watching <- TRUE
}

# Returns each file's path, what was done to it, and its MD5 sum before that or a list's pattern.
stop_watching <- function() {
  if (!isTRUE(gate$watching)) return(list())
  gate$watching <- FALSE
  lapply(unname(mget(ls(files$touched), files$touched)), function(entry) {
    changed <- entry$how == "read" && !identical(entry$change, last_change(entry$path))
    c(entry$path, if (changed) "update" else entry$how, entry$detail)
  })
}
