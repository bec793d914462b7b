# Everything that the sweep compares, as plain values, straight from R's own fit.
library(rpart)
library(survival)

sweep_answers <- function(formula, data, new, arguments, prune_at) {
  seed <- arguments$seed
  arguments$seed <- NULL
  set.seed(seed)
  fit <- do.call(rpart, c(list(as.formula(formula), data = data, x = TRUE), arguments))
  fit$call <- quote(rpart())
  attempt <- function(value) tryCatch(value, error = function(e) NULL)
  plain <- function(x) if (is.null(x)) NULL else list(dim = dim(x), values = as.double(x))
  text <- function(shown) attempt(paste(capture.output(shown), collapse = "\n"))
  tables <- function(fit) list(
    nodes = plain(as.double(rownames(fit$frame))),
    var = paste(fit$frame$var, collapse = "|"),
    frame = plain(as.matrix(
      fit$frame[c("n", "wt", "dev", "yval", "ncompete", "nsurrogate")]
    )),
    complexity = plain(fit$frame$complexity),
    yval2 = plain(fit$frame$yval2),
    split_names = paste(rownames(fit$splits), collapse = "|"),
    splits = plain(fit$splits),
    csplit = plain(fit$csplit),
    cptable = plain(fit$cptable),
    where = plain(fit$where),
    y = plain(unclass(fit$y)),
    importance_names = paste(names(fit$variable.importance), collapse = "|"),
    importance = plain(fit$variable.importance)
  )
  is_class <- fit$method == "class"
  answers <- c(tables(fit), list(
    print = text(print(fit)),
    printcp = text(printcp(fit)),
    summary = text(summary(fit)),
    vector = plain(attempt(predict(fit, new, type = "vector"))),
    matrix = plain(attempt(predict(fit, new, type = "matrix"))),
    class = if (is_class) attempt(paste(predict(fit, new, type = "class"), collapse = "|")),
    prob = if (is_class) plain(attempt(predict(fit, new, type = "prob"))),
    usual = plain(attempt(residuals(fit, "usual"))),
    pearson = plain(attempt(residuals(fit, "pearson"))),
    deviance = plain(attempt(residuals(fit, "deviance")))
  ))
  pruned <- tables(prune(fit, prune_at))
  c(answers, setNames(pruned, paste("pruned", names(pruned))))
}
