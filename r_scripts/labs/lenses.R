# Entropy and an information tree for contact lenses, by rpart.
# `held_out` has Python's row numbers, from 1.

library(rpart)

entropy <- function(labels) {
  shares <- proportions(table(labels))
  -sum(shares * log2(shares))
}

leaves <- function(fit) sum(fit$frame$var == "<leaf>")

run_lab <- function(data_folder, held_out) {
  cases <- read.csv(file.path(data_folder, "lenses.csv"))
  grow <- function(...) rpart(lenses ~ ., cases, parms = list(split = "information"), xval = 0, ...)
  full <- grow(minsplit = 2, minbucket = 1, cp = 0)
  patient <- data.frame(
    age = "pre-presbyopic", prescription = "myope", astigmatism = "no", tear_rate = "normal"
  )

  figures <- list(
    "entropy" = entropy(cases$lenses),
    "tree" = full,
    "leaves" = leaves(full),
    "default leaves" = leaves(grow()),
    "accuracy" = mean(predict(full, cases[held_out, ], type = "class") == cases$lenses[held_out]),
    "patient" = as.character(predict(full, patient, type = "class"))
  )
  for (feature in names(patient)) {
    by <- cases[[feature]]
    within <- weighted.mean(tapply(cases$lenses, by, entropy), table(by))
    figures[[feature]] <- c(within, figures$entropy - within)
  }
  figures
}
