# The classes of R's own packages that Python holds in a plainer form.

portables$htest <- function(value) digest(unclass(value))

portables$ftable <- function(value) as.matrix(value)

portables$by <- function(value) portable(unclass(value))
