"""The functions of data.table, plyr and other packages that stand beside the tidyverse."""
