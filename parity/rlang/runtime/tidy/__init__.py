"""The functions of dplyr and its kin. `rlike` exports each module's ``__all__``."""
