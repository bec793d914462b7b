base_points <- 600

# Twenty points double the odds of repayment.
as_points <- function(risk) {
  round(base_points + 20 * log2((1 - risk) / risk))
}
