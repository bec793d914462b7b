library(rpart.plot)
d <- read.csv("titanic_train.csv", stringsAsFactors = TRUE)
d2 <- read.csv("titanic_train.csv", header = TRUE, na.strings = "")
d[1:5, ]
d[1, ]
d[2, 3]
d[2, "Sex"]
d[, c(2, 3, 5)]
d[-1]
d[c("Age", "Sex")]
d[, -c(1, 4)]
d[, !(names(d) %in% c("Name", "Ticket"))]
d[, names(d) != "Name"]
d[, ncol(d)]
d[, 2:ncol(d)]
d[which(d$Age > 70), ]
d[-which(is.na(d$Age)), ]
d[d$Sex == "male" & d$Pclass == 1, "Fare"]
d[order(-d$Fare), ][1:3, ]
d[order(d$Pclass, -d$Fare), ]
d[order(d$Sex), ]
d[sample(nrow(d)), ]
d[1:(0.8 * nrow(d)), ]
d[(0.8 * nrow(d) + 1):nrow(d), ]
d[-(1:700), ]
d[nrow(d), ]
d[complete.cases(d), ]
d[, sapply(d, is.numeric)]
sapply(d, class)
sapply(d, function(x) sum(is.na(x)))
sapply(d2, function(x) length(unique(x)))
apply(d, 2, function(x) sum(is.na(x)))
apply(is.na(d), 2, sum)
sum(is.na(d))
any(is.na(d))
table(is.na(d$Age))
table(d$Age > 30, d$Survived)
table(d$Embarked)
table(d$Sex)["male"]
table(d$Survived)[2] / nrow(d)
table(d$Survived)["1"]
round(prop.table(table(d$Survived)) * 100, 1)
sort(table(d$SibSp), decreasing = TRUE)
names(table(d$Pclass))
addmargins(table(d$Sex, d$Survived))
with(d, table(Sex, Survived))
xtabs(~ Sex + Survived, d)
table(d[, c("Sex", "Survived")])
unique(d$Pclass)
unique(d$Sex)
length(levels(d$Sex))
mean(d$Age)
median(d$Age, na.rm = T)
quantile(d$Fare)
quantile(d$Fare, .9)
range(d$Fare)
max(table(d$Survived)) / nrow(d)
d$Survived <- as.factor(d$Survived)
levels(d$Survived) <- c("no", "yes")
d$Pclass <- factor(d$Pclass, ordered = TRUE)
d[, "Sex"] <- as.character(d[, "Sex"])
d[["Sex"]] <- as.factor(d[["Sex"]])
cols <- c("SibSp", "Parch")
d2[cols] <- lapply(d2[cols], factor)
d2[, 2:3] <- lapply(d2[, 2:3], as.factor)
for (i in c(5, 12)) d2[, i] <- as.factor(d2[, i])
d2[is.na(d2$Age), "Age"] <- median(d2$Age, na.rm = TRUE)
d2[d2$Fare > 100, ]$Fare <- 100
d$Age <- ifelse(is.na(d$Age), mean(d$Age, na.rm = TRUE), d$Age)
d$z <- (d$Fare - mean(d$Fare)) / sd(d$Fare)
d$lf <- log(d$Fare + 1)
spread_of <- function(v) { return((v - median(v)) / (max(v) - min(v))) }
nn <- as.data.frame(lapply(iris[2:4], spread_of))
d <- subset(d, select = -c(Name, Ticket, Cabin, PassengerId))
colnames(d)[colnames(d) == "lf"] <- "logfare"
idx <- sample(1:nrow(d), 0.7 * nrow(d), replace = FALSE)
tr <- d[idx, ]; te <- d[-idx, ]
te2 <- d[setdiff(1:nrow(d), idx), ]
m <- sample(c(TRUE, FALSE), nrow(d), replace = TRUE, prob = c(.7, .3))
d[!m, ]
u <- runif(nrow(d)) < .8
d[u == TRUE, ]
d[order(runif(nrow(d))), ]
fit <- rpart(tr$Survived ~ ., data = tr, method = "class")
fit <- rpart(tr$Survived ~ tr$Age + tr$Sex, method = "class")
fit <- rpart(formula = Survived ~ ., data = tr, control = list(cp = 0.001, minsplit = 5))
fit <- rpart("Survived ~ Age + Sex", data = tr)
fit <- rpart(as.formula(paste("Survived ~", paste(c("Age", "Sex", "Fare"), collapse = "+"))), tr, weights = ifelse(tr$Survived == "yes", 2, 1))
fit <- rpart(as.factor(Survived) ~ ., tr, method = "class", control = rpart.control(minsplit = 10, cp = 0.001, xval = 5), model = TRUE)
cp <- printcp(fit)
cp[which.min(cp[, 4]), 1]
best <- fit$cptable[which.min(fit$cptable[, "xerror"]), ]
best["CP"]
cpdf <- as.data.frame(fit$cptable)
cpdf <- data.frame(fit$cptable)
cpdf$CP[which.min(cpdf$xerror)]
fit$cptable[fit$cptable[, 4] == min(fit$cptable[, 4]), 1]
which.min(fit$cptable[, 4])
nrow(fit$cptable)
fit$frame$dev
fit$frame[1, ]
fit$splits
fit$where
table(fit$where)
fit$control
fit$control$cp
class(fit)
as.data.frame(fit$variable.importance)
data.frame(imp = fit$variable.importance)
round(100 * fit$variable.importance / sum(fit$variable.importance))
p <- predict(fit, newdata = te)
head(p)
p[1:5, ]
p[, "yes"]
cl <- colnames(p)[apply(p, 1, which.max)]
cl2 <- ifelse(p[, 1] > p[, 2], "no", "yes")
pc <- predict(object = fit, newdata = te, type = "class")
pc[1:10]
summary(pc)
cm <- table(Predicted = pc, Actual = te$Survived)
(cm[1, 1] + cm[2, 2]) / sum(cm)
cm[2, 2] / sum(cm[, 2])
(cm[1] + cm[4]) / nrow(te)
diag(cm) / rowSums(cm)
1 - sum(diag(cm)) / sum(cm)
sum(pc == te$Survived) / length(pc)
mean(cl == te$Survived)
length(which(pc != te$Survived))
as.numeric(pc) - 1
as.numeric(as.character(factor(c(1, 5, 5))))
out <- cbind(te, pc)
out2 <- cbind(te, p)
cbind(te$Age, p[, 2])
data.frame(te$Survived, pc)
data.frame(p)
as.matrix(cm)
te$pred <- pc
te$prob <- p[, 2]
paste0("Acc: ", round(100 * mean(pc == te$Survived), 2), "%")
sprintf("%s has %d rows", "te", nrow(te))
print(c(1, 2) / 3)
cat("a", c(1.5, 2), TRUE, "\n")
cat(paste("x", 1/3), sep = "\n")
message("hello ", 3)
format(0.12345, digits = 2)
signif(0.12345, 2)
write.csv(p, "p.csv")
write.csv(pc, "pc.csv")
write.csv(te[1:4], "res/te.csv", quote = FALSE)
back <- read.csv("p.csv")
png("t.png"); plot(fit); text(fit); dev.off()
plot(d$Age ~ d$Fare)
plot(d$Survived)
plot(iris)
pairs(iris[1:4])
plot(iris$Sepal.Length, iris$Sepal.Width, col = iris$Species)
boxplot(Age ~ Sex, data = d)
barplot(table(d$Sex))
path.rpart(fit, 3)
post(fit, file = "tree.ps")
labels(fit)
system.time(f3 <- rpart(Survived ~ ., tr))
