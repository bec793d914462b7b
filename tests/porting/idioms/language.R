library(dplyr)
d <- read.csv("titanic_train.csv")
counter <- function() { n <- 0; function() { n <<- n + 1; n } }
tick <- counter(); tick(); tick()
total <- 0
add_up <- function(x) { total <<- total + x; invisible(total) }
add_up(2); add_up(1:2); total + 1
fill <- function() { d$Age[is.na(d$Age)] <- 0; mean(d$Age) }
fill(); mean(d$Age)
scaled <- function(x, centre = mean(x, na.rm = TRUE), by = 2) (x - centre) / by
head(scaled(d$Age)); scaled(by = 4, 1:3); scaled(1:3, ce = 1)
factorial_of <- function(n) if (n <= 1) 1 else n * factorial_of(n - 1)
factorial_of(5)
first_old <- function(ages) { for (i in seq_along(ages)) if (!is.na(ages[i]) && ages[i] > 60) return(i); NA }
first_old(d$Age); first_old(c(1, NA))
`%or%` <- function(a, b) if (is.null(a)) b else a
NULL %or% 3
(function(x) x + 1)(2)
steps <- list(twice = function(x) 2 * x); steps$twice(4)
k <- 0; repeat { k <- k + 1; if (k %% 2 == 0) next; if (k > 4) break }
for (i in 1:0) print(i)
for (i in seq_len(0)) print(i)
for (level in factor(c("b", "a"))) print(level)
x <- 1; for (i in 1:3) { y <- x / 2; x <- c(x, i) }
z <- 5; for (i in 1:2) { print(z > 1); z <- NA }
1 / 0; 0 / 0; (-8)^(1 / 3); -2^2; (-2)^2; 5 %% -3; TRUE + TRUE
n <- nrow(d[d$Age > 200 & !is.na(d$Age), ]); nrow(d) / n
cat(0 / 0, NA_real_, mean(numeric(0)), -d$Age[6], "\n")
paste(1000 * 100, nrow(d), NULL, 1 / 3, NA)
old <- d$Age > 30; d <- d[order(d$Fare), ]; sum(old & d$Sex == "male", na.rm = TRUE)
gap <- d$Fare - d$Age; write.csv(gap, "gap.csv"); write.csv(d$Sex, "sex.csv")
head(data.frame(gap, d$Sex))
d$Fare[1:6] + c(0, 100)
head(d[d$Age > 60, c("Age", "Sex")])
d$Nothing; d$Surv[1:3]
sapply(d[c("SibSp", "Age")], class); class(d$SibSp + 1); class(ifelse(d$SibSp > 0, 1, 0))
Age <- 3; d %>% filter(Age > 70) %>% nrow()
older <- function(t, Fare) t %>% filter(Age > Fare) %>% nrow()
older(d, 50); older(d["Age"], 50)
d %>% { nrow(.) + ncol(.) }
size <- if (nrow(d) > 800) { half <- nrow(d) / 2; half + 1 } else 0
t <- table(d$Sex, d$Pclass); t(t); c <- 2; c(c, c)
sum(parts <- 1:3); parts
l <- list(); l$a$b <- 1; l[["a"]][["c"]] <- "x"; names(l$a)[2] <- "e"; l; l$a <- NULL; length(l)
v <- c(a = 1); v["b"] <- 2; v[5] <- 9; v; v[-1]; v[c(TRUE, NA)]; v["z"]
m <- matrix(1:6, 2, dimnames = list(c("a", "b"), NULL)); m["a", ]; m[, 2]; m[m > 2]; m[cbind(1:2, 2:3)]
u <- t(m); u[1, 1] <- 0.5; m
words <- c(); for (s in c("x", "y", "z", "w")) words <- c(words, s); copy <- words; words[5] <- "v"; copy
sapply(c("a", "b"), function(s) { up <- toupper(s); paste(up, s) })
sapply(list(1:2, 1:3), "[", 3); sapply(d[c("Age", "Fare")], mean, na.rm = TRUE)
mtcars$ratio <- mtcars$hp / mtcars$wt; which.max(mtcars$ratio); names(mtcars$hp / mtcars$wt)
rm(mtcars); ncol(mtcars)
