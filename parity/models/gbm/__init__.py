"""R's gbm: fitting, prediction, text and files."""
