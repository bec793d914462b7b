"""Models, each with its own ``predict``, ``$``, ``summary`` and comparison with R's."""
