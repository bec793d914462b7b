# What knitr does around a chunk, as calls that a port runs among the lab's own statements.

# Sets a chunk's `R.options`. Without any, it puts back what they replaced.
knitr_options <- function(given = NULL) {
  lab$replaced <- options(if (is.null(given)) lab$replaced else given)
  invisible()
}

knitr_hook <- function(name, before, options, envir) {
  hook <- knitr::knit_hooks$get(name)
  options <- utils::modifyList(knitr::opts_chunk$get(default = TRUE), options)
  given <- list(before = before, options = options, envir = envir, name = name)
  do.call(hook, given[intersect(names(given), names(formals(hook)))])
  invisible()
}

# Returns the code that goes `before` a chunk, and `after` it. Hooks run even if the chunk does not.
around_chunk <- function(options, hooks, runs) {
  usual <- knitr::opts_chunk$get(default = TRUE)
  hooks <- intersect(names(Filter(Negate(is.null), options)), hooks)
  own <- Filter(function(name) {
    is_ours <- startsWith(name, "port.") || name %in% c("engine", "params.src", "cache", "include")
    !is_ours && is.atomic(options[[name]]) && !identical(options[[name]], usual[[name]])
  }, names(options))
  calls <- function(before) {
    lapply(hooks, function(name) call("knitr_hook", name, before, options[own], quote(globalenv())))
  }
  sets <- (runs || length(hooks)) && is.list(options$R.options) && length(options$R.options) > 0L
  code <- list(
    before = c(if (sets) call("knitr_options", options$R.options), calls(TRUE)),
    after = c(rev(calls(FALSE)), if (sets) quote(knitr_options()))
  )
  lapply(code, vapply, deparse1, "")
}
