# R's own randomForest, called as a user would call it.

# `values` has the `call`, the `variables` that it names, and the `seed`. The result also has the
# generator's state.
fit_forest <- function(values) {
  note_names("randomForest")
  if (!requireNamespace("randomForest", quietly = TRUE)) {
    stop("R has no randomForest package; run: parity r install --with randomForest", call. = FALSE)
  }
  variables <- list2env(values[["variables"]], parent = asNamespace("stats"))
  variables$randomForest <- randomForest::randomForest
  variables$na.roughfix <- randomForest::na.roughfix
  call <- values[["call"]]
  # A column of the same name would be found first.
  for (name in intersect(c("subset", "weights"), intersect(names(call), names(variables$data)))) {
    call[[name]] <- variables[[name]]
  }
  # R refuses text as a response, and cannot fill in text or truth values.
  if (!is.null(call[["formula"]])) {
    action <- eval(if (is.null(call[["na.action"]])) quote(na.fail) else call[["na.action"]], variables)
    filling <- identical(action, randomForest::na.roughfix)
    call[["na.action"]] <- function(frame) {
      if (filling) frame[] <- lapply(frame, fillable)
      frame <- action(frame)
      if (is.character(frame[[1]])) frame[[1]] <- factor(frame[[1]])
      frame
    }
  }
  if (!is.null(values[["seed"]])) set.seed(values[["seed"]], "default", "default", "default")
  fit <- eval(call, variables)
  fit$call <- values[["call"]]
  list(fit = fit, state = get(".Random.seed", globalenv()))
}

# The same ranks, in a form that na.roughfix takes.
fillable <- function(column) {
  if (is.logical(column)) return(as.integer(column))
  if (is.character(column)) ordered(column) else column
}
