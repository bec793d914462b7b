# Random fits that are hard to print: odd names, extreme numbers, rows that stay, root-only trees.
suppressMessages({
  library(rpart)
  library(survival)
})

column_names <- c(
  "x", "Age", "a b", "größe", "身長", "体重 kg", "B", "b", "z.1", "e\u0301x", "if", "2nd", "😀",
  "q\"r", "a_very_long_variable_name_that_goes_on_and_on", strrep("w", 85)
)
level_names <- c(
  "a", "B", "Germany", "Japan/USA", "Much worse", "日本", "été", " pad ", "x,y", "", "NA", "10.5",
  "back\\slash", "international business", "International Business", "new\nline", "aeiou",
  "ÀÉÎ õü", "1", paste0("level", 1:41)
)

pick <- function(...) ...elt(sample(...length(), 1))

shown <- function(code) paste(capture.output(code), collapse = "\n")

binned <- function(z, count, ordered = FALSE) {
  labels <- sample(level_names[1:max(count, 19)], count)
  factor(pmin(cut(z, count + 1, labels = FALSE), count), 1:count, labels, ordered = ordered)
}

awkward_table <- function(method, n) {
  signal <- rnorm(n)
  classes <- sample(2:6, 1)
  table <- list()
  for (name in sample(column_names, sample(9, 1))) {
    count <- if (method == "class" && classes > 2) sample(8, 1) else pick(1, 2, 3, 5, 16, 60)
    z <- signal * runif(1) + rnorm(n)
    x <- pick(
      z * 10^pick(0, -7, 5, 12, -3, 150), round(z, 1), round(z) * 1e5, z > 0,
      binned(z, count), binned(z, count, ordered = TRUE)
    )
    if (runif(1) < 0.4) x[runif(n) < runif(1, 0, 0.4)] <- NA
    table[[name]] <- x
  }
  table <- as.data.frame(table, check.names = FALSE)
  z <- signal + rnorm(n) / 2
  table$y <- switch(method,
    anova = pick(z * 10^pick(0, 3, -6, 9, -120), round(z) * 1e5, z + 1e6),
    class = binned(z, classes),
    poisson = cbind(runif(n) * 10^pick(0, 6, -5), (rpois(n, exp(z)) + (z == max(z))) * pick(1, 1e6)),
    exp = Surv(exp(z), runif(n) < 0.7 | z == max(z))
  )
  if (n > 5 && runif(1) < 0.3 && is.null(dim(table$y))) table$y[sample(n, pick(1, 2))] <- NA
  table
}

# The text of a fit, under the options that the case has drawn.
texts <- function(fit, case) {
  list(
    print = shown(print(fit, digits = case$digits, minlength = case$minlength, spaces = case$spaces)),
    printcp = shown(printcp(fit, digits = case$digits)),
    summary = shown(summary(fit, cp = case$cp, digits = case$digits)),
    labels = paste(labels(fit, digits = case$digits, minlength = case$minlength), collapse = "\n")
  )
}

awkward_case <- function(seed) {
  set.seed(seed)
  method <- c("anova", "class", "poisson", "exp")[seed %% 4 + 1]
  n <- pick(12, 30, 80, 200)
  d <- awkward_table(method, n)
  w <- pick(NULL, NULL, runif(n), c(1, sample(0:3, n - 1, TRUE)), runif(n) * 1e6, rep(1e-5, n))
  fit <- eval(bquote(rpart(y ~ ., d,
    weights = w, method = .(method), cp = .(pick(0, 0.01, -1, 0.1, 1e-9)),
    minsplit = .(pick(2, 5, 20)), usesurrogate = .(pick(2, 2, 0, 1)),
    maxsurrogate = .(pick(0, 2, 5)), maxcompete = .(pick(0, 1, 4)), xval = .(pick(0, 3, 10))
  )))
  if (runif(1) < 0.15) fit <- prune(fit, pick(0.02, 0.1, 2))
  if (runif(1) < 0.15 && nrow(fit$frame) > 1) fit <- snip.rpart(fit, 2)
  case <- list(
    seed = seed, digits = pick(7, 7, 7, 1, 2, 4, 10, 15), minlength = pick(0, 0, 1, 2, 4, 7),
    spaces = pick(2, 2, 0, 3), cp = pick(0, 0, 0.02, -2, fit$frame$complexity[1])
  )
  c(case, list(fit = fit, data = d, texts = texts(fit, case)))
}

awkward_cases <- function(seeds) suppressWarnings(lapply(seeds, awkward_case))
