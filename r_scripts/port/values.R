# Values cut down to the data that Python can hold or be checked against.

# Enough of an object to check a translation by, but not to stand in for the object.
digest <- function(value) structure(list(value), class = "port_digest")

# A digest of the parts of a model that have these names. Python's `$` gives its own.
parts <- function(value, names) {
  digest(lapply(stats::setNames(nm = names), function(name) portable(.subset2(value, name))))
}

opaque <- function(value) structure(class(value)[[1L]], class = "port_opaque")

portable_frame <- function(value) {
  structure(
    lapply(as.list(value), portable),
    row.names = .row_names_info(value, 0L),
    class = c(intersect(class(value), c("tbl_df", "data.table")), "data.frame"),
    port_rowwise = if (inherits(value, "rowwise_df")) TRUE,
    port_groups = setdiff(names(attr(value, "groups")), ".rows")
  )
}

# A model is what has a method to predict with.
is_model <- function(value) {
  predicts <- function(class) !is.null(utils::getS3method("predict", class, TRUE, asNamespace("stats")))
  is.list(value) && is.object(value) && any(vapply(class(value), predicts, NA))
}

portable <- function(value) {
  if (is.null(value)) return(NULL)
  own <- intersect(class(value), names(portables))
  result <- if (length(own)) {
    tryCatch(portables[[own[[1L]]]](value), error = function(condition) opaque(value))
  } else if (isS4(value)) {
    opaque(value)
  } else if (is.data.frame(value)) {
    return(portable_frame(value))
  } else if (is.atomic(value)) {
    value
  } else if (inherits(value, "formula")) {
    structure(deparse1(value), port_formula = TRUE)
  } else if (is.list(value) && !is.object(value) && length(dim(value)) < 2L) {
    lapply(value, portable)
  } else {
    opaque(value)
  }
  if (is_model(value)) attr(result, "port_model") <- class(value)[[1L]]
  result
}
