# Rscript reads this file in the place of the site's profile, and then runs the script as ever.
#
# The other files are read into an environment whose parent is R's base, so nothing that the script
# defines can mask what they call.
local({
  job <- readRDS(Sys.getenv("PARITY_JOB"))
  # An R that the script starts is not followed.
  Sys.unsetenv(c("PARITY_JOB", "R_PROFILE"))
  if (length(job$profile)) Sys.setenv(R_PROFILE = job$profile)
  if (getRversion() < "3.6") stop("this is R ", getRversion(), ", and 3.6 is the oldest", call. = FALSE)
  own <- new.env(parent = baseenv())
  for (file in job$tools) sys.source(file, own, keep.source = FALSE)
  site <- c(job$profile, file.path(R.home("etc"), "Rprofile.site"))[[1L]]
  if (file.exists(site)) sys.source(site, globalenv())
  own$follow(job)
})
