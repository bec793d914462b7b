# R's own polynomial scores. A fit keeps only their constants, and its last bits are in the scores.

polynomials <- new.env()
most_polynomials <- 20L

local({
  original <- stats::poly
  replace_function("poly", function(x, ...) {
    scores <- original(x, ...)
    if (!"coefs" %in% names(list(...)) && !is.null(attr(scores, "coefs")$alpha)) {
      made <- list(x = as.numeric(x), scores = scores)
      polynomials$latest <- utils::head(c(list(made), polynomials$latest), most_polynomials)
    }
    scores
  }, "stats")
})

# For each term of a model that has them, the numbers that poly() was given and what it gave.
polynomials_of <- function(model) {
  found <- lapply(Filter(is.call, as.list(attr(model$terms, "predvars"))), function(term) {
    made <- Find(function(made) identical(attr(made$scores, "coefs"), term$coefs), polynomials$latest)
    if (!is.null(made)) lapply(made, as.numeric)
  })
  if (length(found <- Filter(length, found))) unname(found)
}
