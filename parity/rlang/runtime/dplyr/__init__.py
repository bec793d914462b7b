"""dplyr, and tidyselect's helpers."""
