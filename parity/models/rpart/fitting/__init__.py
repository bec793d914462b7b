"""From a formula, a table and rpart's controls to a fitted Tree."""
