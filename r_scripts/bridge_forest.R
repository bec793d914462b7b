# R's own randomForest, called as a user would call it.

fit_forest <- function(values) {
  fit_in("randomForest", values, function(call, variables) {
    if (is.null(call[["formula"]])) eval(call, variables) else fit_formula(call, variables)
  })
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
