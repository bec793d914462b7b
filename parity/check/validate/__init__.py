"""``parity validate``: run an R script and a Python script, and compare what they leave."""
