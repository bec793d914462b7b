# Rows with factors, text and missing values, and a way to save a model with R's predictions.
rows <- function(n, gaps) {
  d <- data.frame(rain = runif(n, 200, 300), sun = sample(0:16, n, TRUE),
                  soil = factor(sample(c("loam", "clay", "sand"), n, TRUE), c("loam", "clay", "sand")),
                  farm = sample(c("east", "West"), n, TRUE), fenced = runif(n) < 0.5,
                  slope = ordered(sample(1:3, n, TRUE)))
  d$crop <- d$rain / 20 + 3 * (d$soil == "loam") + 2 * d$fenced + (d$farm == "east") + rnorm(n)
  d$good <- factor(ifelse(d$crop + rnorm(n) > 15, "yes", "no"), c("yes", "no"))
  if (gaps) for (name in c("rain", "soil", "farm", "fenced")) d[sample(n, n / 8), name] <- NA
  d
}
set.seed(1)
d <- rows(160, FALSE)
gappy <- rows(160, TRUE)
# A model then holds the scores themselves, whose last bits depend on the processor.
contrasts(d$slope) <- contrasts(gappy$slope) <- contr.poly(3)
new <- rows(48, TRUE)[1:6]

once <- function(..., bounds = c(FALSE, FALSE)) {
  caret::train(..., trControl = caret::trainControl("none", predictionBounds = bounds))
}
fine <- data.frame(cp = 0.002)
tree <- function(mode) parsnip::decision_tree(mode, cost_complexity = 0.002)
forest <- function() parsnip::rand_forest("regression", "randomForest", trees = 5)
flow <- function(..., data = gappy) parsnip::fit(workflows::workflow(...), data)

# R's predictions as a table, with no row dropped.
predicted <- function(m, probabilities) {
  if (inherits(m, c("workflow", "model_fit"))) {
    return(as.data.frame(predict(m, new, type = if (probabilities) "prob")))
  }
  if (inherits(m, "train")) {
    kind <- if (probabilities) "prob" else "raw"
    return(data.frame(predict(m, new, type = kind, na.action = na.pass)))
  }
  data.frame(if (probabilities) predict(m, new, type = "prob") else predict(m, new))
}
