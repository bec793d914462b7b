"""A Tree in a file: parity's JSON, and R's .rds and .RData."""
