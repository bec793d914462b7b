# Lets knitr read R Markdown and Quarto, with an engine that notes each chunk and runs none of it
# until the document's own code has a say in which chunks come next.

reading <- new.env()

steering <- c(
  "opts_chunk", "opts_knit", "opts_template", "opts_hooks", "knit_exit", "read_chunk", "knit_code",
  "knit_hooks", "knit_engines", "source", "sys.source"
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

params_code <- function(lines) {
  params <- knitr::knit_params(lines, evaluate = FALSE)
  if (!length(params)) return(NULL)
  values <- lapply(params, function(param) if (is.null(param$expr)) param$value else str2lang(param$expr))
  deparse1(call("<-", quote(params), as.call(c(quote(list), values))))
}

# `running` names the statement, so that one that takes R along is left out the next time.
catch_up <- function() {
  knitr::knit_hooks$restore(reading$hooks)
  on.exit(set_hooks_aside())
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
  !all(unlist(lapply(options, all.names)) %in% c("c", "list", "-", ":", "(", "/", "*", "T", "F"))
}

offer <- function(lines) {
  for (piece in split_code(lines)) {
    if (is.null(piece$code)) next
    steers <- any(all.names(piece$code) %in% reading$steering)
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

# Each chunk has a device of its own, so the panels of one do not last into the next.
with_whole_page <- function(code) {
  divided <- grep("\\b(mfrow|mfcol) *=|^ *layout[(]", sub("#.*", "", code), value = TRUE)
  is_whole <- grepl("c[(] *1 *, *1 *[)]", c("c(1, 1)", divided)[[length(divided) + 1L]])
  c(code, if (!is_whole && !isTRUE(knitr::opts_knit$get("global.par"))) "par(mfrow = c(1, 1))")
}

note_part <- function(text, line, ...) {
  reading$parts <- c(reading$parts, list(list(is_code = TRUE, line = line, text = text, ...)))
  length(reading$parts)
}

placed <- function(part) sprintf("\n\001%d\n", part)

# `sets` names the variables that it may set, besides files. NULL is for anything at all.
note_unfollowed <- function(text, why, sets = NULL) {
  part <- note_part(text, reading$line, include = FALSE, unfollowed = why, sets = sets)
  reading$pending <- c(reading$pending, placed(part))
}

take_pending <- function() {
  on.exit(reading$pending <- character())
  reading$pending
}

# These engines only show their text.
showing <- c(
  "asis", "block", "block2", "comment", "css", "dot", "embed", "highlight", "js", "mermaid", "ojs",
  "sass", "scss", "tikz", "verbatim"
)

note_engine <- function(engine, options, code) {
  theirs <- knitr::knit_engines$get(engine)
  is_own <- !identical(theirs, reading$engines[[engine]])
  if (!is_own && (is.null(theirs) || tolower(engine) %in% showing)) return()
  # Python reaches R's variables as r.name, and R reaches Python's as py$name.
  reached <- unlist(regmatches(code, gregexpr("\\br(\\.|\\[.)\\K[\\w.]+", code, perl = TRUE)))
  sets <- if (!is_own) c(character(), options$output.var, if (engine == "python") c("py", reached))
  note_unfollowed(sprintf("```{%s}", engine), sprintf("a chunk in %s is not run", engine), sets)
}

note_around <- function(code, line) {
  if (!length(code)) return(NULL)
  offer(code)
  placed(note_part(paste(code, collapse = "; "), line, include = FALSE))
}

note_chunk <- function(options) {
  code <- gsub(line_mark, "", as.character(options$code))
  if (!is.null(options$port.line)) reading$line <- options$port.line
  line <- reading$line
  engine <- options$port.engine
  hooks <- setdiff(names(reading$hooks), names(reading$own_hooks))
  runs <- !isFALSE(options$eval) && !reading$disabled
  around <- if (!reading$disabled) around_chunk(options, hooks, runs)
  before <- note_around(around$before, line)
  chunk <- if (runs && tolower(engine) == "r") {
    if (is.numeric(options$eval)) code <- chosen_code(code, options$eval)
    code <- with_whole_page(code)
    offer(code)
    if (reading$quarto) options <- with_output(options)
    placed(note_part(
      paste(code, collapse = "\n"), line,
      echo = !isFALSE(options$echo), include = !isFALSE(options$port.include),
      results = if (isFALSE(options$results)) "hide" else as.character(options$results),
      fig_show = if (identical(options$fig.keep, "none")) "hide" else options$fig.show
    ))
  } else {
    if (runs) note_engine(engine, options, code)
    fence <- xfun::make_fence(code)
    c(paste0(fence, tolower(engine)), code, fence)
  }
  paste(c(before, chunk, take_pending(), note_around(around$after, line)), collapse = "\n")
}

# The line of inline code is the next that has it. Code from another file gets the last chunk's.
inline_line <- function(code) {
  start <- sub("\n.*", "", code)
  is_found <- grepl(paste0(" ", start), reading$unseen, fixed = TRUE) & grepl("`[{]?r", reading$unseen)
  at <- which(is_found & seq_along(is_found) >= reading$line)[1L]
  if (is.na(at) || isTRUE(knitr::opts_knit$get("child"))) return(reading$line)
  reading$unseen[[at]] <- sub(paste0(" ", start), "", reading$unseen[[at]], fixed = TRUE)
  reading$line <- at
}

note_inline <- function(code, envir) {
  written <- paste0("`r ", code, "`")
  if (reading$disabled) return(written)
  line <- inline_line(code)
  # knitr shows only the last value.
  parsed <- try_parse(code)
  if (is.expression(parsed) && length(parsed) > 1L) code <- paste0("{", code, "}")
  offer(code)
  sprintf("\002%d\003", note_part(trimws(code), line, echo = FALSE, written = written))
}

as_ours <- function(options) {
  if (options$engine != "port") options[c("port.engine", "port.include")] <- options[c("engine", "include")]
  utils::modifyList(options, list(engine = "port", cache = FALSE, include = TRUE, indent = NULL))
}

take_over_chunks <- function() {
  knitr::knit_engines$set(port = note_chunk)
  knitr::opts_hooks$set(engine = as_ours)
  knitr::render_markdown()
  knitr::knit_hooks$set(evaluate.inline = note_inline)
  reading$engines <- knitr::knit_engines$get()
  reading$hooks <- reading$own_hooks <- knitr::knit_hooks$get()
}

# The document's hooks must not act on this reading, and its option hooks come before ours.
set_hooks_aside <- function() {
  hooks <- knitr::knit_hooks$get()
  for (name in c("evaluate", "evaluate.inline")) {
    if (identical(hooks[[name]], reading$hooks[[name]])) next
    note_unfollowed(sprintf("knit_hooks$set(%s)", name), "a hook that runs code in knitr's place is not followed")
  }
  reading$hooks <- hooks
  knitr::knit_hooks$restore(reading$own_hooks)
  hooks <- knitr::opts_hooks$get()
  knitr::opts_hooks$restore(c(hooks[names(hooks) != "engine"], engine = as_ours))
}

# Returns the parts in order, each with the fields of a Block. `folder` is a Quarto document's.
read_document <- function(lines, folder, running, lost) {
  setwd(lab$scratch)
  list2env(envir = reading, list(
    running = running, lost = lost, statements = list(), done = 0L, parts = list(), line = 1L,
    steering = steering, disabled = FALSE, quarto = length(folder) > 0L, unseen = lines
  ))
  # A child's own children lie beside it.
  lab$beside_inputs <- TRUE
  options(knitr.duplicate.label = "allow")
  take_over_chunks()
  knitr::pat_md()
  if (reading$quarto) {
    settings <- quarto_settings(lines, folder)
    knitr::opts_chunk$set(quarto_options(settings))
    note_quartos_gaps(settings)
    inline <- sub("`r[ #]", "`(?:r[ #]|[{]r[}] )", knitr::knit_patterns$get("inline.code"), fixed = TRUE)
    knitr::knit_patterns$set(inline.code = inline)
  }
  params <- params_code(lines)
  if (length(params)) {
    offer(params)
    catch_up()
    line <- max(grep("^params:", lines)[1L], 1L, na.rm = TRUE)
    reading$pending <- c(reading$pending, placed(note_part(params, line, include = FALSE)))
  }
  opening <- assemble(paste(take_pending(), collapse = ""))
  text <- guarded({
    marked <- with_lines(lines)
    if (reading$quarto) marked <- with_includes(marked)
    knitr::knit(text = marked, quiet = TRUE, envir = globalenv())
  })
  parts <- assemble(gsub(line_mark, "", paste(text, collapse = "\n")))
  append(parts, opening, as.integer(length(parts) && !parts[[1L]]$is_code))
}

# Returns the stretches of text between some marks, and the parts that those stand for.
at_marks <- function(text, pattern) {
  marks <- gregexpr(pattern, text)
  numbers <- as.integer(gsub("[^0-9]", "", regmatches(text, marks)[[1L]]))
  list(texts = regmatches(text, marks, invert = TRUE)[[1L]], parts = reading$parts[numbers])
}

# Returns prose as it was written, and then its inline code, each piece with its place in the prose.
with_inline <- function(text, line) {
  found <- at_marks(text, "\002[0-9]+\003")
  prose <- found$texts[[1L]]
  for (at in seq_along(found$parts)) {
    written <- found$parts[[at]]$written
    found$parts[[at]]$inline <- nchar(prose) + c(0L, nchar(written))
    prose <- paste0(prose, written, found$texts[[at + 1L]])
  }
  c(list(list(is_code = FALSE, line = line, text = prose)), found$parts)
}

assemble <- function(text) {
  found <- at_marks(text, "\001[0-9]+")
  prose <- gsub("^\\s*\n|\\s+$", "", found$texts)
  parts <- list()
  for (at in seq_along(prose)) {
    line <- if (at == 1L) 1L else found$parts[[at - 1L]]$line
    if (nzchar(prose[[at]])) parts <- c(parts, with_inline(prose[[at]], line))
    if (at <= length(found$parts)) parts <- c(parts, found$parts[at])
  }
  parts
}
