"""Models that R has saved, read without R and without running anything."""
