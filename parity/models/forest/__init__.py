"""R's randomForest: fitting, prediction, text and files."""
