library(MASS)
d <- read.csv("titanic3.csv", na.strings = "")
d <- d[sample(1:nrow(d)), c("survived", "pclass", "sex", "age", "fare", "embarked")]
rownames(d) <- NULL
side <- function(rows, aside = FALSE, fifths = 1) {
  top <- 1:(nrow(rows) * fifths / 5)
  if (aside) return(rows[top, ]) else return(rows[-top, ])
}
te <- side(d, aside = TRUE); tr <- side(d)
tune <- function(fit) {
  agreed <- diag(table(predict(fit, te, type = "class"), te$survived))
  sum(agreed) / nrow(te)
}
fit <- rpart(survived ~ ., tr, method = "class", control = list(minsplit = 4, cp = 0.005))
describe <- function(model, rows) {
  counts <- table(predict(model, rows, type = "class"), rows$survived)
  print(counts)
  cat(paste("Recall:\t", format(counts[2, 2] / sum(counts[, 2]), digits = 2), "\n"))
}
describe(fit, te)
size <- round(nrow(d) / 6)
for (i in 1:2) { block <- ((i - 1) * size + 1):(i * size); held <- d[block, ]; rest <- d[-block, ] }
least <- function(tree) { min <- which.min(tree$cptable[, 4]); found <- tree$cptable[min, 1] }
best <- least(fit)
grade <- c(1, 2, 1); grade[grade == 1] <- "low"
models <- list()
for (k in c("gini", "information")) models[[k]] <- rpart(survived ~ ., tr, method = "class", parms = list(split = k))
models$gini
out <- data.frame(depth = 1:3, acc = rep(NA, 3))
for (i in 1:3) out[i, "acc"] <- tune(rpart(survived ~ ., tr, method = "class", maxdepth = i))
out[which.max(out$acc), ]
out[out$acc == max(out$acc), "depth"]
preds <- matrix(nrow = nrow(te), ncol = 3)
for (b in 1:3) preds[, b] <- predict(rpart(fare ~ ., tr[sample(nrow(tr), replace = TRUE), ]), te)
rowMeans(preds)
d$agegrp[d$age < 18] <- "child"
d$agegrp[d$age >= 18] <- "adult"
d$sex <- ifelse(d$sex == "male", 1, 0)
d$sex <- factor(d$sex, labels = c("f", "m"))
d$y <- ifelse(d$survived == 1, TRUE, FALSE)
rpart(y ~ sex + agegrp, d)
d$fare <- as.integer(d$fare)
d$embarked[is.na(d$embarked)] <- names(which.max(table(d$embarked)))
d$pclass[d$pclass == 1] <- "first"
d[d == "first"] <- NA
d <- d[!is.na(d$pclass), ]
d <- d[, -which(names(d) %in% c("y", "agegrp"))]
d$q <- cut(d$fare, quantile(d$fare, na.rm = TRUE), include.lowest = TRUE)
d$q3 <- cut(d$age, 3, labels = c("l", "m", "h"))
summary(rpart(q3 ~ q + sex, d, cp = -1))
pred <- predict(fit, te)[, 2]
t1 <- table(te$survived, pred > 0.5)
t1[2, 2]
t1["1", "TRUE"]
1 - sum((pred - te$survived)^2) / sum((mean(tr$survived) - te$survived)^2)
cor(pred, te$survived)^2
factor(ifelse(pred > .5, "1", "0"), levels = c("1", "0"))
levels(factor(te$sex))[2]
predict(fit, data.frame(pclass = 1, sex = "male", age = NA_real_, fare = 3, embarked = "S"))
predict(fit, list(pclass = 1, sex = "male", age = 3, fare = 3, embarked = "S"), type = "class")
predict(fit, te[1, ], type = "class")
as.character(predict(fit, te[1, ], type = "class"))
birthwt[c("low", "race")] <- lapply(birthwt[c("low", "race")], as.factor)
s <- c(sample(1:75, 50), sample(76:150, 40))
it <- rpart(Species ~ ., data = iris, subset = s)
table(predict(it, iris[-s, ], type = "class"), iris[-s, "Species"])
x <- iris[, 1:4]; y <- iris[, 5]
rpart(y ~ ., data = cbind(x, y))
rpart(y ~ ., data = x)
rpart(iris[, 5] ~ iris[, 1] + iris[, 3])
rpart(Species ~ ., iris, parms = list(loss = matrix(c(0,1,1,2,0,1,1,1,0), 3)), cost = c(1,2,3,4))
rpart(cbind(pgtime, pgstat) ~ age + grade, stagec, method = "poisson", parms = list(shrink = 1))
rpart(mpg ~ ., mtcars, minsplit = 2, xval = nrow(mtcars))$cptable
rpart(mpg ~ ., mtcars, minsplit = 1)
apply(predict(it, iris), 1, function(r) names(r)[which.max(r)])
colnames(iris) <- tolower(colnames(iris)); names(iris) <- gsub("\\.", "_", names(iris))
iris$id <- 1:nrow(iris); iris$k <- seq.int(nrow(iris)) %% 5
head(iris[order(iris$sepal_length, decreasing = TRUE), ], n = 3)
tail(iris$id, 1)
max(fit$cptable[, "nsplit"]) + 1
fit$cptable[nrow(fit$cptable), 3:4]
with(as.data.frame(fit$cptable), CP[which.min(xerror)])
