# The one list of R's functions that take a path. Each passes it through the gate, in its own frame,
# so it makes no difference whether code gets there by do.call(), a pipe or a sourced script.
#
# `how` says what is about to happen: "read", "write", "append", "either" for a connection that is
# not opened yet, or "folder" for making one that is there already.

gate <- new.env()

guarded <- function(code, on = TRUE) {
  was <- isTRUE(gate$on)
  gate$on <- on
  on.exit(gate$on <- was)
  code
}

unguarded <- function(code) guarded(code, FALSE)

is_path <- function(x) is.character(x) && length(x) == 1L && !is.na(x) && grepl("^[^\n]+$", x)

is_under <- function(path, folders) {
  any(startsWith(paste0(path, "/"), paste0(folders, "/"))) && !grepl("/[.][.](/|$)", path)
}

full_path <- function(path) {
  path <- path.expand(sub("^file://", "", path))
  if (file.exists(path)) return(normalizePath(path))
  if (dirname(path) == path) path else file.path(full_path(dirname(path)), basename(path))
}

need_room <- function(path) {
  full <- full_path(path)
  if (startsWith(path, "/dev/") || is_under(full, gate$room)) return()
  stop("it may not write '", full, "', outside its scratch folder", call. = FALSE)
}

# Returns the paths to use in the place of these.
through <- function(paths, how) {
  # The arguments are the user's code, which may touch files of its own.
  force(paths)
  force(how)
  if (!is.character(paths) || inherits(paths, "AsIs")) return(paths)
  if (isTRUE(gate$on)) unguarded(for (at in seq_along(paths)) {
    if (!is_path(paths[[at]])) next
    paths[[at]] <- gate$lead(paths[[at]], how)
    if (how %in% c("write", "append")) unwatched(need_room(paths[[at]]))
  })
  if (isTRUE(gate$watching)) unwatched(gate$note(paths, how))
  paths
}

unwatched <- function(code) {
  was <- isTRUE(gate$watching)
  gate$watching <- FALSE
  on.exit(gate$watching <- was)
  code
}

rebind <- function(name, value, home) {
  unlockBinding(name, home)
  assign(name, value, home)
  lockBinding(name, home)
}

replace_function <- function(name, value, package) {
  rebind(name, value, asNamespace(package))
  attached <- paste0("package:", package)
  if (attached %in% search()) rebind(name, value, as.environment(attached))
}

# Makes a function run `first`, in its own frame, before it does anything else.
precede <- function(name, first, package = "base") {
  original <- get0(name, asNamespace(package), inherits = FALSE)
  if (!is.function(original) || isS4(original)) return()
  body(original) <- call("{", first, body(original))
  replace_function(name, original, package)
}

# Of `arguments`, the first that the function has is the path. `how` may be code for its frame.
intercept <- function(names, arguments, how, package = "base") {
  for (name in intersect(names, names(asNamespace(package)))) {
    original <- get(name, asNamespace(package))
    argument <- if (is.function(original)) intersect(arguments, names(formals(original)))
    if (!length(argument)) next
    path <- as.name(argument[[1L]])
    precede(name, bquote(if (!missing(.(path))) .(path) <- .(through)(.(path), .(how))), package)
  }
}

opened_to <- function(mode) {
  mode <- paste0(mode[1L], "")
  if (!nzchar(mode)) "either" else if (startsWith(mode, "w")) "write" else {
    if (grepl("^a|[+]", mode)) "append" else "read"
  }
}

intercept_base <- function() {
  if (!is.null(gate$installed)) return()
  gate$installed <- TRUE
  connections <- c("file", "gzfile", "bzfile", "xzfile", "zstdfile")
  intercept(connections, "description", bquote(.(opened_to)(open)))
  intercept(c("unz", "load", "source"), c("description", "file"), "read")
  intercept("unlink", "x", "write")
  intercept("dir.create", "path", quote(if (isTRUE(dir.exists(path))) "folder" else "write"))
  intercept(c("file.append", "file.rename"), c("file1", "from"), "append")
  intercept("file.copy", "from", "either")
  intercept("file.copy", "to", "append")
  intercept(c("file.rename", "file.symlink", "file.link"), "to", "write")
  intercept("unzip", "zipfile", "read", "utils")
  intercept(c("unzip", "untar", "download.file"), c("exdir", "destfile"), "write", "utils")
  devices <- c("png", "jpeg", "bmp", "tiff", "svg", "cairo_pdf", "cairo_ps", "pdf", "postscript")
  intercept(c(devices, "xfig", "pictex"), c("filename", "file"), "write", "grDevices")
  remove <- file.remove
  replace_function("file.remove", function(...) remove(through(c(...), "write")), "base")
  create <- file.create
  replace_function("file.create", function(..., showWarnings = TRUE) {
    create(through(c(...), "write"), showWarnings = showWarnings)
  }, "base")
}

# These open files in compiled code, or look for them first, where R's connections never see it.
intercept_package <- function(package) {
  named <- function(...) grep(paste0("^(", ..., ")$"), getNamespaceExports(package), value = TRUE)
  paths <- c("file", "filename", "path", "xlsxFile", "sink")
  intercept(named("read[._A-Z].*|fread|vroom|import|excel_sheets|loadWorkbook"), paths, "read", package)
  writers <- named("write[._A-Z].*|fwrite|vroom_write.*|export|ggsave|saveWorkbook|agg_.*|svglite")
  intercept(writers, paths, "write", package)
  if (package == "data.table") intercept("fread", "input", "read", package)
  if (package != "fs") return()
  intercept(named("(file|dir|link)_(delete|move|touch|chmod)|(file|dir)_create"), "path", "write", package)
  intercept(named("(file|dir|link)_(move|copy)|link_create"), "new_path", "write", package)
}

# A connection that was made without a mode is opened by whatever writes to it.
before_writing <- function(con) {
  if (!isTRUE(gate$on) || !inherits(con, c("file", "gzfile", "bzfile", "xzfile", "zstdfile"))) return()
  path <- summary.connection(con)$description
  if (!isOpen(con) && is_path(path)) unguarded(unwatched(need_room(path)))
}

# From now on, guarded code writes only in the folders of `room`, and each path goes where
# `lead(path, how)` says. Where the kernel refuses other writes too, this only words the error.
confine <- function(room, lead) {
  gate$room <- normalizePath(c(room, tempdir()), mustWork = FALSE)
  gate$lead <- lead
  intercept_base()
  for (name in c("writeLines", "writeBin", "writeChar")) precede(name, bquote(.(before_writing)(con)))
  for (name in c("cat", "dput", "dump", "sink", "save", "saveRDS")) {
    precede(name, bquote(if (!missing(file)) .(before_writing)(file)))
  }
  precede("open", bquote(if (inherits(con, "connection") && ...length() && isTRUE(grepl("^[wa]|[+]", ..1))) {
    .(before_writing)(con)
  }))
  for (package in setdiff(loadedNamespaces(), c("base", "utils"))) intercept_package(package)
  load <- loadNamespace
  replace_function("loadNamespace", function(package, ...) {
    name <- as.character(package)[[1L]]
    if (isNamespaceLoaded(name)) return(load(package, ...))
    namespace <- unguarded(load(package, ...))
    unguarded(intercept_package(name))
    invisible(namespace)
  }, "base")
}
