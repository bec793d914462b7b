# Who survived? A tree, a forest and a tuned model, each scored on held-out rows.
library(rpart)
library(randomForest)
library(caret)
library(rsample)

ship <- read.csv("titanic_train.csv")
ship <- ship[, c("Survived", "Pclass", "Sex", "SibSp", "Parch", "Fare")]
ship$Survived <- factor(ship$Survived)

set.seed(12)
chosen <- createDataPartition(ship$Survived, p = 0.7, list = FALSE)
learn <- ship[chosen, ]
held <- ship[-chosen, ]

# A large tree, cut back to its least cross-validated error.
loose <- rpart.control(cp = 0.001, minsplit = 10)
large <- rpart(Survived ~ ., data = learn, control = loose, parms = list(prior = c(0.5, 0.5)))
large$cptable
least <- large$cptable[which.min(large$cptable[, "xerror"]), "CP"]
small <- prune(large, cp = large$cptable[which.min(large$cptable[, "xerror"]), "CP"])
steps <- as.data.frame(large$cptable)
steps$CP[which.min(steps$xerror)]
small$variable.importance
small$frame
varImp(small)

# An even number of trees, so that votes tie.
woods <- randomForest(Survived ~ ., data = learn, ntree = 10, importance = TRUE)
woods
woods$confusion
importance(woods)
varImpPlot(woods)
plot(woods)
partialPlot(woods, learn, Fare, "1")
shares <- predict(woods, held, type = "prob")
votes <- predict(woods, newdata = held)
scores <- confusionMatrix(votes, held$Survived, positive = "1")
scores
scores$table
scores$overall["Accuracy"]
scores$byClass["Sensitivity"]
1 - scores$overall[["Accuracy"]]

folds <- trainControl(method = "cv", number = 3)
tuned <- train(Survived ~ ., data = learn, method = "rpart", trControl = folds,
               tuneGrid = expand.grid(.cp = c(0.005, 0.02, 0.1)))
tuned
tuned$results
tuned$bestTune
tuned$bestTune$cp
tuned$finalModel
varImp(tuned)
plot(tuned)
postResample(predict(tuned, held), held$Survived)
many <- train(Survived ~ ., data = learn, method = "rf", ntree = 10, tuneLength = 2,
              trControl = trainControl(method = "cv", number = 2))
confusionMatrix(predict(many, held), held$Survived)

# What did a ticket cost?
halves <- initial_split(ship, prop = 0.6, strata = Survived)
learn <- training(halves)
held <- testing(halves)
line <- lm(Fare ~ Pclass + Sex + SibSp + Parch, data = learn)
coef(line)
summary(line)$r.squared
short <- step(line, trace = 0)
anova(line)
head(fitted(line))
RMSE(predict(line, held), held$Fare)
prices <- randomForest(Fare ~ Pclass + Sex + SibSp, data = learn, ntree = 10)
postResample(predict(prices, held), held$Fare)
