d <- read.csv("titanic_train.csv")
res <- data.frame()
for (cp in c(.1, .01)) for (ms in c(5, 50)) {
  f <- rpart(Survived ~ Sex + Age, d, cp = cp, minsplit = ms, method = "class")
  a <- mean(predict(f, d, type = "class") == d$Survived)
  res <- rbind(res, data.frame(cp, ms, a))
  print(a)
}
res <- NULL
for (k in 1:3) res <- rbind(res, c(k, k / 2))
colnames(res) <- c("k", "h")
res
r2 <- data.frame(k = integer(), v = numeric())
for (k in 1:3) r2[k, ] <- c(k, k / 3)
r3 <- data.frame(k = numeric(0), v = numeric(0))
for (k in 1:3) r3[nrow(r3) + 1, ] <- list(k, k / 3)
acc <- rep(0, 5)
for (k in 1:5) { if (k == 2) next; if (k > 4) break; acc[k] = k / 7 }
acc <- vector("numeric", 3)
grid <- expand.grid(a = 1:2, b = c(.1, .2))
for (r in 1:nrow(grid)) { print(paste("row", r, grid$a[r], grid[r, "b"])) }
stretch <- cut(seq(1, nrow(d)), labels = FALSE, breaks = 7)
for (k in c(7, 1)) { at <- which(k == stretch, arr.ind = TRUE); a <- d[-at, ]; b <- d[at, ] }
fs <- lapply(1:3, function(k) rpart(Survived ~ Age + Fare, d, maxdepth = k))
sapply(fs, function(f) nrow(f$frame))
errs <- sapply(1:3, function(k) { f <- rpart(Fare ~ Age + Pclass, d, maxdepth = k); mean(residuals(f)^2) })
replicate(3, mean(sample(d$Fare, 10)))
clean <- function(df) { df$Age[is.na(df$Age)] <- 30; df$Sex <- factor(df$Sex); df }
dc <- clean(d)
sum(is.na(d$Age))
report <- function(m, label = "x") { cat(label, "\n"); printcp(m); invisible(NULL) }
report(fs[[1]])
gini <- function(p) 1 - sum(p^2)
gini(c(.5, .5)); gini(prop.table(table(d$Sex)))
x <- y <- 3
v <- if (x > 2) "big" else "small"
a.b <- 1; a_b <- 2; `class` <- 3; lambda <- 4; np <- 5; `my var` <- 6; print <- 7
a.b + a_b + class + lambda + np + `my var` + print
rm(print)
5 %/% 2; -5 %% 3; 2^-1; 1e5; 100000L; 0.1 + 0.2; 10:1; seq(10, 1, by = -3); seq(5)
paste(100000, 1e-5)
c(a = 1, b = 2)["b"]
letters[1:3]
is.na(NA); c(1, NA) > 0
z <- 1:10; z[3] <- 2.5; z[z > 8] <- 0; z
w <- c("a", "b"); w[3] <- "ccc"; w
l <- list(a = 1, b = "x"); l$c <- 1:3; l$c; l[["a"]]
library(survival)
pf <- rpart(Surv(pgtime, pgstat) ~ ploidy + gleason + g2 + age, data = stagec)
print(pf)
sk <- rpart(skips ~ ., data = solder.balance, method = "poisson")
set.seed(3, sample.kind = "Rounding")
sample(10)
set.seed(3, sample.kind = "Rejection")
sample(letters, 2)
MASS::Boston[1:2, ]
data(Boston, package = "MASS")
m2 <- lm(mpg ~ ., mtcars); m2
predict(m2, mtcars["Valiant", ])
mtcars[mtcars$mpg > 30, ]
rownames(mtcars)[1:2]
m2$residuals
g2 <- glm(Survived ~ Sex + Age + factor(Pclass), data = d, family = "binomial")
summary(g2)
predict(g2, d, type = "response")
options(digits = 3)
fs[[1]]
printcp(fs[[1]])
cat(pi, "\n")
attach(cars); mean(speed); detach(cars)
fast <- cars[40:50, ]; attach(fast); mean(speed)
agree <- function(a, b) mean(a == b)
agree(1:2, 2:1); agree(factor(1:2), c(1, 3))
plot(d$Age - d$Fare, main = "$a^$")
again <- mtcars[c(1, 1, 3), ]
predict(rpart(mpg ~ wt, mtcars[sample(32, replace = TRUE), ]))
sample(c(4, 12)[c(FALSE, TRUE)])
shout <- function(v) { w <- v * 2; print(w) }
loud <- shout(2)
plotcp(rpart(dist ~ speed, cars))
set.seed(3); ifelse(c(1, 2) > 5, runif(2), rnorm(2)); runif(1)
ifelse(2 > 1, "fine", stop("never"))
