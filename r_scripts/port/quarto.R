# What Quarto does before knitr reads a document: it includes files, and works out chunk options.

with_includes <- function(lines, depth = 0L) {
  if (depth > 20L) stop("its files include one another without end", call. = FALSE)
  found <- regmatches(lines, regexec("^\\s*[{]{2}<\\s*include\\s+\"?([^\"]+?)\"?\\s*>[}]{2}\\s*$", lines))
  unlist(Map(function(line, found) {
    if (!length(found)) return(line)
    with_includes(readLines(found[[2L]], warn = FALSE, encoding = "UTF-8"), depth + 1L)
  }, lines, found), use.names = FALSE)
}

setting <- function(from, ...) Reduce(function(x, name) if (is.list(x)) x[[name]], c(...), from)

# Some settings, and after them those of the files that they name.
with_metadata_files <- function(settings, folder) {
  files <- file.path(folder, unlist(setting(settings, "metadata-files")))
  c(list(settings), lapply(files, yaml::read_yaml, eval.expr = FALSE))
}

# The settings of a document, the weakest first: its project's, its folders', and its own header.
quarto_settings <- function(lines, folder) {
  fences <- grep("^(---|[.]{3})\\s*$", lines)
  has_header <- length(fences) > 1L && !any(nzchar(lines[seq_len(fences[[1L]] - 1L)]))
  header <- if (has_header) yaml::yaml.load(lines[fences[[1L]]:(fences[[2L]] - 1L)], eval.expr = FALSE)
  own <- with_metadata_files(header, folder)
  in_folder <- function(stem) {
    files <- Filter(is_file, file.path(folder, paste0(stem, c(".yml", ".yaml"))))
    if (length(files)) with_metadata_files(yaml::read_yaml(files[[1L]], eval.expr = FALSE), folder)
  }
  inherited <- list()
  repeat {
    inherited <- c(in_folder("_metadata"), inherited)
    if (length(project <- in_folder("_quarto"))) return(c(project, inherited, own))
    if (dirname(folder) == folder) return(own)
    folder <- dirname(folder)
  }
}

# Quarto's `output` as knitr's options.
with_output <- function(options) {
  if (isFALSE(options[["output"]])) options[c("results", "fig.show")] <- "hide"
  if (identical(options[["output"]], "asis")) options$results <- "asis"
  options
}

quarto_options <- function(settings) {
  first_format <- function(level) {
    format <- setting(level, "format")
    c(names(format), if (is.character(format)) format)[1L]
  }
  format <- c(unlist(lapply(rev(settings), first_format)), "html")[[1L]]
  found <- list()
  for (whole in settings) for (level in list(whole, setting(whole, "format", format))) {
    for (name in c("eval", "echo", "include", "output")) {
      found[[name]] <- c(setting(level, "execute", name), setting(level, name), found[[name]])[1L]
    }
    for (enabled in list(setting(level, "execute"), setting(level, "execute", "enabled"))) {
      if (is.logical(enabled)) reading$disabled <- !enabled
    }
    found <- utils::modifyList(found, as.list(setting(level, "knitr", "opts_chunk")))
  }
  found
}

note_quartos_gaps <- function(settings) {
  has <- function(...) any(lengths(lapply(settings, setting, ...)) > 0L)
  if (has("profile", "default") || has("profile", "group")) {
    note_unfollowed("profile:", "the profiles of a Quarto project are not followed")
  }
  if (has("project", "pre-render")) {
    note_unfollowed("pre-render:", "the scripts of a Quarto project are not run", character())
  }
}
