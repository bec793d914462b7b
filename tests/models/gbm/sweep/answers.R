suppressPackageStartupMessages(library(gbm))
# A fit does not keep the models of its folds, so note what the rules need of every model.
note <- function(fit) {
  weights <- unlist(lapply(fit$trees, `[[`, 7))
  noted <<- rbind(noted, c(length(fit$trees[[1]][[1]]), min(weights, Inf)))
}
suppressMessages(
  trace("gbm.fit", where = asNamespace("gbm"), print = FALSE, exit = quote(note(returnValue())))
)

# What R says of one case of the sweep of gbm.
gbm_answers <- function(call, variables, seed, new, counts, plotted) {
  labelled <- function(x) {
    if (is.data.frame(x)) x[] <- lapply(x, labelled)
    if (is.character(x)) factor(x) else x
  }
  quietly <- function(x) suppressMessages(suppressWarnings(x))
  numbers <- function(x) as.numeric(unlist(x))
  fitted <- function(call) {
    set.seed(seed)
    quietly(eval(call, list2env(lapply(variables, labelled))))
  }
  noted <<- NULL
  printed <- capture.output(fit <- fitted(call))
  answers <- list(fit = fit, state = .Random.seed, printed = printed)
  if (identical(call$n.cores, 2)) capture.output(fitted(replace(call, "n.cores", 1)))
  note(fit)
  answers <- c(answers, list(first_sizes = noted[, 1], least_weight = min(noted[, 2])))
  if (!all(is.finite(c(fit$initF, fit$fit, fit$train.error, fit$cv.error)))) return(answers)
  new <- labelled(new)
  # R finds its own rows again only with a formula, and names that need no backticks.
  plain <- !is.null(fit$Terms) && !any(grepl("`", fit$var.names))
  table <- labelled(if (is.null(fit$Terms)) variables$x else variables$data)
  counts <- unlist(counts)
  plotted <- unlist(plotted)
  grid <- function(at, ...) plot(fit, at, continuous.resolution = 7, return.grid = TRUE, ...)
  asked <- alist(
    text = capture.output(print(fit)),
    summary = capture.output(print(summary(fit, plotit = FALSE))),
    shares = summary(fit, n.trees = max(counts[1], 1), plotit = FALSE, order = FALSE)$rel.inf,
    influence = { capture.output(values <- relative.influence(fit)); values },
    ranked = names(relative.influence(fit, fit$n.trees, scale. = TRUE, sort. = TRUE)),
    link = numbers(predict(fit, new)),
    staged = numbers(predict(fit, new, n.trees = counts, type = "response")),
    own = if (!is.null(fit$data)) numbers(if (plain) predict(fit) else predict(fit, table)),
    last_tree = numbers(pretty.gbm.tree(fit, length(fit$trees))),
    c_splits = numbers(fit$c.splits),
    one = if (length(plotted)) numbers(grid(plotted[1])),
    two = if (length(plotted) > 1) numbers(grid(plotted, n.trees = max(counts[1], 1))),
    mean = if (length(plotted)) numbers(grid(plotted[1], type = "response")$y)
  )
  c(answers, lapply(asked, function(code) quietly(eval(code))))
}
