library(pROC)
library(ROCR)
d <- read.csv("titanic_train.csv")[1:200, ]
curve <- roc(d$Survived, d$Fare)
curve
auc(curve)
c(curve$auc, round(auc(d$Survived, d$Pclass), 3), auc(roc(Survived ~ Age, d, direction = "<", quiet = TRUE)))
ci.auc(curve)
list(coords(curve, "best"), coords(curve, c(10, 26), ret = c("threshold", "accuracy", "ppv")))
plot(curve, print.auc = TRUE, col = "blue")
lines(roc(d$Survived, d$Age), col = "red")
roc(d$Survived, d$Age, percent = TRUE, plot = TRUE)
known <- d[!is.na(d$Survived), ]
chances <- predict(rpart(Survived ~ Sex + Fare, known, method = "class", xval = 0), known)[, 2]
scored <- prediction(chances, known$Survived)
rates <- performance(scored, "tpr", "fpr")
rates
plot(rates, colorize = TRUE)
as.numeric(performance(scored, measure = "auc")@y.values)
right <- performance(scored, "acc")
c(cutoff = slot(right, "x.values")[[1]][which.max(right@y.values[[1]])])
data.frame(cutoff = rates@alpha.values[[1]], found = unlist(scored@tp))
lapply(c("f", "phi", "lift", "npv", "cost", "spec"), function(name) performance(scored, name))
