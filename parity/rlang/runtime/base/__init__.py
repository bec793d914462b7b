"""The functions of R's base, stats and utils. `rlike` exports each module's ``__all__``."""
