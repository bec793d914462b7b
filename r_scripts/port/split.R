# Code in, top-level statements and comments out, by R's own parser.

try_parse <- function(lines) {
  tryCatch(parse(text = lines, keep.source = TRUE, encoding = "UTF-8"), error = identity)
}

is_unfinished <- function(parsed) {
  inherits(parsed, "error") && grepl("end of input|INCOMPLETE_STRING", conditionMessage(parsed))
}

# The lines of the script that `source("name.R")` runs, if it is at hand.
sourced_lines <- function(code) {
  is_plain <- is.call(code) && called_name(code) == "source" && length(code) == 2L
  if (!is_plain || !is_path(code[[2L]])) return(NULL)
  path <- forward(code[[2L]])
  found <- Filter(is_file, c(file.path(lab$folders, path), by_name(file_name(path))))
  if (length(found)) readLines(found[[1L]], warn = FALSE, encoding = "UTF-8")
}

# A sourced script's statements take the place of its line. As in R, they show no value.
with_sourced <- function(piece, depth) {
  lines <- if (depth < 5L) sourced_lines(piece$code)
  if (!length(lines) || inherits(parsed <- try_parse(lines), "error")) return(list(piece))
  inner <- Filter(function(part) !is.null(part$text), pieces_of(parsed, 0L, depth + 1L))
  lapply(inner, function(part) {
    if (!is.call(part$code) || !called_name(part$code) %in% c("<-", "=", "library", "invisible")) {
      part$text <- paste0("invisible(", part$text, ")")
      part$code <- call("invisible", part$code)
    }
    part[c("first", "last")] <- piece$first
    part
  })
}

pieces_of <- function(parsed, offset, depth = 0L) {
  statements <- lapply(attr(parsed, "srcref"), function(place) {
    text <- paste(as.character(place), collapse = "\n")
    code <- parse(text = text, keep.source = FALSE, encoding = "UTF-8")
    list(first = place[[7L]] + offset, last = place[[8L]] + offset, text = text, code = code[[1L]])
  })
  tokens <- utils::getParseData(parsed)
  comments <- lapply(which(tokens$token == "COMMENT"), function(row) {
    list(first = tokens$line1[[row]] + offset, comment = tokens$text[[row]])
  })
  c(unlist(lapply(statements, with_sourced, depth), recursive = FALSE), comments)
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
