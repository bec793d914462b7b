"""The shapes of arrays, and the algebra of matrices."""
