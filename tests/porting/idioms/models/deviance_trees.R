raw <- read.csv("titanic_train.csv", stringsAsFactors = TRUE)[1:300, c(2, 3, 5:7, 10)]
raw$Lived <- factor(raw$Survived, 0:1, c("no", "yes"))
d <- raw[1:220, -1]
new <- raw[221:300, -1]
library(tree)
fit <- tree(Lived ~ ., d, mindev = 0.005, method = "class")
fit
summary(fit)
about <- summary(fit)
list(about$size, about$df, about$dev, about$misclass, as.character(about$used))
set.seed(1)
table(predict(fit, new, type = "class"), new$Lived)
head(predict(fit, new))
predict(fit, new, type = "where")[1:3]
head(predict(fit, new, split = TRUE)[, "yes"])
folds <- cv.tree(fit, FUN = prune.misclass, K = 4)
folds
names(folds)
small <- prune.misclass(fit, best = folds$size[which.min(folds$dev[-length(folds$dev)])])
c(deviance(small), misclass.tree(small), nrow(small$frame))
misclass.tree(small, detail = TRUE)
prune.tree(fit, newdata = na.omit(new), method = "mis")$dev
prune.tree(fit, k = c(2, 8))
snip.tree(fit, nodes = 2)
plot(fit, type = "u")
text(fit, pretty = 0, cex = 0.7)
plot(folds)
controls <- tree.control(nrow(d), mincut = 8)
means <- tree(log(Fare + 1) ~ Age + Pclass, d, weights = SibSp + 1, subset = 21:200, control = controls)
summary(means)
list(head(means$where), head(residuals(means)), head(means$y), means$frame$yval, class(means))
as.character(means$frame$var)
cv.tree(means, rand = rep_len(1:3, length(means$y)))$dev
deviance(predict(means, na.omit(new), type = "tree"))
partition.tree(means, ordvars = c("Age", "Pclass"), cex = 0.6)
kept <- tree(Lived ~ Age + Sex, d, na.action = na.pass, control = tree.control(220, minsize = 30))
predict(kept)[1:6, ]
summary(tree(Lived ~ Sex + Pclass, d, split = "gini"))$size
