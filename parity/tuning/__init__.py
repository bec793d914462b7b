"""What surrounds a model in an R script: splits, tuning, scores, and other packages' fits."""
