"""R's serialization format, which .rds and .RData files hold."""
