"""Joining and regrouping data frames with R's own functions."""
