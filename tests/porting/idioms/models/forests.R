raw <- read.csv("titanic_train.csv")[1:260, c(2, 3, 5:7, 10, 12)]
d <- na.omit(raw[1:200, ])
new <- raw[201:260, ]
library(randomForest)
set.seed(1)
forest <- randomForest(factor(Survived) ~ ., data = d, ntree = 6, importance = TRUE, ntrees = 9)
forest
# Six trees leave many votes tied, and each prediction goes on where the last one stopped.
predict(forest, new)
predict(forest, new, type = "prob")[, 2]
predict(forest, newdata = new, type = "class")
set.seed(2)
predict(forest, new)
set.seed(2)
predict(forest, new, cutoff = c(0.5, 0.5))
table(predict(forest), d$Survived)
list(forest$confusion, forest$err.rate[6, 1], colnames(forest$err.rate), head(forest$votes))
round(importance(forest)[, "MeanDecreaseGini"], 2)
importance(forest, type = 1, scale = FALSE)
head(getTree(forest, 2, labelVar = TRUE))
c(getTree(forest)[1, ], treesize(forest), varUsed(forest))
shown <- varImpPlot(forest, main = "Importance")
plot(forest, ylim = c(0, 0.5))
coded <- transform(raw, Sex = factor(Sex), Embarked = factor(Embarked), Survived = factor(Survived))
filled <- na.roughfix(coded)
plain <- randomForest(filled[, -1], filled$Survived, ntree = 4, mtry = 3, sampsize = c(20, 20), do.trace = 2)
turned <- transform(filled, Embarked = factor(Embarked, levels(Embarked)[c(2:nlevels(Embarked), 1)]))
predict(plain, turned, type = "vote", norm.votes = FALSE)
shape <- Fare ~ Age + Sex + Pclass
means <- randomForest(shape, coded, ntree = 4, subset = 1:150, na.action = na.omit, imp = TRUE, do.trace = TRUE)
print(means)
c(tail(means$mse, 1), means$rsq[4], means$importanceSD, mean(predict(means, coded), na.rm = TRUE))
points <- partialPlot(means, filled, Age)
summary(means)
