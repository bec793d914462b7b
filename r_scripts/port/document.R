# Lets knitr read R Markdown and Quarto, with an engine that notes each chunk and runs none of it
# until the document's own code has a say in which chunks come next.

reading <- new.env()

steering <- c(
  "opts_chunk", "opts_knit", "opts_template", "opts_hooks", "knit_exit", "read_chunk", "knit_code",
  "source", "sys.source"
)

line_mark <- ", port.line=[0-9]+"

# knitr does not say where a chunk stood, so each one gets the line of its code as an option.
with_lines <- function(lines) {
  at <- grep(knitr::all_patterns$md$chunk.begin, lines)
  others <- c(grep("^[\t >]*#[|]", lines, invert = TRUE), length(lines) + 1L)
  first <- others[match(at, others) + 1L]
  lines[at] <- paste0(sub("[ ,]*[}]\\s*$", "", lines[at]), ", port.line=", first, "}")
  lines
}

with_includes <- function(lines, depth = 0L) {
  if (depth > 20L) stop("its files include one another without end", call. = FALSE)
  found <- regmatches(lines, regexec("^\\s*[{]{2}<\\s*include\\s+\"?([^\"]+?)\"?\\s*>[}]{2}\\s*$", lines))
  unlist(Map(function(line, found) {
    if (!length(found)) return(line)
    with_includes(readLines(found[[2L]], warn = FALSE, encoding = "UTF-8"), depth + 1L)
  }, lines, found), use.names = FALSE)
}

quarto_options <- function(lines) {
  fences <- grep("^(---|[.]{3})\\s*$", lines)
  if (length(fences) < 2L || any(nzchar(lines[seq_len(fences[[1L]] - 1L)]))) return(list())
  header <- yaml::yaml.load(lines[fences[[1L]]:(fences[[2L]] - 1L)], eval.expr = FALSE)
  part <- function(from, name) if (is.list(from)) from[[name]]
  format <- if (is.list(part(header, "format"))) header[["format"]][[1L]]
  found <- list()
  for (level in list(header, format)) {
    found$eval <- c(part(part(level, "execute"), "eval"), part(level, "eval"), found$eval)[1L]
    if (isFALSE(part(level, "execute")) || isFALSE(part(part(level, "execute"), "enabled"))) {
      reading$disabled <- TRUE
    }
    found <- utils::modifyList(found, as.list(part(part(level, "knitr"), "opts_chunk")))
  }
  found
}

params_code <- function(lines) {
  params <- knitr::knit_params(lines, evaluate = FALSE)
  if (!length(params)) return(NULL)
  values <- lapply(params, function(param) if (is.null(param$expr)) param$value else str2lang(param$expr))
  deparse1(call("<-", quote(params), as.call(c(quote(list), values))))
}

# `running` names the statement, so that one that takes R along is left out the next time.
catch_up <- function() {
  while (reading$done < length(reading$statements)) {
    reading$done <- reading$done + 1L
    if (reading$done %in% reading$lost) next
    unguarded(writeLines(as.character(reading$done), reading$running))
    try(evaluate(reading$statements[[reading$done]]), silent = TRUE)
    unguarded(unlink(reading$running))
  }
}

has_computed_options <- function() {
  options <- lapply(knitr::knit_code$get(), attr, "chunk_opts")
  options <- unlist(lapply(c(options, list(knitr::opts_chunk$get())), Filter, f = is.language))
  !all(unlist(lapply(options, all.names)) %in% c("c", "-", ":", "(", "/", "*", "T", "F"))
}

offer <- function(lines, only_steering = FALSE) {
  for (piece in split_code(lines)) {
    if (is.null(piece$code)) next
    steers <- any(all.names(piece$code) %in% reading$steering)
    if (only_steering && !steers) next
    reading$statements <- c(reading$statements, list(piece$code))
    if (!steers) next
    before <- names(globalenv())
    catch_up()
    # A function that steers is known by its name from here on.
    new <- mget(setdiff(names(globalenv()), before), globalenv())
    steers <- function(f) is.function(f) && any(all.names(body(f)) %in% reading$steering)
    reading$steering <- c(reading$steering, names(Filter(steers, new)))
  }
  if (has_computed_options()) catch_up()
}

# Numbers in `eval` choose among a chunk's statements, and the rest become comments.
chosen_code <- function(lines, chosen) {
  parts <- xfun::split_source(lines)
  left_out <- setdiff(seq_along(parts), seq_along(parts)[chosen])
  parts[left_out] <- lapply(parts[left_out], function(part) paste("#", part))
  unlist(parts)
}

note_part <- function(part) {
  reading$parts <- c(reading$parts, list(part))
  sprintf("\n\001%d\n", length(reading$parts))
}

note_chunk <- function(options) {
  code <- gsub(line_mark, "", as.character(options$code))
  if (!is.null(options$port.line)) reading$line <- options$port.line
  line <- reading$line
  runs <- tolower(options$port.engine) == "r" && !isFALSE(options$eval) && !reading$disabled
  if (!runs) {
    fence <- xfun::make_fence(code)
    return(paste(c(paste0(fence, tolower(options$port.engine)), code, fence), collapse = "\n"))
  }
  if (is.numeric(options$eval)) code <- chosen_code(code, options$eval)
  offer(code)
  note_part(list(is_code = TRUE, line = line, text = paste(code, collapse = "\n")))
}

take_over_chunks <- function() {
  knitr::knit_engines$set(port = note_chunk)
  knitr::opts_hooks$set(engine = function(options) {
    if (options$engine != "port") options$port.engine <- options$engine
    utils::modifyList(options, list(engine = "port", cache = FALSE, include = TRUE, indent = NULL))
  })
  knitr::render_markdown()
  knitr::knit_hooks$set(evaluate.inline = function(code, envir) {
    offer(code, only_steering = TRUE)
    paste0("`r ", code, "`")
  })
}

# Returns the parts in order, each with `is_code`, `line` and `text`.
read_document <- function(lines, quarto, running, lost) {
  setwd(lab$scratch)
  list2env(envir = reading, list(
    running = running, lost = lost, statements = list(), done = 0L, parts = list(), line = 1L,
    steering = steering, disabled = FALSE
  ))
  # A child's own children lie beside it.
  lab$beside_inputs <- TRUE
  options(knitr.duplicate.label = "allow")
  take_over_chunks()
  knitr::pat_md()
  if (quarto) knitr::opts_chunk$set(quarto_options(lines))
  params <- params_code(lines)
  if (length(params)) {
    offer(params)
    catch_up()
  }
  text <- guarded({
    marked <- with_lines(lines)
    if (quarto) marked <- with_includes(marked)
    knitr::knit(text = marked, quiet = TRUE, envir = globalenv())
  })
  parts <- assemble(gsub(line_mark, "", paste(text, collapse = "\n")))
  if (!length(params)) return(parts)
  line <- grep("^params:", lines)[1L]
  append(parts, list(list(is_code = TRUE, line = max(line, 1L, na.rm = TRUE), text = params)), 1L)
}

assemble <- function(text) {
  marks <- gregexpr("\001[0-9]+", text)
  chunks <- reading$parts[as.integer(substring(regmatches(text, marks)[[1L]], 2L))]
  prose <- gsub("^\\s*\n|\\s+$", "", regmatches(text, marks, invert = TRUE)[[1L]])
  parts <- list()
  for (at in seq_along(prose)) {
    line <- if (at == 1L) 1L else chunks[[at - 1L]]$line
    if (nzchar(prose[[at]])) parts <- c(parts, list(list(is_code = FALSE, line = line, text = prose[[at]])))
    if (at <= length(chunks)) parts <- c(parts, chunks[at])
  }
  parts
}
