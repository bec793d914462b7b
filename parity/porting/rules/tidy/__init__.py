"""The rules for the tidyverse."""
