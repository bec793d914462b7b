# Which files a call reads and writes.
#
# A file counts as touched when its name reaches one of R's file functions. Packages that read or
# write in compiled code, such as data.table, readr and haven, first pass the name through one too.

files <- new.env()
files$watching <- FALSE

# The folders of R and its packages, and R's temporary one, are no part of anyone's analysis.
is_rs_own <- function(path) {
  any(startsWith(paste0(path, "/"), paste0(normalizePath(c(tempdir(), R.home(), .libPaths())), "/")))
}

full_path <- function(path) {
  path <- path.expand(sub("^file://", "", path))
  if (file.exists(path)) return(normalizePath(path))
  if (dirname(path) == path) path else file.path(full_path(dirname(path)), basename(path))
}

could_be_paths <- function(x) {
  if (!is.character(x)) return(character())
  x <- unclass(x)
  x <- x[!is.na(x) & nzchar(x) & nchar(x, "bytes") < 1000L & validUTF8(x)]
  setdiff(x[!grepl("\n|^(https?|ftps?)://", x)], c("stdin", "clipboard"))
}

last_change <- function(path) unlist(file.info(path, extra_cols = FALSE)[c("size", "mtime")])

# `how` is "read", "append" or "write"; or "list", for a wildcard and a pattern of names.
touch <- function(paths, how, pattern = NULL) {
  if (!files$watching) return()
  # The arguments are the user's code, which may touch files of its own.
  paths <- could_be_paths(paths)
  force(how)
  force(pattern)
  files$watching <- FALSE
  on.exit(files$watching <- TRUE)
  for (path in vapply(paths, full_path, "")) {
    if (is_rs_own(path)) next
    if (how %in% c("append", "write") && !is.null(files$guard)) files$guard(path)
    key <- paste(c(path, pattern), collapse = "\n")
    if (!is.null(files$touched[[key]]) || (how != "list" && dir.exists(path))) next
    entry <- list(path = path, how = if (how == "append") "read" else how, detail = "")
    if (how == "list" && length(pattern)) entry$detail <- pattern[[1L]]
    if (entry$how == "read") {
      entry$change <- last_change(path)
      # A pipe or a device has no size, and reading it would use it up.
      if (isTRUE(entry$change[["size"]] > 0)) entry$detail <- unname(tools::md5sum(path))
    }
    files$touched[[key]] <- entry
  }
}

opened_to <- function(mode) {
  switch(substr(paste0(mode[1L], "r"), 1L, 1L), w = "write", a = "append", "read")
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

# Makes a function run `first`, in its own frame, before it does anything else.
precede <- function(name, first, package = "base") {
  homes <- list(asNamespace(package))
  if (package != "base" && paste0("package:", package) %in% search()) {
    homes <- c(homes, as.environment(paste0("package:", package)))
  }
  watched <- get0(name, homes[[1L]], inherits = FALSE)
  if (is.null(watched)) return()
  body(watched) <- call("{", first, body(watched))
  for (home in homes) {
    unlockBinding(name, home)
    assign(name, watched, home)
    lockBinding(name, home)
  }
}

watch_files <- function() {
  loadNamespace("tools")
  for (name in c("file", "gzfile", "bzfile", "xzfile", "zstdfile", "unz", "url")) {
    precede(name, bquote(.(touch)(description, .(opened_to)(open))))
  }
  for (name in c("normalizePath", "path.expand")) precede(name, bquote(.(touch)(path, "read")))
  for (name in c("file.exists", "file.info")) precede(name, bquote(.(touch)(c(...), "read")))
  for (name in c("file.create", "file.remove")) precede(name, bquote(.(touch)(c(...), "write")))
  precede("file.access", bquote(.(touch)(names, "read")))
  precede("unlink", bquote(.(touch)(x, "write")))
  precede("dir.create", bquote(if (!dir.exists(path)) .(touch)(path, "write")))
  precede("file.append", bquote(c(.(touch)(file2, "read"), .(touch)(file1, "append"))))
  precede("file.rename", bquote(c(.(touch)(from, "append"), .(touch)(to, "write"))))
  precede("file.copy", bquote(c(.(touch)(from, "read"), .(touch)(.(copied_to)(from, to), "append"))))
  precede("system", bquote(.(touch)(.(command_words)(command), "read")))
  precede("system2", bquote(.(touch)(.(command_words)(c(command, args)), "read")))
  precede("pipe", bquote(.(touch)(.(command_words)(description), "read")))
  precede("Sys.glob", bquote(.(touch)(paths, "list")))
  for (name in c("list.files", "dir")) {
    precede(name, bquote(.(touch)(.(wildcard)(path, recursive), "list", pattern)))
  }
  for (name in c("png", "jpeg", "bmp", "tiff", "svg", "cairo_pdf")) {
    precede(name, bquote(.(touch)(filename, "write")), "grDevices")
  }
  for (name in c("pdf", "postscript")) {
    precede(name, bquote(if (!missing(file)) .(touch)(file, "write")), "grDevices")
  }
  files$prepared <- TRUE
}

start_watching <- function() {
  if (is.null(files$prepared)) watch_files()
  files$touched <- new.env()
  files$watching <- TRUE
}

# Returns each file's path, what was done to it, and its MD5 sum before that or a list's pattern.
stop_watching <- function() {
  if (!files$watching) return(list())
  files$watching <- FALSE
  lapply(unname(mget(ls(files$touched), files$touched)), function(entry) {
    changed <- entry$how == "read" && !identical(entry$change, last_change(entry$path))
    c(entry$path, if (changed) "update" else entry$how, entry$detail)
  })
}

# Runs a script as Rscript would, in a copy of its folder. `text` is the script and the folder that
# holds the copy, under which each file has its original path.
run_script <- function(text, values) {
  inside <- function(path) startsWith(path, paste0(text[[2L]], "/"))
  folder <- values$folder
  files$guard <- function(path) {
    cache <- grepl("^/dev/|/[.][^/.]", path) && !startsWith(path, folder)
    if (!inside(path) && !cache) {
      stop("it may not write '", path, "', outside the copy of its folder", call. = FALSE)
    }
  }
  leave <- function(save = "default", status = 0, ...) {
    if (status != 0) stop("it quit with status ", status, call. = FALSE)
    invokeRestart("script_ended")
  }
  move <- function(dir) {
    copy <- paste0(text[[2L]], full_path(dir))
    base::setwd(if (dir.exists(copy)) copy else dir)
  }
  attach(list(q = leave, quit = leave, setwd = move), name = "script", warn.conflicts = FALSE)
  setwd(dirname(text[[1L]]))
  lines <- sub("^\ufeff", "", readLines(text[[1L]], warn = FALSE, encoding = "UTF-8"))
  statements <- parse(text = lines, srcfile = srcfilecopy(basename(text[[1L]]), lines),
                      keep.source = TRUE)
  starts <- vapply(attr(statements, "srcref"), function(place) place[[1L]], 0L)
  statements <- parse(text = lines, keep.source = FALSE)
  note_names(all.names(statements))
  run <- function(at) {
    tryCatch({
      result <- withVisible(eval(statements[[at]], globalenv()))
      if (result$visible) print(result$value)
    }, error = function(condition) {
      stop("line ", starts[[at]], ": ", sub("^Error: ", "", error_text(condition)), call. = FALSE)
    })
  }
  withRestarts(for (at in seq_along(statements)) run(at), script_ended = function() NULL)
  finish()
  shown(as.list(Filter(function(name) !is.function(get(name, globalenv())), ls(globalenv()))))
}
