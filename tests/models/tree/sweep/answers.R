# What R says of one case of the sweep of deviance trees. Where R fails, the answer is its error.
suppressPackageStartupMessages(library(tree))

# A tree that outgrows its room overwrites memory, so each case has a process of its own.
tree_answers <- function(...) {
  answers <- suppressWarnings(parallel::mccollect(parallel::mcparallel(own_answers(...))))[[1]]
  if (is.null(answers)) list(fit = list(error = "crashed")) else answers
}

own_answers <- function(call, variables, seed, new, asked) {
  data <- variables$data
  for (name in names(data)) {
    if (is.character(data[[name]])) data[[name]] <- factor(data[[name]])
    if (is.factor(data[[name]])) new[[name]] <- factor(new[[name]], levels(data[[name]]))
    if (is.ordered(data[[name]])) new[[name]] <- ordered(new[[name]], levels(data[[name]]))
  }
  variables$data <- data
  # R looks for the data again in the workspace, but by the name "weights" finds its own function.
  variables$weighed <- variables$weights
  if (!is.null(call$weights)) call$weights <- quote(weighed)
  list2env(variables, globalenv())
  answers <- list()
  ask <- function(name, value) {
    failed <- function(error) list(error = conditionMessage(error))
    answers[[name]] <<- tryCatch(suppressWarnings(value), error = failed)
  }
  numbers <- function(x) as.numeric(unclass(x))
  said <- function(x, ...) sub("= weighed", "= weights", capture.output(print(x, ...)))
  described <- function(x) c(said(x), said(summary(x)))
  sequence <- function(x) list(numbers = c(x$size, x$dev, x$k), text = said(x))
  subtree <- function(x) list(fit = x, text = if (inherits(x, "tree")) described(x))

  ask("fit", eval(call, globalenv()))
  assign("tree", tree <- answers$fit, globalenv())
  if (!inherits(tree, "tree")) return(answers)
  inner <- as.integer(row.names(tree$frame))[tree$frame$var != "<leaf>"]
  if (anyNA(tree$frame$dev) || nrow(tree$frame) != 2 * length(inner) + 1) {
    return(list(fit = list(error = "broken")))
  }

  set.seed(seed)
  ask("text", c(described(tree), said(tree, pretty = asked$pretty)))
  ask("deviance", deviance(tree))
  ask("residuals", numbers(residuals(tree)))
  ask("fitted", numbers(predict(tree)))
  ask("vector", numbers(predict(tree, new)))
  ask("where", numbers(predict(tree, new, type = "where")))
  ask("new_tree", predict(tree, new, type = "tree", nwts = asked$nwts, eps = asked$eps))
  if (is.factor(tree$y)) {
    ask("misclass", misclass.tree(tree))
    ask("detail", numbers(misclass.tree(tree, detail = TRUE)))
    ask("pearson", numbers(c(residuals(tree, "pearson"), residuals(tree, "deviance"))))
    ask("class", numbers(c(predict(tree, type = "class"), predict(tree, new, type = "class"))))
    ask("shared", numbers(predict(tree, new, split = TRUE)))
  }
  if (length(inner)) {
    pruning <- function(...) {
      if (is.null(asked$loss)) prune.tree(tree, method = asked$method, ...)
      else prune.tree(tree, method = asked$method, loss = asked$loss, ...)
    }
    ask("sequence", sequence(whole <- pruning()))
    ask("k", c(0, whole$k[-1])[ceiling(asked$places * length(whole$k))] * c(1, 1.1, 0.9))
    ask("tested", sequence(pruning(newdata = new, nwts = asked$nwts, eps = asked$eps)))
    ask("several", sequence(pruning(k = answers$k)))
    ask("one", subtree(pruning(k = answers$k[1])))
    ask("best", subtree(pruning(best = asked$best)))
    ask("nodes", unique(inner[ceiling(asked$places * length(inner))]))
    ask("snipped", subtree(snip.tree(tree, answers$nodes)))
    given <- asked[intersect(names(asked), c("method", "loss", "eps"))]
    if (!is.null(asked$folds)) {
      ask("cv", sequence(do.call(cv.tree, c(list(tree, K = asked$folds), given))))
    }
  }
  answers$state <- .Random.seed
  answers
}
