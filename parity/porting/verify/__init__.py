"""Run a lab in R, and hold its Python against what R did."""
