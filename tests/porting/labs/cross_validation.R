#################################################
#  k-fold cross-validation, written out in full #
#################################################
require(rpart)
housing <- read.table("boston.csv", header = TRUE, sep = ",")
n <- nrow(housing); K <- 5

rmse <- function(actual, predicted) {
  err <- actual - predicted
  return(sqrt(mean(err^2)))
}

fit_at_depth <- function(d, data, cp = 0.001) {
  rpart(medv ~ ., data = data, control = rpart.control(maxdepth = d, cp = cp, xval = 0))
}

set.seed(2024)
folds <- sample(rep(1:K, length.out = n))
depths <- c(1, 2, 4, 8)
errors <- matrix(NA, nrow = K, ncol = length(depths))
for (k in 1:K) {
  held <- which(folds == k)   # the rows to predict
  for (j in seq_along(depths)) {
    model <- fit_at_depth(depths[j], housing[-held, ])
    errors[k, j] <- rmse(housing$medv[held], predict(model, housing[held, ]))
  }
}
cv <- apply(errors, 2, mean)
round(cv, 3)
best <- depths[which.min(cv)]
if (best > 4) {
  print("deep trees win")
} else {
  print("shallow trees win")
}
plot(depths, cv, type = "b", xlab = "Depth", ylab = "RMSE")

# Training error only ever falls
training <- c()
for (cp in c(0.1, 0.01, 0.001)) {
  model <- rpart(medv ~ ., housing, cp = cp)
  training <- c(training, rmse(housing$medv, predict(model)))
  cat(sprintf("cp = %.3f: %d leaves\n", cp, sum(model$frame$var == "<leaf>")))
}
leaves <- sapply(depths, function(d) sum(fit_at_depth(d, housing)$frame$var == "<leaf>"))

# Bagging
bagged <- numeric(n)
b <- 0
while (b < 5) {
  boot <- sample(n, replace = TRUE)
  bagged <- bagged + predict(fit_at_depth(6, housing[boot, ]), housing)
  b <- b + 1
}
rmse(housing$medv, bagged / b)
