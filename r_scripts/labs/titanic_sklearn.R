# Gini trees on the Board of Trade's counts, by rpart. `training` has Python's row numbers, from 1.

library(rpart)

gini <- function(labels) 1 - sum(proportions(table(labels))^2)

entropy <- function(labels) {
  shares <- proportions(table(labels))
  -sum(shares * log2(shares))
}

gain <- function(impurity, labels, by) {
  impurity(labels) - weighted.mean(tapply(labels, by, impurity), table(by))
}

# Numbers the leaves in the order in which rows first reach them, whatever the tree calls them.
partition <- function(fit) match(fit$where, unique(fit$where))

run_lab <- function(data_folder, training) {
  people <- read.csv(file.path(data_folder, "titanic_count.csv"))
  train <- people[training, ]
  test <- people[-training, ]
  whole <- rpart(survived ~ ., people, maxdepth = 3, xval = 0)
  fit <- rpart(survived ~ ., train, maxdepth = 3, xval = 0)
  confusion <- table(actual = test$survived, predicted = predict(fit, test, type = "class"))
  precision <- confusion["yes", "yes"] / sum(confusion[, "yes"])
  recall <- confusion["yes", "yes"] / sum(confusion["yes", ])

  figures <- list(
    "outcomes" = c(table(people$survived)),
    "root gini" = gini(people$survived),
    "whole leaves" = max(partition(whole)),
    "whole partition" = partition(whole),
    "training outcomes" = c(table(train$survived)),
    "training leaves" = max(partition(fit)),
    "training partition" = partition(fit),
    "training tree" = fit,
    "gini gain" = gain(gini, train$survived, train$sex),
    "information gain" = gain(entropy, train$survived, train$sex),
    "confusion" = c(t(confusion)),
    "accuracy" = sum(diag(confusion)) / sum(confusion),
    "precision" = precision,
    "recall" = recall,
    "f1" = 2 * precision * recall / (precision + recall)
  )
  for (column in c("sex", "class", "age")) {
    counts <- table(people[[column]], people$survived)
    for (level in rownames(counts)) figures[[level]] <- counts[level, ]
  }
  figures
}
