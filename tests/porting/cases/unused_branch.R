score <- function(x, rule) { if (rule == "top") max(x) else length(1:(length(x) - 3)) }
score(c(4, 5), "top")
