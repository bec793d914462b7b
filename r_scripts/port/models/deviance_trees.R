portables$tree <- portables$singlenode <- function(value) {
  value[c("model", "x")] <- NULL
  structure(value, port_polynomials = polynomials_of(value))
}

portables$tree.sequence <- identity

portables$summary.tree <- function(value) parts(value, c("size", "df", "dev", "misclass", "residuals"))
