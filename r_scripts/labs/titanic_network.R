# Logistic regression, which is what a network of linear layers computes, and a tree beside it.
# `training` has Python's row numbers, from 1.

library(rpart)

run_lab <- function(data_folder, training) {
  people <- read.csv(file.path(data_folder, "titanic3.csv"))
  people <- people[c("survived", "pclass", "sex", "age", "sibsp", "parch", "fare")]
  unknown <- colSums(is.na(people[c("age", "fare")]))
  people$sex <- as.numeric(people$sex == "male")
  people[is.na(people)] <- 0
  train <- people[training, ]
  test <- people[-training, ]
  couple <- data.frame(
    pclass = c(3, 1), sex = c(1, 0), age = c(19, 17), sibsp = 0:1, parch = c(0, 2), fare = c(5, 100)
  )

  logistic <- glm(survived ~ ., binomial, train, control = list(epsilon = 1e-12))
  tree <- rpart(survived ~ ., train, method = "class", xval = 0)
  scores <- function(kind, chance) {
    accuracy <- function(rows) mean((chance(rows) > 0.5) == rows$survived)
    values <- c(accuracy(train), accuracy(test), chance(couple))
    setNames(as.list(values), paste(kind, c("training accuracy", "test accuracy", "Jack", "Rose")))
  }
  c(
    list(unknown = unknown, rows = c(nrow(train), nrow(test))),
    list(coefficients = unname(coef(logistic)), tree = tree),
    scores("Logistic", function(rows) predict(logistic, rows, type = "response")),
    scores("Tree", function(rows) predict(tree, rows)[, "1"])
  )
}
