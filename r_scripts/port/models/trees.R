portables$rpart <- function(value) {
  value[c("functions", "model", "x")] <- NULL
  value
}
