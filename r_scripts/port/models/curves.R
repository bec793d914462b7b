portables$roc <- function(value) {
  kept <- parts(value, c("auc", "direction", "thresholds", "sensitivities", "specificities"))
  structure(kept, port_scores = as.numeric(c(value$controls, value$cases)))
}

portables$auc <- portables$ci.auc <- function(value) as.numeric(value)

# An S4 object holds its slots as attributes.
portables$prediction <- function(value) {
  kept <- parts(attributes(value), c("cutoffs", "tp", "fp", "tn", "fn"))
  structure(kept, port_scores = as.numeric(unlist(value@predictions)))
}

portables$performance <- function(value) {
  parts(attributes(value), c("x.name", "y.name", "x.values", "y.values", "alpha.values"))
}
