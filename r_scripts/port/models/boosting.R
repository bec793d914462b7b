# The trees themselves are too large to keep. Each row's score, and the error after each, stand for them.
portables$gbm <- function(value) {
  value$var.names <- as.character(value$var.names)
  kept <- c("n.trees", "var.names", "initF", "train.error", "valid.error", "oobag.improve", "cv.error")
  structure(parts(value, c(kept, "fit")), port_polynomials = polynomials_of(list(terms = value$Terms)))
}
