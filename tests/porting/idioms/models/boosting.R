raw <- read.csv("titanic_train.csv", stringsAsFactors = TRUE)[1:260, c(2, 3, 5:7, 10)]
raw <- raw[!is.na(raw$Survived) & !is.na(raw$Pclass) & !is.na(raw$Fare), ]
d <- head(raw, 180)
new <- tail(raw, 40)
library(gbm)
set.seed(1)
boost <- gbm(Survived ~ ., data = d, n.trees = 25, interaction.depth = 2, cv.folds = 2, n.cores = 1)
boost
predict(boost, new, type = "response")
predict(boost, new, n.tree = 10)[1:3]
colMeans((predict(boost, new, c(5, 20), "response") - new$Survived)^2)
list(boost$initF, boost$n.trees, boost$var.names, min(boost$cv.error), which.min(boost$train.error))
list(head(boost$cv.fitted), head(boost$fit), boost$distribution$name, class(boost))
relative.influence(boost, 20, sort. = TRUE)
pretty.gbm.tree(boost, i.tree = 2)
fares <- gbm(Fare ~ Age + Pclass, "laplace", d, Pclass, var.monotone = c(0, -1), n.trees = 12, train.fraction = 0.8, verbose = TRUE)
tail(fares$valid.error)
classes <- gbm(factor(Pclass) ~ Fare + Age + Sex, data = d, distribution = list(name = "multinomial"), n.trees = 6)
chances <- predict.gbm(classes, new, n.trees = 6, type = "response")
table(colnames(chances)[apply(chances, 1, which.max)], new$Pclass)
head(chances[, , 1])
bare <- gbm.fit(d[, c("Age", "Sex")], d$Survived, n.trees = 4, nTrain = 150, verbose = FALSE)
predict(bare, new[, c("Age", "Sex")], 4)
