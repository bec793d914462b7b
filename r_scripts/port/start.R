# The R side of `parity port`. Its functions see only R's base, so a lab cannot mask what they call.

local({
  # Compiling pays for the lab's loops, and not for the functions here.
  jit <- compiler::enableJIT(0)
  port <- new.env(parent = baseenv())
  folder <- dirname(Filter(Negate(is.null), lapply(sys.frames(), function(f) f$ofile))[[1L]])
  # Any file here may add to these. `portables` has, by class, what cuts a value down for Python.
  # A watcher is a list of start() and seen(), which are called around each statement.
  port$portables <- port$watchers <- list()
  sys.source(file.path(dirname(folder), "paths.R"), port)
  for (part in setdiff(list.files(folder, "[.]R$", recursive = TRUE), "start.R")) {
    sys.source(file.path(folder, part), port)
  }
  port$lab$jit <- jit
  port$take_place()
})
