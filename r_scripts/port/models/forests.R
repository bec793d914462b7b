# The trees themselves are too large to keep. Their sizes, and all that they voted, stand for them.
portables$randomForest <- function(value) {
  # caret renames the rows, and row names are no part of the fit.
  value$predicted <- unname(value$predicted)
  if (!is.null(value$votes)) rownames(value$votes) <- NULL
  trees <- value$forest
  is_classless <- value$type == "classification" && any(trees$nodestatus == -1 & trees$nodepred == 0)
  faults <- c(if (is_classless) "classless-leaf", if (anyNA(value$importanceSD)) "nan-importance")
  kept <- c("type", "ntree", "mtry", "classes")
  if (!is_classless) kept <- c(kept, "predicted", "err.rate", "confusion", "votes", "mse", "rsq")
  if (is.null(faults)) kept <- c(kept, "importance", "importanceSD")
  sizes <- if (!is_classless) trees$ndbigtree
  structure(parts(value, kept), port_faults = faults, port_sizes = sizes, port_polynomials = polynomials_of(value))
}

portables$votes <- function(value) unclass(value)
