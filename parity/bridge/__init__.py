"""Real R: its installer, the rpy2 worker, the session, and values in both directions."""
