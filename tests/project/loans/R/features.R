# The share of a month's income that a payment takes, at most all of it.
debt_burden <- function(amount, months, income) {
  payment <- amount * 1.08 / months
  pmin(payment / (income / 12), 1)
}
