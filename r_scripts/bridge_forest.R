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
  if (!is.null(values[["seed"]])) set.seed(values[["seed"]], "default", "default", "default")
  fit <- if (is.null(call[["formula"]])) eval(call, variables) else fit_formula(call, variables)
  fit$call <- values[["call"]]
  list(fit = fit, state = get(".Random.seed", globalenv()))
}

# randomForest refuses log(x) without x, and a name that needs backticks. It takes the same columns
# under plain names.
fit_formula <- function(call, variables) {
  named <- call[["na.action"]]
  action <- if (is.null(named)) stats::na.fail else eval(named, variables)
  call[["na.action"]] <- lenient(action)
  tryCatch(eval(call, variables), error = function(refusal) {
    formula <- eval(call[["formula"]], variables)
    frame <- stats::model.frame(formula, variables$data, na.action = stats::na.pass)
    if (all(names(frame)[-1] == make.names(names(frame)[-1]))) stop(refusal)
    uses <- attr(attr(frame, "terms"), "factors")
    used <- unique(row(uses)[uses > 0])
    plain <- paste0("v", seq_along(frame))
    right <- paste(c(paste(plain[used], collapse = " + "), plain[-c(1, used)]), collapse = " - ")
    call[["formula"]] <- str2lang(paste("v1 ~", right))
    variables$data <- stats::setNames(data.frame(lapply(frame, identity)), plain)
    fit <- eval(call, variables)
    rownames(fit$importance) <- names(frame)[used]
    fit$terms <- NULL
    fit
  })
}

# It also refuses text as a response, and cannot fill in text or truth values.
lenient <- function(action) {
  function(frame) {
    if (identical(action, randomForest::na.roughfix)) frame[] <- lapply(frame, fillable)
    frame <- action(frame)
    if (is.character(frame[[1]])) frame[[1]] <- factor(frame[[1]])
    frame
  }
}

# The same ranks, in a form that na.roughfix takes.
fillable <- function(column) {
  if (is.logical(column)) return(as.integer(column))
  if (is.character(column)) ordered(column) else column
}
