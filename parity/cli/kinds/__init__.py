"""What each kind of model but rpart adds to ``parity fit`` and ``parity compare``."""
