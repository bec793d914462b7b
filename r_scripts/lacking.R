# Finds the packages that a lab lacks. It is given this folder, and a file with the arguments of
# lacking_packages(), in which it leaves the answer.

invisible(compiler::enableJIT(0))
for (name in c("C.UTF-8", "en_US.UTF-8")) if (nzchar(Sys.setlocale("LC_CTYPE", name))) break
local({
  given <- commandArgs(TRUE)
  port <- new.env(parent = baseenv())
  for (part in c("packages.R", "skipping.R", "split.R", "files.R")) {
    sys.source(file.path(given[[1L]], "port", part), port)
  }
  saveRDS(do.call(port$lacking_packages, readRDS(given[[2L]])), given[[2L]], version = 2L)
})
