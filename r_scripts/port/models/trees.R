portables$rpart <- function(value) {
  value[c("functions", "model", "x")] <- NULL
  # caret puts the function itself in the call.
  if (is.function(value$call[[1L]])) value$call <- quote(rpart())
  if (is.character(value$control$cp)) value$control$cp <- as.numeric(value$control$cp)
  # prune() with a quoted cp leaves a table of text.
  if (is.character(value$cptable)) {
    storage.mode(value$cptable) <- "double"
    attr(value, "port_text_table") <- TRUE
  }
  structure(value, port_polynomials = polynomials_of(value))
}
