"""Kernels that grow and use the trees of R's randomForest. docs/algorithm-forest.md is the spec."""
