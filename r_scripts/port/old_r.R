# The defaults of an earlier R.

# Today's packages count on today's default. The lab gets the old one, also through R's own
# functions, such as cbind(), and where it hands a function to purrr or plyr.
makes_factors <- function() {
  frame <- sys.parent()
  parents <- sys.parents()
  is_rs_own <- function(at) environmentName(topenv(sys.frame(at))) %in% c("base", "stats", "utils")
  while (parents[[frame]] < frame && is_rs_own(parents[[frame]])) frame <- parents[[frame]]
  caller <- do.call(parent.frame, list(), envir = sys.frame(frame))
  # A method's frame follows that of its generic.
  calls <- sys.calls()[utils::tail(which(parents[seq_len(frame)] == parents[[frame]]), 2L)]
  is_handed <- any(vapply(calls, called_name, "") %in% c(".f", ".fun"))
  text_becomes_factors() && (is_handed || identical(topenv(caller), globalenv()))
}

text_becomes_factors <- function() lab$factors && !isFALSE(getOption("stringsAsFactors"))

use_factors <- function(wanted) {
  is_new <- wanted && !isTRUE(lab$factors)
  lab$factors <- wanted
  if (!is_new) return()
  with_default <- function(name, package) {
    changed <- get(name, asNamespace(package))
    formals(changed)$stringsAsFactors <- as.call(list(makes_factors))
    replace_function(name, changed, package)
    changed
  }
  with_default("read.table", "utils")
  with_default("data.frame", "base")
  registerS3method("rbind", "data.frame", with_default("rbind.data.frame", "base"), baseenv())
  for (class in c("character", "list", "matrix")) {
    method <- with_default(paste0("as.data.frame.", class), "base")
    registerS3method("as.data.frame", class, method, baseenv())
  }
}

first_seed <- function() suppressWarnings(set.seed(lab$seed, "default", "default", lab$sample_kind))
