"""A formula's terms as expressions, which become SQL or plain Python."""
