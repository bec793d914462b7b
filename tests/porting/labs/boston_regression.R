## Regression trees against least squares ----
library(MASS)
library(rpart)
attach(Boston)

set.seed(1)
train <- sample(1:nrow(Boston), nrow(Boston)/2)
test <- -train
tree.boston <- rpart(medv ~ ., Boston, subset = train)
tree.boston
yhat <- predict(tree.boston, newdata = Boston[-train, ])
boston.test <- Boston[test, "medv"]
plot(yhat, boston.test)
abline(0, 1)
mean((yhat - boston.test)^2)

## The same split, by a linear model ----
lm.fit <- lm(medv ~ lstat + rm + log(crim), data = Boston[train, ])
summary(lm.fit)
coef(lm.fit)
summary(lm.fit)$r.squared
sqrt(mean((predict(lm.fit, Boston[-train, ]) - medv[-train])^2))

## Expensive or not ----
High <- ifelse(medv <= 25, "No", "Yes")
Boston2 <- data.frame(Boston, High)
Boston2$High <- as.factor(Boston2$High)
tree.high <- rpart(High ~ . - medv, Boston2)
glm.fit <- glm(High ~ lstat + rm, data = Boston2, family = binomial)
summary(glm.fit)
glm.probs <- predict(glm.fit, type = "response")
glm.pred <- rep("No", nrow(Boston2))
glm.pred[glm.probs > .5] <- "Yes"
table(glm.pred, High)
mean(glm.pred == High)
mean(predict(tree.high, type = "class") == High)
barplot(tree.high$variable.importance)
names(which.max(tree.high$variable.importance))
cor(lstat, medv)
