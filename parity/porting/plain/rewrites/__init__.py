"""The plain forms, by subject. Each names the facts that it needs."""
