portables$lm <- portables$summary.lm <- portables$summary.glm <- function(value) {
  digest(stats::coef(value))
}
