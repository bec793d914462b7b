portables$rpart <- function(value) {
  value[c("functions", "model", "x")] <- NULL
  # caret puts the function itself in the call.
  if (is.function(value$call[[1L]])) value$call <- quote(rpart())
  structure(value, port_polynomials = polynomials_of(value))
}
