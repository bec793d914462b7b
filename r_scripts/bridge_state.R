# What a session has changed, and how to undo it without starting R again.

state <- new.env()

# Functions whose effects reset_state() cannot undo. Code that names one gets a new R instead.
irreversible <- c(
  "assignInNamespace", "assignInMyNamespace", "unlockBinding", "lockEnvironment", "trace",
  "baseenv", "asNamespace", "getNamespace", "unloadNamespace", "autoload", "load_all",
  "registerS3method", ".S3method", "setClass", "setRefClass", "setClassUnion", "setOldClass",
  "setGeneric", "setMethod", "setAs", "setValidity", "setHook", "addTaskCallback",
  "Sys.setlocale", "Sys.setLanguage", "Sys.umask", "icuSetCollate", "setTimeLimit",
  "setSessionTimeLimit", "dyn.load", "sourceCpp", "cppFunction", "palette", "pdf.options",
  "theme_set", "theme_update", "set_theme", "update_theme", "opts_chunk", "opts_knit"
)

note_names <- function(names) state$named <- union(state$named, names)

used_packages <- function() {
  union(setdiff(.packages(), state$packages), intersect(state$named, loadedNamespaces()))
}

# A file can name such functions too, however deep the source() call.
note_source <- function(file) {
  if (!is.character(file) || length(file) != 1L || !file.exists(file)) return()
  note_names(all.names(tryCatch(parse(file, keep.source = FALSE), error = function(e) NULL)))
}

# A namespace stays loaded after a reset, so the options that it set on loading must stay too.
watch_loading <- function() {
  load <- loadNamespace
  replace_function("loadNamespace", function(package, ...) {
    if (isNamespaceLoaded(as.character(package)[[1L]])) return(load(package, ...))
    before <- names(options())
    namespace <- load(package, ...)
    added <- setdiff(names(options()), c(before, names(state$options)))
    state$options[added] <- options()[added]
    invisible(namespace)
  }, "base")
}

watch_state <- function() {
  for (name in c("source", "sys.source")) precede(name, bquote(if (!missing(file)) .(note_source)(file)))
  watch_loading()
  state$named <- character()
  state$options <- options()
  state$variables <- Sys.getenv()
  state$search <- search()
  state$packages <- .packages()
  state$libraries <- .libPaths()
}

# Returns FALSE if R must be started again instead.
reset_state <- function() {
  if (any(state$named %in% irreversible)) return(FALSE)
  state$named <- character()
  finish()
  RNGkind("default", "default", "default")
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  for (name in setdiff(search(), state$search)) detach(name, character.only = TRUE, force = TRUE)
  .libPaths(state$libraries)

  now <- options()
  added <- setdiff(names(now), names(state$options))
  changed <- !mapply(identical, state$options, now[names(state$options)])
  options(c(state$options[changed], structure(vector("list", length(added)), names = added)))

  if (!identical(variables <- Sys.getenv(), state$variables)) {
    Sys.unsetenv(setdiff(names(variables), names(state$variables)))
    do.call(Sys.setenv, as.list(state$variables))
  }
  unlink(list.files(tempdir(), all.files = TRUE, full.names = TRUE, no.. = TRUE), recursive = TRUE)
  identical(search(), state$search)
}
