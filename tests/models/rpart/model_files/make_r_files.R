# Writes the files in this folder that come from R. Run it from here with Rscript.
# The version-1 JSON files were saved from these fits once, and are never written again.
library(rpart)
library(survival)
set.seed(1)
n <- 60
rows <- data.frame(
  size = round(rnorm(n), 2),
  colour = factor(sample(c("red", "grün", "dark blue"), n, TRUE)),
  grade = ordered(sample(c("low", "mid", "high"), n, TRUE), c("low", "mid", "high")),
  new = runif(n) < 0.5
)
signal <- rows$size + (rows$colour == "red") + as.integer(rows$grade) / 2 + rows$new + rnorm(n) / 4
rows$value <- replace(round(signal, 1), 7, NA)
rows$kind <- cut(signal, 3, c("a", "b", "c"))
rows$time <- round(exp(-signal / 2), 2) + 0.01
rows$events <- rpois(n, exp(signal / 2))
rows$size[c(2, 11, 30)] <- NA
rows$colour[c(3, 11)] <- NA
write.csv(rows[1:4], "rows.csv", row.names = FALSE)

small <- rpart.control(minsplit = 10, xval = 3, maxdepth = 3)
fits <- list(
  anova = rpart(value ~ size + colour + grade + new, rows, control = small),
  class = rpart(kind ~ size + colour + grade + new, rows, control = small),
  poisson = rpart(cbind(time, events) ~ size + colour + grade + new, rows, control = small),
  exp = rpart(Surv(time, events > 1) ~ size + colour + grade + new, rows, control = small)
)
for (method in names(fits)) {
  fit <- fits[[method]]
  text <- capture.output(print(fit), printcp(fit), summary(fit))
  writeLines(text, paste0(method, ".txt"))
  writeLines(sprintf("%a", predict(fit, rows, type = "vector")), paste0(method, ".predicted"))
  fit$functions <- NULL # rpart's own code stays out of this repository.
  saveRDS(fit, paste0(method, ".rds"))
}
