# Least squares for Boston's house prices, and a regression tree beside it.
# `training` has Python's row numbers, from 1, in its shuffled order.

library(rpart)

r_squared <- function(actual, predicted) {
  1 - sum((actual - predicted)^2) / sum((actual - mean(actual))^2)
}

run_lab <- function(data_folder, training) {
  towns <- read.csv(file.path(data_folder, "boston.csv"))
  train <- towns[training, ]
  test <- towns[-training, ]
  score <- function(model, rows) r_squared(rows$medv, predict(model, rows))
  model <- lm(medv ~ ., train)
  tree <- rpart(medv ~ ., train, xval = 0)

  # Eight runs of consecutive rows, the longer ones first.
  fold <- sort(rep_len(1:8, nrow(train)))
  folds <- sapply(1:8, \(k) score(lm(medv ~ ., train[fold != k, ]), train[fold == k, ]))

  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(model, file)

  c(as.list(coef(model)), list(
    "rows" = c(nrow(train), nrow(test)),
    "training r2" = score(model, train),
    "test r2" = score(model, test),
    "folds" = c(mean(folds), 2 * sqrt(mean((folds - mean(folds))^2))),
    "baseline" = mean(train$medv),
    "baseline r2" = score(lm(medv ~ 1, train), test),
    "total ss" = sum((train$medv - mean(train$medv))^2),
    "residual ss" = deviance(model),
    "reloaded" = predict(readRDS(file), towns[1, ]),
    "capped" = sum(towns$medv == 50),
    "without black" = score(lm(medv ~ . - black, train), test),
    "tree" = tree,
    "tree r2" = score(tree, test)
  ))
}
