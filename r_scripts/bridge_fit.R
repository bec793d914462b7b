# A package's own fit, called as a user would call it.

# `values` has the `call`, the `variables` that it names, and the `seed`. The result also has the
# generator's state.
fit_in <- function(package, values, run) {
  note_names(package)
  if (!requireNamespace(package, quietly = TRUE)) {
    advice <- "R has no %s package; run: parity r install --with %s"
    stop(sprintf(advice, package, package), call. = FALSE)
  }
  exports <- mget(getNamespaceExports(package), asNamespace(package), inherits = TRUE)
  variables <- list2env(values[["variables"]], parent = list2env(exports, parent = asNamespace("stats")))
  call <- values[["call"]]
  # A column of the same name would be found first.
  for (name in intersect(c("subset", "weights"), intersect(names(call), names(variables$data)))) {
    call[[name]] <- variables[[name]]
  }
  if (!is.null(values[["seed"]])) set.seed(values[["seed"]], "default", "default", "default")
  fit <- run(call, variables)
  fit$call <- values[["call"]]
  list(fit = fit, state = get0(".Random.seed", globalenv()))
}

# Text, which is how pandas holds labels, is given as a factor.
fit_plainly <- function(package, values) {
  labelled <- function(x) {
    if (is.data.frame(x)) x[] <- lapply(x, labelled)
    if (is.character(x)) factor(x) else x
  }
  values[["variables"]] <- lapply(values[["variables"]], labelled)
  fit_in(package, values, eval)
}
