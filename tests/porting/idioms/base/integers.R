# A number's type is in its spelling or its source, and never in its size.
big <- data.frame(i = logical(200000))
paste(nrow(big), length(big$i), 200000, 200000L, nrow(big) + 0, nrow(big) / 2, NROW(big) * 1)
size <- 200000
paste(size, ifelse(TRUE, size, 0), seq(100000, 300000, by = 100000), seq(0L, 200000L, by = 100000L))
paste(expand.grid(list(a = c(100000, 5)))$a, round(200000L), signif(nrow(big)), 1000L^2)
is.na(c(nrow(big) * nrow(big), nrow(big) * 200000L, nrow(big) * 200000, nrow(big) * size))
is.na(c(30000L, 1L) * 100000L)
c(30000L, 1L) * 100000
cumsum(c(2000000000L, 2000000000L, -2000000000L))
diff(c(-2000000000L, 2000000000L, 0L))
for (i in 99999:100000) cat(i, "\n")
for (i in 999:1000) cat(paste(i * i, i * 100, i * 100L), "\n")
rm(big)
