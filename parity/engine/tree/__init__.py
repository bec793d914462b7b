"""The kernels of R's package tree."""
