d <- read.csv(commandArgs(TRUE))
d$x <- d$x * 2
d$y <- as.numeric(c("1", "a"))
write.csv(d, "out.csv", row.names = FALSE)
cat("Total", sum(d$x), "\n")
