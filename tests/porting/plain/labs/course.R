# What course labs do with R's own tables.
library(rpart); library(randomForest); library(caret); library(MASS); library(pROC)
set.seed(3)
s <- sample(150, 100)
length(s)
a <- iris[s, ]
b <- iris[-s, ]
fit <- rpart(Species ~ ., a, method = "class")
plot(fit, uniform = TRUE, main = "Irises")
text(fit, use.n = TRUE, cex = 0.8)
p <- predict(fit, b, type = "class")
table(b[, 5], p)
acc <- sum(p == b$Species) / nrow(b)
cat("Accuracy:", acc, "\n")
cat("Done\n")
print("Hello")
1 - sum(diag(table(p, b$Species))) / dim(b)[1]
cbind(b, predicted = p)
newd <- data.frame(Sepal.Length = c(7.1, 5.1), Sepal.Width = c(3.2, 3.5), Petal.Length = c(4.7, 1.4), Petal.Width = c(1.4, 0.2))
predict(fit, newdata = newd)
ind <- sample(2, nrow(iris), replace = TRUE, prob = c(0.7, 0.3))
table(ind)
tr <- iris[ind == 1, ]
idx <- sample(1:nrow(iris), 0.7 * nrow(iris))
tr <- iris[idx, ]
te <- iris[-idx, ]
idx <- sample(seq_len(nrow(iris)), size = floor(0.75 * nrow(iris)))
tr <- iris[idx, ]
idx <- sample(nrow(iris), round(nrow(iris) * 0.8))
te <- iris[-idx, ]
df <- iris[sample(nrow(iris)), ]
tr <- df[1:100, ]
te <- df[101:150, -5]
n <- nrow(df)
tr <- df[1:round(0.7 * n), ]
te <- df[(round(0.7 * n) + 1):n, ]
df <- iris[order(runif(150)), ]
iris[order(iris$Sepal.Length, decreasing = TRUE), ][1:3, ]
sapply(iris[, 1:4], mean)
colMeans(iris[, 1:4])
aggregate(Sepal.Length ~ Species, iris, mean)
sapply(iris, function(x) length(unique(x)))
levels(iris$Species)
anyNA(iris)
any(is.na(iris))
iris[, !names(iris) %in% c("Species")]
subset(iris, select = -Species)
subset(iris, Sepal.Length > 7, select = c(Sepal.Length, Species))
iris[1, 2]
iris[c(1, 51, 101), ]
iris$Sepal.Length[1:5]
boston <- Boston
train <- sample(1:nrow(boston), nrow(boston) / 2)
y <- boston[-train, "medv"]
oob <- double(3)
err <- double(3)
for (m in 1:3) {
  rf <- randomForest(medv ~ ., data = boston, subset = train, mtry = m, ntree = 10)
  oob[m] <- rf$mse[10]
  pred <- predict(rf, boston[-train, ])
  err[m] <- with(boston[-train, ], mean((medv - pred)^2))
}
which.min(oob)
mean((pred - y)^2)
sqrt(mean((pred - boston$medv[-train])^2))
res <- c()
for (k in c(2, 5, 9)) {
  t1 <- rpart(medv ~ ., boston[train, ], control = rpart.control(maxdepth = k))
  res <- c(res, mean(abs(predict(t1, boston[-train, ]) - y)))
}
res
data.frame(depth = c(2, 5, 9), mae = res)
1 - sum((y - pred)^2) / sum((y - mean(y))^2)
importance(rf)
l <- lm(medv ~ lstat, boston)
sum(l$residuals^2)
mean(residuals(l)^2)
k <- kyphosis
z <- rep(0, nrow(k))
z[which(k$Kyphosis == "present")] <- 1
k$Present <- z
g <- glm(Present ~ Age + Start, k, family = binomial)
pr <- predict(g, k, type = "response")
table(k$Present, pr > 0.5)
cl <- ifelse(pr > 0.5, "present", "absent")
mean(cl == k$Kyphosis)
confusionMatrix(factor(cl), k$Kyphosis)
cm <- table(cl, k$Kyphosis)
cm[2, 2] / sum(cm[, 2])
r <- roc(k$Present, pr)
auc(r)
plot(r)
ct <- train(Kyphosis ~ Age + Start, kyphosis, method = "rpart", trControl = trainControl(method = "cv", number = 3))
ct$finalModel
ct$bestTune$cp
predict(ct, kyphosis, type = "prob")
cars <- mtcars
cars$am <- factor(cars$am, labels = c("auto", "manual"))
cars$heavy <- as.factor(ifelse(cars$wt > 3, 1, 0))
names(cars)[1] <- "miles"
colnames(cars)[colnames(cars) == "hp"] <- "power"
for (v in c("cyl", "gear")) cars[[v]] <- as.factor(cars[[v]])
for (v in c("vs", "carb")) cars[, v] <- as.factor(cars[, v])
sort(table(cars$cyl), decreasing = TRUE)
max(table(cars$cyl)) / nrow(cars)
air <- airquality
air$hot <- ifelse(air$Ozone > 60, "yes", "no")
air$Ozone <- ifelse(is.na(air$Ozone), median(air$Ozone, na.rm = TRUE), air$Ozone)
is.na(air)
folds <- sample(rep(1:5, length.out = nrow(iris)))
accs <- numeric(5)
for (i in 1:5) {
  f <- rpart(Species ~ ., iris[folds != i, ])
  accs[i] <- mean(predict(f, iris[folds == i, ], type = "class") == iris$Species[folds == i])
}
mean(accs)
wt <- 1:32
ggplot(mtcars, aes(wt, mpg)) + geom_point()
