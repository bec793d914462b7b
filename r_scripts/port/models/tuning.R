portables$train <- function(value) {
  kept <- c("method", "metric", "bestTune", "resample", "finalModel")
  ordered <- names(Filter(function(contrast) identical(contrast, "contr.poly"), value$contrasts))
  scores <- unlist(lapply(lengths(value$xlevels[ordered]), stats::contr.poly), use.names = FALSE)
  kept <- parts(value, c(kept, if (nrow(value$results)) "results"))
  structure(kept, port_scores = scores, port_polynomials = polynomials_of(value))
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
