"""Growing an rpart tree and its folds."""
