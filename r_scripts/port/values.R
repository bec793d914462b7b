# Values cut down to the data that Python can hold or be checked against.

# Enough of an object to check a translation by, but not to stand in for the object.
digest <- function(value) structure(list(value), class = "port_digest")

opaque <- function(value) structure(class(value)[[1L]], class = "port_opaque")

portable_frame <- function(value) {
  structure(
    lapply(as.list(value), portable),
    row.names = .row_names_info(value, 0L),
    class = c(if (inherits(value, "tbl_df")) "tbl_df", "data.frame"),
    port_groups = setdiff(names(attr(value, "groups")), ".rows")
  )
}

portable <- function(value) {
  if (is.null(value)) return(NULL)
  if (isS4(value)) return(opaque(value))
  if (is.data.frame(value)) return(portable_frame(value))
  if (is.atomic(value)) return(value)
  if (inherits(value, "rpart")) {
    value[c("functions", "model", "x")] <- NULL
    return(value)
  }
  if (inherits(value, "formula")) return(structure(deparse1(value), port_formula = TRUE))
  if (inherits(value, "lm")) return(digest(stats::coef(value)))
  if (inherits(value, c("summary.lm", "summary.glm"))) return(digest(stats::coef(value)))
  if (is.list(value) && !is.object(value)) return(lapply(value, portable))
  opaque(value)
}
