# What R says of one case of the forest sweep. The first prediction draws as the fit left the stream.
forest_answers <- function(call, variables, seed, new) {
  suppressPackageStartupMessages(library(randomForest))
  set.seed(seed)
  fit <- suppressWarnings(eval(call, list2env(variables)))
  answers <- list(fit = fit, state = .Random.seed, text = capture.output(print(fit)))
  classifying <- fit$type == "classification"
  numbers <- function(x) as.numeric(unclass(x))
  answers$response <- numbers(predict(fit, new))
  answers$out_of_bag <- numbers(predict(fit))
  if (classifying) {
    answers$prob <- numbers(predict(fit, new, type = "prob"))
    answers$counts <- numbers(predict(fit, new, type = "vote", norm.votes = FALSE))
    answers$oob_prob <- numbers(predict(fit, type = "prob"))
    answers$confusion <- numbers(fit$confusion)
  }
  whole <- new[complete.cases(new), , drop = FALSE]
  each <- predict(fit, whole, predict.all = TRUE)$individual
  answers$all <- numbers(if (classifying) match(each, fit$classes) else each)
  answers$node <- numbers(attr(predict(fit, whole, nodes = TRUE), "nodes"))
  answers$importance <- numbers(importance(fit))
  answers$treesize <- numbers(treesize(fit))
  if (min(answers$treesize) > 1) {
    answers$var_used <- numbers(varUsed(fit))
    answers$last_tree <- numbers(getTree(fit, fit$ntree))
  }
  answers
}
