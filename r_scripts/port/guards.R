# Leads every path through files.R, in the functions that open files and not in the lab's calls:
# so it makes no difference whether a lab gets there by do.call(), a pipe or a sourced script.

guarded <- function(code, on = TRUE) {
  was <- isTRUE(lab$guarded)
  lab$guarded <- on
  on.exit(lab$guarded <- was)
  code
}

unguarded <- function(code) guarded(code, FALSE)

lead <- function(paths, to) {
  force(paths)
  if (!isTRUE(lab$guarded) || !is.character(paths) || inherits(paths, "AsIs")) return(paths)
  for (at in seq_along(paths)) if (is_path(paths[[at]])) paths[[at]] <- to(paths[[at]])
  paths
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

# `to` is input, output, or code that chooses between them in the function's own frame.
guard <- function(package, name, arguments, to) {
  original <- get(name, asNamespace(package))
  if (!is.function(original) || isS4(original)) return()
  argument <- intersect(arguments, names(formals(original)))
  if (!length(argument)) return()
  path <- as.name(argument[[1L]])
  body(original) <- bquote({
    if (!missing(.(path))) .(path) <- .(lead)(.(path), .(to))
    .(body(original))
  })
  replace_function(name, original, package)
}

by_mode <- function(open) if (!nzchar(open)) either else if (startsWith(open, "r")) input else output

# These open files in compiled code, or look for them first, where R's connections never see it.
readers <- "^(read[._A-Z].*|fread|vroom|import|excel_sheets|loadWorkbook)$"
writers <- paste0(
  "^(write[._A-Z].*|fwrite|vroom_write.*|export|ggsave|saveWorkbook|agg_.*|svglite|",
  "png|pdf|jpeg|bmp|tiff|svg|postscript|cairo_p.*|xfig|pictex)$"
)

guard_package <- function(package) {
  arguments <- c("file", "filename", "path", "xlsxFile")
  exported <- intersect(getNamespaceExports(package), names(asNamespace(package)))
  for (name in grep(readers, exported, value = TRUE)) guard(package, name, arguments, input)
  for (name in grep(writers, exported, value = TRUE)) guard(package, name, arguments, output)
  if (package == "data.table") guard(package, "fread", "input", input)
}

guard_files <- function() {
  for (name in intersect(c("file", "gzfile", "bzfile", "xzfile", "zstdfile"), names(baseenv()))) {
    guard("base", name, "description", bquote(.(by_mode)(open)))
  }
  replace_function("url", function(description, open = "", ...) file(description, open), "base")
  guard("base", "unz", "description", input)
  guard("base", "load", "file", input)
  guard("base", "source", "file", input)
  guard("base", "unlink", "x", output)
  guard("base", "dir.create", "path", output)
  guard("base", "file.append", "file1", output)
  guard("base", "file.rename", "from", output)
  guard("base", "file.copy", "from", either)
  for (name in c("file.rename", "file.copy")) guard("base", name, "to", output)
  guard("utils", "unzip", "zipfile", input)
  guard("utils", "unzip", "exdir", output)
  remove <- file.remove
  replace_function("file.remove", function(...) remove(lead(c(...), output)), "base")
  create <- file.create
  replace_function("file.create", function(..., showWarnings = TRUE) {
    create(lead(c(...), output), showWarnings = showWarnings)
  }, "base")

  for (package in setdiff(loadedNamespaces(), c("base", "utils"))) guard_package(package)
  load <- loadNamespace
  replace_function("loadNamespace", function(package, ...) {
    name <- as.character(package)[[1L]]
    if (isNamespaceLoaded(name)) return(load(package, ...))
    namespace <- unguarded(load(package, ...))
    guard_package(name)
    invisible(namespace)
  }, "base")
}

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
