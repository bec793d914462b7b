"""R's package stats, by subject. Its models are in `parity.models`."""
