"""R's rpart: fitting, the Tree type, pruning, prediction, text, files and exports."""
