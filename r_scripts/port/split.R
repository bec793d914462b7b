# Code in, top-level statements and comments out, by R's own parser.

try_parse <- function(lines) {
  tryCatch(parse(text = lines, keep.source = TRUE, encoding = "UTF-8"), error = identity)
}

is_unfinished <- function(parsed) {
  inherits(parsed, "error") && grepl("end of input|INCOMPLETE_STRING", conditionMessage(parsed))
}

# The lines of each script that a statement would run, by its name. None if one is not at hand.
sourced_scripts <- function(text) {
  scripts <- list()
  source <- function(file, ...) {
    name <- if (stays_inside(tidy_path(file))) tidy_path(file) else file_name(forward(file))
    lines <- unguarded(readLines(users_file(file), warn = FALSE, encoding = "UTF-8"))
    scripts <<- c(scripts, stats::setNames(list(sub("^\ufeff", "", lines)), name))
  }
  home <- list2env(list(source = source), parent = globalenv())
  code <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")[[1L]]
  if (inherits(try(guarded(eval(disarm(code), home)), silent = TRUE), "try-error")) list() else scripts
}

pieces_of <- function(parsed, offset) {
  statements <- lapply(attr(parsed, "srcref"), function(place) {
    text <- paste(as.character(place), collapse = "\n")
    code <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")
    list(first = place[[7L]] + offset, last = place[[8L]] + offset, text = text, code = code[[1L]])
  })
  tokens <- utils::getParseData(parsed)
  comments <- lapply(which(tokens$token == "COMMENT"), function(row) {
    list(first = tokens$line1[[row]] + offset, comment = tokens$text[[row]])
  })
  c(statements, comments)
}

# A syntax error costs only its own lines, as it does at the console.
split_code <- function(lines) {
  whole <- try_parse(lines)
  if (!inherits(whole, "error")) return(pieces_of(whole, 0L))
  pieces <- list()
  first <- 1L
  while (first <= length(lines)) {
    last <- first
    while (is_unfinished(parsed <- try_parse(lines[first:last])) && last < length(lines)) {
      last <- last + 1L
    }
    if (is_unfinished(parsed)) last <- first
    pieces <- c(pieces, if (inherits(parsed, "error")) {
      cause <- sub("^<text>:[0-9:]+ ", "", sub("\n.*", "", conditionMessage(parsed)))
      text <- paste(lines[first:last], collapse = "\n")
      list(list(first = first, last = last, text = text, error = cause))
    } else {
      pieces_of(parsed, first - 1L)
    })
    first <- last + 1L
  }
  pieces
}
