# Where a lab's paths lead: reads to a copy of the user's file, writes into the scratch folder.

readers <- "^(read[._A-Z].*|load|source|scan|fread|import|url|gzfile)$"

# The position of each writer's file among its unnamed arguments; 0 if it must be named.
writers <- c(
  write.csv = 2, write.csv2 = 2, write.table = 2, write = 2, write_csv = 2, write_tsv = 2,
  write.xlsx = 2, fwrite = 2, writeLines = 2, saveRDS = 2, dput = 2, save = 0, save.image = 1,
  cat = 0, capture.output = 0, post = 0, summary = 0, ggsave = 1, png = 1, pdf = 1, jpeg = 1,
  bmp = 1, tiff = 1, svg = 1, postscript = 1
)

is_path <- function(x) is.character(x) && length(x) == 1L && !is.na(x) && grepl("^[^\n]+$", x)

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

take_in <- function(given, found, place) {
  owner <- lab$origins[place]
  if (!is.na(owner) && owner != found) {
    place <- file.path("data", length(lab$origins), basename(place))
  }
  if (!file.exists(place)) {
    dir.create(dirname(place), showWarnings = FALSE, recursive = TRUE)
    file.copy(found, place, copy.mode = FALSE)
    lab$origins[[place]] <- found
  }
  lab$places[[given]] <- place
  place
}

input <- function(given) {
  if (!is_path(given)) return(given)
  if (given %in% names(lab$places)) return(lab$places[[given]])
  path <- sub("^([.]/)+", "", forward(given))
  if (is_file(path) && (stays_inside(path) || startsWith(path, tempdir()))) return(path)
  name <- file_name(path)
  found <- c(if (!is_address(path)) file.path(lab$folders, path), by_name(name))
  found <- c(if (grepl("^[/~]", path)) path, found)
  found <- found[is_file(found)]
  if (!length(found)) {
    stop(
      "there is no file '", name, "'", if (is_address(path)) ", and nothing is downloaded",
      "; put it beside the script, or name its folder with --data", call. = FALSE
    )
  }
  place <- if (stays_inside(path)) path else file.path("data", name)
  take_in(given, normalizePath(found[[1L]]), place)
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
  if (!is_path(given) || startsWith(given, tempdir())) return(given)
  path <- forward(given)
  if (!stays_inside(path)) path <- file_name(path)
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  lab$places[[given]] <- path
  path
}

skip <- function(...) invisible()

function_name <- function(call) {
  head <- call[[1L]]
  if (is.call(head) && identical(head[[1L]], quote(`::`))) head <- head[[3L]]
  if (is.name(head)) as.character(head) else ""
}

wrap_file <- function(call, position, wrapper) {
  given <- if (is.null(names(call))) character(length(call)) else names(call)
  at <- which(given %in% c("file", "path", "filename", "con"))
  if (!length(at) && !"text" %in% given) {
    at <- which(given == "")[-1L][max(position - ("x" %in% given), 0L)]
  }
  if (length(at) && !is.na(at[[1L]])) call[[at[[1L]]]] <- call(wrapper, call[[at[[1L]]]])
  call
}

# Returns the code with its paths redirected and its skipped calls disarmed, at any depth.
redirect <- function(code, piped = FALSE) {
  if (!is.call(code)) return(code)
  name <- function_name(code)
  if (name %in% lab$skipped) return(quote(.port_skip()))
  for (at in seq_along(code)) {
    if (is.call(code[[at]])) code[[at]] <- redirect(code[[at]], name == "%>%" && at == 3L)
  }
  if (name == "" || exists(name, globalenv(), mode = "function", inherits = FALSE)) {
    return(code)
  }
  piped <- piped && !any(vapply(as.list(code), identical, NA, quote(.)))
  if (name %in% c("url", "gzfile")) code[[1L]] <- quote(base::file)
  if (grepl(readers, name)) return(wrap_file(code, 1L - piped, ".port_input"))
  if (name %in% names(writers)) return(wrap_file(code, writers[[name]] - piped, ".port_output"))
  code
}
