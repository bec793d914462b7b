"""Where two trees part, and why."""
