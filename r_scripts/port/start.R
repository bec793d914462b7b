# The R side of `parity port`. Its functions see only R's base, so a lab cannot mask what they call.

local({
  port <- new.env(parent = baseenv())
  folder <- dirname(Filter(Negate(is.null), lapply(sys.frames(), function(f) f$ofile))[[1L]])
  for (part in c("split.R", "values.R", "files.R", "run.R")) {
    sys.source(file.path(folder, part), port)
  }
  attach(name = "parity:port", warn.conflicts = FALSE, list(
    .port_begin = port$begin, .port_split = port$split_code, .port_run = port$run_statement,
    .port_input = port$input, .port_output = port$output, .port_skip = port$skip,
    file.choose = port$choose_file, print = port$noting_print
  ))
})
