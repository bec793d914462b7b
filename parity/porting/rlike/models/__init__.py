"""Models, each with its own ``predict``, ``$`` and ``summary``."""
