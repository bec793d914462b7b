portables$train <- function(value) {
  kept <- c("method", "metric", "bestTune", "resample", "finalModel")
  parts(value, c(kept, if (nrow(value$results)) "results"))
}

portables$varImp.train <- function(value) parts(value, c("importance", "model"))

portables$confusionMatrix <- function(value) {
  parts(value, c("positive", "table", "overall", "byClass"))
}

portables$resamples <- function(value) parts(value, c("values", "models", "metrics"))

portables$summary.resamples <- function(value) parts(value, "statistics")

portables$rsplit <- function(value) parts(value, "in_id")

portables$vfold_cv <- function(value) parts(value, c("splits", "id"))

portables$preProcess <- function(value) parts(value, c("mean", "std", "median"))

portables$dummyVars <- function(value) parts(value, c("facVars", "sep", "fullRank"))
