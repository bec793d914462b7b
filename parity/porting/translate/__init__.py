"""R's expressions and statements as Python."""
