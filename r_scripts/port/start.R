# The R side of `parity port`. Its functions see only R's base, so a lab cannot mask what they call.

local({
  port <- new.env(parent = baseenv())
  folder <- dirname(Filter(Negate(is.null), lapply(sys.frames(), function(f) f$ofile))[[1L]])
  for (part in setdiff(list.files(folder, "[.]R$"), "start.R")) {
    sys.source(file.path(folder, part), port)
  }
  port$take_place()
})
