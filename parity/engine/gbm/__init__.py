"""Kernels that grow and use the trees of R's gbm. docs/algorithm-gbm.md is the spec."""
