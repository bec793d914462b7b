#' # How a tree approximates a curve
#' We know the truth here, because we make the data.
library(rpart)

set.seed(7)
n <- 200L
x <- runif(n, 0, 10)
truth <- function(x) 2 * sin(x) + x / 2
y <- truth(x) + rnorm(n, sd = 0.5)
sim <- data.frame(x, y, noise = rnorm(n))
sim$band <- cut(sim$x, breaks = seq(0, 10, by = 2.5))
table(sim$band)

sim[sample(n, 0.6 * n), ] -> train
grid <- data.frame(x = seq(0, 10, length.out = 51), noise = 0)

plot(x, y, main = "Simulated data")
results <- data.frame(minbucket = c(2, 10, 40), mse = NA)
fits <- list()
for (i in 1:nrow(results)) {
  fits[[i]] <- rpart(y ~ x + noise, data = train, minbucket = results$minbucket[i], cp = 0)
  guess <- predict(fits[[i]], grid)
  results$mse[i] <- mean((guess - truth(grid$x))^2)
  lines(grid$x, guess)
}
results[order(results$mse), ]

# the one-standard-error rule
cps <- fits[[1]]$cptable
limit <- min(cps[, "xerror"]) + cps[which.min(cps[, "xerror"]), "xstd"]
chosen <- cps[cps[, "xerror"] <= limit, "CP"][1]
(small <- prune(fits[[1]], cp = chosen))

# a smoother has no rule, but the tree after it is still grown in Python
smooth <- loess(y ~ x, data = sim)
sim$left <- residuals(smooth) + rbinom(n, 1, 0.5)
rpart(left ~ x + band, sim, maxdepth = 2, cp = 0)
