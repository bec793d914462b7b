"""How each method scores a node and its cuts."""
