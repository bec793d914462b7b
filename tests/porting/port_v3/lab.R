d <- data.frame(age = c(12, 30, 45, 8, 51, 27), kind = c("oak", "ash", "oak", "elm", "ash", "oak"))
rate <- 1.5
d$height <- (d$age + 2) * rate
d$old <- factor(ifelse(d$age > 28, "yes", "no"))
table(d$kind)
total <- sum(d$height)
total
total <- total / 7
cat("a week:", total, "\n")
squares <- numeric(3)
for (k in 1:3) {
  side <- k + rate
  squares[k] <- side^2
}
twice <- function(x) 2 * x
doubled <- twice(squares)
doubled
smooth <- c(runmed(d$age, 3))
set.seed(3)
noise <- runif(2)
table(d$kind, d$old)
fit <- rpart(height ~ age, d, minsplit = 2, xval = 0)
write.csv(d[, c("kind", "height")], "heights.csv", row.names = FALSE)
