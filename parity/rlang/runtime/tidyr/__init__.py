"""tidyr."""
