# From the best cut in age to eight rpart trees and a Kaggle submission.

suppressPackageStartupMessages(library(dplyr))
library(rpart)

# Pairs every passenger with every cut. Those of unknown age are on neither side, so they form
# a third group.
scan_ages <- function(passengers, cuts) {
  passengers |>
    select(Age, Survived) |>
    cross_join(tibble(cut = cuts)) |>
    mutate(older = Age > cut) |>
    mutate(error = Survived - mean(Survived), .by = c(cut, older)) |>
    summarise(rmse = sqrt(mean(error^2)), .by = cut) |>
    arrange(cut)
}

grow_trees <- function(passengers) {
  by_age <- Survived ~ Age
  by_all <- Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked
  grow <- function(formula, ...) {
    set.seed(1)
    rpart(formula, passengers, ...)
  }
  list(
    "age-depth-1" = grow(by_age, maxdepth = 1),
    "age-depth-2" = grow(by_age, maxdepth = 2, cp = 0),
    "age-depth-5" = grow(by_age, maxdepth = 5, cp = 0),
    "all-depth-1" = grow(by_all, maxdepth = 1, cp = 0),
    "all-depth-2" = grow(by_all, maxdepth = 2, cp = 0),
    "all-depth-10" = grow(by_all, maxdepth = 10, cp = 0),
    "submitted" = grow(by_all, cp = 0.005),
    "class" = grow(by_all, cp = 0.005, method = "class")
  )
}

survives <- function(fit, passengers) {
  if (fit$method == "class") {
    predict(fit, passengers, type = "class") == "1"
  } else {
    round(predict(fit, passengers)) == 1
  }
}

run_lab <- function(data_folder) {
  train <- read.csv(file.path(data_folder, "titanic_train.csv"))
  test <- read.csv(file.path(data_folder, "titanic_test.csv"))
  scan <- scan_ages(train, (1:179) / 2)
  fits <- grow_trees(train)
  stump <- fits[["age-depth-1"]]

  figures <- list(
    "unknown ages" = sum(is.na(train$Age)),
    "rmse" = scan$rmse,
    "rmse at 45" = scan$rmse[scan$cut == 45],
    "rmse at 10" = scan$rmse[scan$cut == 10],
    "best cuts" = slice_min(scan, rmse)$cut,
    "least rmse" = min(scan$rmse),
    "stump rmse" = sqrt(mean(residuals(stump)^2)),
    "node 1" = unlist(stump$frame["1", c("n", "dev")]),
    "node 2" = unlist(stump$frame["2", c("n", "dev")]),
    "node 3" = unlist(stump$frame["3", c("n", "dev")]),
    "means" = stump$frame[c("2", "3"), "yval"],
    "halves" = sum(predict(fits[["all-depth-2"]], test) == 0.5),
    "kaggle" = data.frame(test["PassengerId"], Survived = as.integer(survives(fits$submitted, test)))
  )
  for (name in names(fits)) {
    fit <- fits[[name]]
    figures[[paste(name, "tree")]] <- fit
    figures[[paste(name, "counts")]] <- c(sum(fit$frame$var == "<leaf>"), sum(survives(fit, test)))
  }
  figures
}
